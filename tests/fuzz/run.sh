#!/usr/bin/env bash
# usage: run.sh BUILD-DIRECTORY SECONDS [TARGET...]
# Makes the seeds, and runs the fuzz targets two at a time. What they learn stays for the next run.
set -euo pipefail
project=$(realpath "$(dirname "$0")/../..")
corpus=$(realpath -m "${PROFHUB_CORPUS:-$project/../shared/corpus}")
cd "$1"
seconds=$2
shift 2

make_archives() (
    mkdir archives
    cd archives
    printf 'f:5:1\n 1: 5 g:5\n' >a
    printf 'g:7:2\n 1: h:7\n  1: 7\n' | gzip >b
    tar -b1 -cf plain.tar a b
    tar -b1 --format=pax -cf pax.tar a b
    zip -q0 stored.zip a b
    zip -q - a b >streamed.zip
    for method in gzip xz bzip2 zstd lz4; do
        "$method" <a >"a.$method"
        "$method" <plain.tar >"tar.$method"
    done
)

make_seeds() (
    rm -rf seeds
    mkdir -p seeds/elf seeds/line-table
    cd seeds
    ../bin/make_seeds
    make_archives
    ln -s "$project"/examples/fragments/* profiles/
    [[ ! -d $corpus ]] || find "$corpus" -type f -size -9k -exec cp --backup=numbered -st profiles {} +
    cd elf
    local compile=(clang-22 -c -O1 -g -fpseudo-probe-for-profiling -x c -)
    local program='int emit(int); int serve(int n) { return emit(n) + 1; }'
    "${compile[@]}" -o plain.o <<<"$program"
    objcopy --dump-section .debug_line=../line-table/plain plain.o /dev/null
    "${compile[@]}" -o compressed.o -gz -gdwarf64 <<<"$program"
    "${compile[@]}" -o big-endian.o --target=powerpc-linux-gnu -fno-pseudo-probe-for-profiling \
        <<<"$program"
    "${compile[@]}" -o split.o -gsplit-dwarf <<<"$program"
    llvm-dwp-22 split.dwo -o package.dwp
    ar rc archive.a plain.o
)

# run_target TARGET SEEDS
run_target() {
    local target=$1 log=logs/$1.log outcome=clean malloc_limit=128
    # A decoder reserves the window that a file declares, but touches only what it fills.
    [[ $target != archive ]] || malloc_limit=8192
    mkdir -p "learned/$target"
    FUZZ_TARGET=$target bin/fuzz "learned/$target" "seeds/$2" \
        -dict="$project/tests/fuzz/words.dict" -max_total_time="$seconds" -max_len=8192 \
        -seed="$seconds" -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb="$malloc_limit" \
        -print_final_stats=1 -artifact_prefix="findings/$target-" >"$log" 2>&1 || outcome=FAILED
    awk -v target="$target" -v outcome="$outcome" '
        $3 == "cov:"                 { edges = $4 }
        /number_of_executed_units:/  { runs = $2 }
        END { printf "fuzz %-10s %10d executions %6d edges  %s\n", target, runs, edges, outcome }
    ' "$log"
    [[ $outcome == clean ]] || { grep -v '^#[0-9]' "$log" | tail -n 80 >&2 && false; }
}

declare -A seeds
all=()
while read -r target folder; do
    all+=("$target")
    seeds[$target]=$folder
done < <(env -u FUZZ_TARGET bin/fuzz)
((${#all[@]})) || exit 1
(($#)) || set -- "${all[@]}"
for target; do
    if [[ ! $seconds =~ ^[1-9][0-9]*$ || -z ${seeds[$target]-} ]]; then
        echo "usage: ./dev fuzz [SECONDS] [TARGET...], where the targets are: ${all[*]}" >&2
        exit 2
    fi
done

make_seeds
mkdir -p logs findings
export ASAN_OPTIONS=quarantine_size_mb=64 UBSAN_OPTIONS=print_stacktrace=1
export -f run_target
export project seconds
for target; do
    echo "$target ${seeds[$target]}"
done | xargs -L 1 -P 2 bash -c 'run_target "$@"' - ||
    { echo "fuzz: the failing inputs are in $PWD/findings" >&2 && exit 1; }
