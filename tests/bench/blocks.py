"""Branch probabilities and block frequencies of large functions, against opt."""

from pathlib import Path
from random import Random
from statistics import median

from harness import Bench
from programs import measure
from report import duration


def write_function(path: Path, blocks: int) -> None:
    """Branches forward and back over a few blocks, which makes loops, some of them irreducible."""
    random = Random(1)
    lines = ["define void @f(i32 %n) !prof !0 {", "entry:", "  br label %b0"]
    for i in range(blocks):
        group = i - i % 20
        other = min(random.randrange(group, group + 21), blocks)
        lines += [f"b{i}:", f"  %c{i} = icmp {random.choice(['eq', 'sgt', 'ult'])} i32 %n, 0",
                  f"  br i1 %c{i}, label %b{other}, label %b{i + 1}"]
    lines += [f"b{blocks}:", "  ret void", "}", '!0 = !{!"function_entry_count", i64 1000}']
    path.write_text("\n".join(lines) + "\n")


def frequencies(bench: Bench) -> None:
    report = bench.report
    before = 0.0
    with bench.scratch() as folder:
        for blocks in (1_000, 10_000, 100_000):
            file = folder / "f.ll"
            write_function(file, blocks)
            pairs = [(measure(bench.programs / "profhub", "blocks", "--ir", file).seconds,
                      measure("opt-22", "-disable-output", file,
                              "-passes=print<branch-prob>,print<block-freq>").seconds)
                     for _ in range(bench.runs)]
            ours, peer = median(p[0] for p in pairs), median(p[1] for p in pairs)
            report.row(f"{blocks:,}", duration(ours), duration(peer),
                       report.at_least(peer / ours, 1),
                       report.at_most(ours / before, 13) if before else "")
            before = ours
    report.table("Blocks of one function", "Blocks", "blocks --ir", "opt", "Times as fast",
                 "Against a tenth of the blocks")
