"""Speed and memory of merging: with `profhub merge`, and with a push and an export."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from harness import Bench, files, middle, require_same_profile
from loads import MissingCorpus
from programs import PEER, Cost, elapsed, measure, peer_merge, run_quietly, warm
from report import Report, duration, size


@dataclass(frozen=True)
class Targets:
    """How many times as fast as the peer, and how many times as small."""

    push: float
    merge: float | None
    memory: float | None


TARGETS = {"flat": Targets(10, 15, 15), "flat-extbinary": Targets(10, 15, 15),
           "cs": Targets(10, 15, 15), "cs-extbinary": Targets(10, 15, 15),
           "android": Targets(15, 15, 15), "lua": Targets(6, None, 8),
           "small": Targets(5, 8, None)}


def present(bench: Bench, names: list[str]) -> Iterator[tuple[str, Path]]:
    for name in names:
        try:
            yield name, bench.loads.get(name)
        except MissingCorpus as missing:
            print(f"skipped {name}: {missing}")


def merge_files(bench: Bench, load: Path, output: Path) -> Cost:
    warm(files(load))
    return measure(bench.programs / "profhub", "merge", load, "-o", output)


def judged(report: Report, ratio: float, target: float | None) -> str:
    return report.at_least(ratio, target) if target else f"{ratio:.1f}"


def merging(bench: Bench) -> None:
    report = bench.report
    for name, load in present(bench, list(TARGETS)):
        with bench.scratch() as folder:
            rounds = [(bench.merge(load, folder / "exported"),
                       merge_files(bench, load, folder / "merged"),
                       peer_merge(files(load), folder / "peer")) for _ in range(bench.runs)]
            require_same_profile(folder / "exported", folder / "peer")
            if (folder / "merged").read_bytes() != (folder / "exported").read_bytes():
                raise RuntimeError(f"{name}: merge and export write different files")
        reading = median(elapsed("cat", *files(load)) for _ in range(bench.runs))
        pushed, merged, peer = (middle(list(costs)) for costs in zip(*rounds))
        targets = TARGETS[name]
        for way, ours, target in (("push, export", pushed, targets.push),
                                  ("merge", merged, targets.merge)):
            report.row(name, way, duration(ours.seconds), duration(peer.seconds),
                       judged(report, peer.seconds / ours.seconds, target),
                       f"{duration(reading)}, {ours.seconds / reading:.1f} times",
                       size(ours.peak_bytes), size(peer.peak_bytes),
                       judged(report, peer.peak_bytes / ours.peak_bytes, targets.memory))
    report.table("Merging, against the peer's merge", "Load", "With", "profhub", "Peer",
                 "Times as fast", "Reading alone", "Peak", "Peer's peak", "Times as small")


def tenfold(bench: Bench) -> None:
    """Ten links to each file leave the merged profile as large as it was."""
    report = bench.report
    ways: dict[str, Callable[[Path, Path], Cost]] = {"push, export": bench.merge,
                                                     "merge": partial(merge_files, bench)}
    for name, load in present(bench, ["flat", "cs", "android", "small"]):
        grown = bench.loads.get(f"{name}-tenfold")
        for way, merge in ways.items():
            with bench.scratch() as folder:
                once, ten, wanted = folder / "once", folder / "ten", folder / "wanted"
                pairs = [(merge(load, once), merge(grown, ten)) for _ in range(bench.runs)]
                run_quietly(PEER, "merge", "--sample", f"--weighted-input=10,{once}", "-o", wanted)
                require_same_profile(ten, wanted)
            before, after = (middle(list(costs)) for costs in zip(*pairs))
            report.row(name, way, f"{duration(before.seconds)} to {duration(after.seconds)}",
                       report.at_most(after.seconds / before.seconds, 11),
                       f"{size(before.peak_bytes)} to {size(after.peak_bytes)}",
                       report.at_most(after.peak_bytes / before.peak_bytes, 1.5))
    report.table("Ten times each load", "Load", "With", "Time", "Ratio", "Peak", "Ratio")
