"""Pushing the same profile in each format, against pushing it as extbinary."""

import subprocess
from statistics import median

from harness import Bench
from programs import warm

COPIES = 20

# The options that export each format. The others are measured against the first.
FORMATS = {
    "extbinary": ["--format", "extbinary"],
    "binary": ["--format", "binary"],
    "text": ["--format", "text"],
    "gcov 2": ["--format", "gcov"],
    "gcov 1": ["--format", "gcov", "--gcov-version", "1"],
    "gcov llvm": ["--format", "gcov", "--gcov-version", "llvm"],
    "pprof": ["--format", "pprof"],
}


def readers(bench: Bench) -> None:
    with bench.scratch() as folder:
        with bench.daemon() as daemon:
            daemon.run("push", "p", bench.loads.get("flat-20000"))
            for name, options in FORMATS.items():
                daemon.run("export", "p", *options, "-o", folder / name)
            text = subprocess.check_output(daemon.command("export", "p", "--format", "text",
                                                          "-o", "-"))
        records = COPIES * sum(not line.startswith(b" ") for line in text.splitlines())
        seconds: dict[str, list[float]] = {name: [] for name in FORMATS}
        for _ in range(bench.runs):
            for name in FORMATS:
                with bench.daemon() as daemon:
                    warm([folder / name])
                    seconds[name].append(daemon.run("push", "p", *[folder / name] * COPIES))
        rates = {name: records / median(times) for name, times in seconds.items()}
        baseline = next(iter(FORMATS))
        for name, rate in rates.items():
            share = "" if name == baseline else bench.report.at_least(rate / rates[baseline], 0.5)
            bench.report.row(name, f"{(folder / name).stat().st_size / (1 << 20):.1f} MiB",
                             f"{rate:,.0f}", share)
    bench.report.table(f"Pushing {COPIES} copies of one profile to an empty store", "Format",
                       "File", "Records a second", f"Share of {baseline}'s")
