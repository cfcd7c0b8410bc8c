// Prints the number below a million that has the longest Collatz sequence.
#[inline(never)]
fn steps(mut number: u64) -> u32 {
    let mut count = 0;
    while number != 1 {
        if number % 2 == 0 {
            number /= 2;
        } else {
            number = 3 * number + 1;
        }
        count += 1;
    }
    count
}

fn main() {
    println!("{}", (1..1_000_000).max_by_key(|&number| steps(number)).unwrap());
}
