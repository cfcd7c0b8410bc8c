"""Pushing a profile in each foreign format, against pushing what it is read into as extbinary."""

import subprocess
from pathlib import Path
from statistics import median

from harness import Bench
from programs import warm

COPIES = 10

# The options that export each format.
FORMATS = {
    "gcov 2": ["--format", "gcov"],
    "gcov 1": ["--format", "gcov", "--gcov-version", "1"],
    "gcov llvm": ["--format", "gcov", "--gcov-version", "llvm"],
    "pprof": ["--format", "pprof"],
}


def write_twins(bench: Bench, options: list[str], foreign: Path, twin: Path) -> int:
    """Return their number of records, which pprof multiplies by making contexts of inlinees."""
    with bench.daemon() as daemon:
        daemon.run("push", "p", bench.loads.get("flat-20000"))
        daemon.run("export", "p", *options, "-o", foreign)
        daemon.run("push", "read", foreign)
        daemon.run("export", "read", "-o", twin)
        text = subprocess.check_output(
            daemon.command("export", "read", "--format", "text", "-o", "-"),
            stderr=subprocess.DEVNULL)
    return sum(not line.startswith(b" ") for line in text.splitlines())


def push_copies(bench: Bench, path: Path) -> float:
    with bench.daemon() as daemon:
        warm([path])
        return daemon.run("push", "p", *[path] * COPIES)


def readers(bench: Bench) -> None:
    for name, options in FORMATS.items():
        with bench.scratch() as folder:
            paths = folder / "foreign", folder / "twin"
            records = write_twins(bench, options, *paths)
            pairs = [[push_copies(bench, path) for path in paths] for _ in range(bench.runs)]
        foreign, twin = (COPIES * records / median(times) for times in zip(*pairs))
        bench.report.row(name, f"{records:,}", f"{foreign:,.0f}", f"{twin:,.0f}",
                         bench.report.at_least(foreign / twin, 0.5))
    bench.report.table(f"Pushing one file {COPIES} times", "Format", "Records",
                       "Records a second", "The same as extbinary", "Ratio")
