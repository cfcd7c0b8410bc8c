"""The pre-inliner against llvm-profgen, and how the other analyses grow with the profile."""

import math
import subprocess
from pathlib import Path
from statistics import median

from harness import Bench, require_same_profile
from programs import Daemon, measure
from report import duration


def preinliner(bench: Bench) -> None:
    with bench.daemon() as daemon:
        merged, ours, theirs, program = (daemon.socket.with_name(name)
                                         for name in ("merged", "ours", "theirs", "program"))
        # llvm-profgen wants a binary, though it takes nothing from it here.
        subprocess.run(["cc", "-g", "-no-pie", "-x", "c", "-", "-o", program], check=True,
                       input=b"int main(void) { return 0; }")
        daemon.run("push", "p", bench.loads.get("cs"))
        daemon.run("export", "p", "-o", merged)
        for layout in ("keep", "nested"):
            pairs = [(daemon.run_afresh("export", "p", "--preinline", "--layout", layout,
                                        "-o", ours),
                      measure("llvm-profgen-22", "--binary", program, "--llvm-sample-profile",
                              merged, "--use-context-cost-for-preinliner=0", "--output", theirs,
                              f"--gen-cs-nested-profile={int(layout == 'nested')}").seconds)
                     for _ in range(bench.runs)]
            require_same_profile(ours, theirs)
            mine, peer = median(p[0] for p in pairs), median(p[1] for p in pairs)
            bench.report.row(layout, duration(mine), duration(peer),
                             bench.report.at_least(peer / mine, 1))
    bench.report.table("The pre-inliner on the cs load", "Layout", "export --preinline",
                       "llvm-profgen", "Times as fast")


def write_counters(names: list[str], path: Path) -> None:
    """An instrumentation profile in which one function is hot, and all the sampled ones cold."""
    record = "{}\n1\n12\n" + "{count}\n" * 12 + "\n"
    path.write_text(":ir\n" + record.format("busy", count=10**12) +
                    "".join(record.format(name, count=1) for name in names))


def time_analyses(bench: Bench, daemon: Daemon, kind: str) -> dict[str, float]:
    out, counters = daemon.socket.with_name("out"), daemon.socket.with_name("counters")
    order = daemon.connection.get_json("/v1/profiles/p/graph?top=200")["functions"]
    hottest = [function["name"] for function in order[:100]]
    exports = (["--layout flat", "--outline-cold", "--max-size 1MB"] if kind == "flat" else
               ["--layout flat", "--layout nested", "--infer-callers", "--preinline",
                "--merge-cold --trim-cold --cold-threshold 1000"])
    commands: dict[str, list[str | Path]] = {
        "graph --top 100": ["graph", "p", "--top", "100"],
        "callees": ["callees", "p", hottest[0]],
        "imports": ["imports", "p", *hottest],
        "replay": ["replay", "p", "-o", out],
        "order --format call-graph": ["order", "p", "--format", "call-graph", "-o", out],
        "supplement": ["supplement", "p", counters, "-o", out],
        **{f"export {flags}": ["export", "p", *flags.split(), "-o", out] for flags in exports},
    }
    daemon.run("order", "p", "-o", out)
    write_counters(out.read_text().split(), counters)
    return {title: median(daemon.run_afresh(*command) for _ in range(bench.runs))
            for title, command in commands.items()}


def scaling(bench: Bench) -> None:
    for kind in ("flat", "cs"):
        times, counts = [], []
        for functions in (20_000, 200_000):
            with bench.daemon() as daemon:
                daemon.run("push", "p", bench.loads.get(f"{kind}-{functions}"))
                counts.append(daemon.connection.get_json("/v1/profiles/p/summary")["num_counts"])
                times.append(time_analyses(bench, daemon, kind))
        allowed = counts[1] * math.log(counts[1]) / (counts[0] * math.log(counts[0]))
        for title, before in times[0].items():
            bench.report.row(kind, title, f"{duration(before)} to {duration(times[1][title])}",
                             bench.report.at_most(times[1][title] / before, round(allowed, 1)))
    bench.report.table("From 20,000 functions to 200,000, against n log n of their line counts",
                       "Kind", "Command", "Time", "Ratio")
