"""Address fragments of SQLite, converted once by the daemon, against llvm-profgen on each."""

import os
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from builds import Builds, build_id, strip
from harness import Bench, files, require_same_profile
from programs import peer_merge, run_quietly, warm
from report import duration
from subjects import SUBJECTS
from variants import CLANG

RECORDED_SECONDS = 5
BRANCHES_PER_FRAGMENT = 50_000


class Trace(NamedTuple):
    source: int
    target: int
    end: int


def record(bench: Bench, builds: Builds, program: Path, folder: Path) -> Counter[Trace]:
    """The traces of a real run, read back from the export for BOLT."""
    with bench.daemon() as daemon:
        run_quietly(*daemon.command("collect", "p", "--method", "software", "--",
                                    strip(program, folder / "stripped"),
                                    *builds.subject.train(RECORDED_SECONDS)), cwd=builds.sources)
        text = run_quietly(*daemon.command("export", "p", "--format", "bolt", "-o", "-"))
    traces: Counter[Trace] = Counter()
    for kind, source, target, third, fourth in map(str.split, text.splitlines()):
        end, count = (third, fourth) if kind == "T" else ("0", third)
        traces[Trace(int(source, 16), int(target, 16), int(end, 16))] = int(count)
    return traces


def address_file(binary: str, traces: Counter[Trace]) -> str:
    lines = (f"T {t.source:x} {t.target:x} {t.end:x} {count}\n" for t, count in traces.items())
    return f"profhub addresses 1\nbinary {binary} program\n{''.join(lines)}end\n"


def unsymbolized_profile(traces: Counter[Trace]) -> str:
    """The input that llvm-profgen reads fastest: ranges and branches that are already counted."""
    ranges: Counter[str] = Counter()
    branches: Counter[str] = Counter()
    for trace, count in traces.items():
        if trace.end:
            ranges[f"{trace.target:x}-{trace.end:x}"] += count
        if trace.source:
            branches[f"{trace.source:x}->{trace.target:x}"] += count
    return "".join(f"{len(part)}\n" + "".join(f"{key}:{count}\n" for key, count in part.items())
                   for part in (ranges, branches))


def write_fragments(recorded: Counter[Trace], binary: str, count: int, ours: Path,
                    theirs: Path) -> Counter[Trace]:
    """Each is a random draw from the recording, in both formats. Returns their sum."""
    random, traces, weights = Random(1), list(recorded), list(accumulate(recorded.values()))
    total: Counter[Trace] = Counter()
    for i in range(count):
        drawn = Counter(random.choices(traces, cum_weights=weights, k=BRANCHES_PER_FRAGMENT))
        (ours / f"{i:05}").write_text(address_file(binary, drawn))
        (theirs / f"{i:05}").write_text(unsymbolized_profile(drawn))
        total.update(drawn)
    return total


def convert(program: Path, folder: Path, samples: Path) -> Path:
    run_quietly("llvm-profgen-22", "--binary", program, "--unsymbolized-profile", samples,
                "--use-offset=0", "--format=extbinary", "--output", folder / samples.name)
    return folder / samples.name


def peer_seconds(bench: Bench, program: Path, inputs: list[Path]) -> float:
    with bench.scratch() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        warm(inputs)
        started = time.perf_counter()
        profiles = list(pool.map(partial(convert, program, folder), inputs))
        return time.perf_counter() - started + peer_merge(profiles, folder / "merged").seconds


def our_seconds(bench: Bench, program: Path, load: Path, output: Path) -> float:
    """From an empty store, which has yet to get the binary."""
    with bench.daemon() as daemon:
        warm(files(load))
        return (daemon.run("push-binary", "p", program)
                + daemon.run("push", "p", load, "--build", build_id(program), "--method=software")
                + daemon.run("export", "p", "--raw-counts", "-o", output))


def central_conversion(bench: Bench) -> None:
    builds = Builds(bench.loads.root / "gain", SUBJECTS["sqlite"])
    program = builds.program(CLANG, CLANG.sampling.split())
    with bench.scratch() as folder, bench.scratch() as ours, bench.scratch() as theirs:
        total = write_fragments(record(bench, builds, program, folder), build_id(program),
                                bench.fragments, ours, theirs)
        runs = [(our_seconds(bench, program, ours, folder / "exported"),
                 peer_seconds(bench, program, files(theirs))) for _ in range(bench.runs)]
        # The sum of the peer's conversions is another profile than the conversion of the sum.
        (theirs / "sum").write_text(unsymbolized_profile(total))
        require_same_profile(folder / "exported", convert(program, folder, theirs / "sum"))
    our_time, peer_time = (median(side) for side in zip(*runs))
    bench.report.row(f"{bench.fragments:,}", duration(our_time), duration(peer_time),
                     bench.report.at_least(peer_time / our_time, 20))
    bench.report.table("Address fragments of SQLite, taken in and exported", "Fragments", "profhub",
                       "llvm-profgen and llvm-profdata", "Times as fast")
