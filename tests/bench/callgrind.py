"""How often each instruction of a program ran, as a sample profile without any sampling error."""

import re
from collections import Counter
from pathlib import Path

from programs import run_quietly
from variants import Compiler


def read_counts(dump: Path, binary: Path) -> tuple[Counter[int], Counter[tuple[int, int]]]:
    """The executions of each address in the binary, and the calls from one address to another."""
    executions: Counter[int] = Counter()
    calls: Counter[tuple[int, int]] = Counter()
    ours = callee_is_ours = False
    with dump.open() as lines:
        for line in lines:
            key, _, value = line.rstrip().partition("=")
            if key == "ob":
                ours = callee_is_ours = value == str(binary)
            elif key == "cob":
                callee_is_ours = value == str(binary)
            elif key in ("calls", "jcnd", "jump"):
                count, target = value.split()
                times, to = int(count.split("/")[0]), int(target, 16)
                source = int(next(lines).split()[0], 16)
                if key == "calls":
                    if ours and callee_is_ours:
                        calls[source, to] += times
                    callee_is_ours = ours
                elif ours and source == to:
                    executions[source] -= times  # each turn of a `rep` counts as an execution
            elif ours and line.startswith("0x"):
                address, count = line.split()
                executions[int(address, 16)] += int(count)
    return +executions, +calls


def sum_copies(text: str) -> str:
    """As collect does for GCC 16, whose discriminators have 8 bits for the block, 7 for the number
    of iterations that an instruction stands for, and then the copy. A push adds up equal lines."""
    def plain(match: re.Match[str]) -> str:
        discriminator = int(match[2])
        count = match[3] and str(int(match[3]) * max(1, discriminator >> 8 & 127))
        return f"{match[1]}.{discriminator & 255}: {count}"

    return re.sub(r"^( +\d+)\.(\d+): (\d*)", plain, text, flags=re.MULTILINE)


def write_exact_profile(binary: Path, arguments: list[str], cwd: Path, compiler: Compiler,
                        out: Path) -> None:
    """Other files are left beside `out`."""
    bare, dump, ranges = (out.with_name(name) for name in ("bare", "callgrind", "ranges"))
    # Valgrind 3.19 gives up on clang's DWARF 5.
    run_quietly("objcopy", "--strip-debug", binary, bare)
    run_quietly("valgrind", "--tool=callgrind", "--dump-instr=yes", "--dump-line=no",
                "--collect-jumps=yes", "--skip-plt=no", "--compress-pos=no",
                "--compress-strings=no", f"--callgrind-out-file={dump}", bare, *arguments, cwd=cwd)
    executions, calls = read_counts(dump, bare)
    if not executions or not calls:
        raise RuntimeError(f"callgrind counted nothing in {binary}")
    ranges.write_text(
        f"{len(executions)}\n" + "".join(f"{a:x}-{a:x}:{n}\n" for a, n in executions.items())
        + f"{len(calls)}\n" + "".join(f"{a:x}->{b:x}:{n}\n" for (a, b), n in calls.items()))
    if compiler.is_gcc:
        # This symbol keeps llvm-profgen from decoding GCC's discriminators as LLVM's.
        run_quietly("objcopy", "--add-symbol", "__llvm_fs_discriminator__=.data:0", binary, bare)
    run_quietly("llvm-profgen-22", f"--binary={bare if compiler.is_gcc else binary}",
                "--use-offset=0", f"--unsymbolized-profile={ranges}", f"--output={out}",
                f"--format={'text' if compiler.is_gcc else 'extbinary'}")
    if compiler.numbers_copies:
        out.write_text(sum_copies(out.read_text()))
    bare.unlink()
    dump.unlink()
