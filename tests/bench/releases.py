"""How much of a fresh profile's gain a new release gets from the samples of an older one."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import sqrt
from pathlib import Path
from random import Random
from statistics import mean, median, stdev

from builds import Builds
from gain import BUILDS_AT_ONCE, cpu_seconds
from harness import Bench
from programs import PEER, Daemon, run_quietly
from report import Report, duration
from subjects import PAIRS, Pair
from variants import CLANG

FLAGS = CLANG.sampling.split()
SALVAGE = ["-mllvm", "-salvage-stale-profile"]
RUNS_OF_A_LAYOUT = 3

# The CPU seconds of each layout, by the folder of the objects that were linked.
Times = dict[Path, list[float]]


class Comparison:
    """The builds of one pair's new release. The profiles are exact, so sampling adds no noise."""

    def __init__(self, bench: Bench, pair: Pair, daemon: Daemon, folder: Path) -> None:
        self.pair = pair
        self.daemon = daemon
        self.old, self.new = (Builds(bench.loads.root / "gain", s) for s in (pair.old, pair.new))
        self.profiles = {name: folder / f"{pair.name}.{name}"
                         for name in ("fresh", "stale", "carried")}
        self.stale = f"{pair.name}-stale"
        with ThreadPoolExecutor(BUILDS_AT_ONCE) as pool:
            _, self.new_program = pool.map(self._sample, (self.old, self.new), ("stale", "fresh"))
            self._profhub("export", self.stale, "--source", self.new.sources,
                          "-o", self.profiles["carried"])
            fresh, stale, carried = self.profiles.values()
            self.recipes = {"plain": ([], None), "fresh": (FLAGS, fresh), "stale": (FLAGS, stale),
                            "salvaged": (FLAGS + SALVAGE, stale), "carried": (FLAGS, carried)}
            self.objects = dict(zip(self.recipes, pool.map(
                lambda recipe: self.new.objects(CLANG, *recipe), self.recipes.values())))

    def _profhub(self, *arguments: str | Path) -> None:
        run_quietly(*self.daemon.command(*arguments))

    def _sample(self, builds: Builds, kind: str) -> Path:
        name, program = f"{self.pair.name}-{kind}", builds.program(CLANG, FLAGS)
        self._profhub("push", name, builds.exact_profile(CLANG, program),
                      "--build", build_id(program))
        self._profhub("push-binary", name, program, "--source", builds.sources)
        self._profhub("export", name, "-o", self.profiles[kind])
        return program

    def report_gains(self, report: Report, times: Times) -> None:
        plain = times[self.objects["plain"]]
        seconds = {name: times[objects] for name, objects in self.objects.items()}
        saved = {name: mean(plain) - mean(layouts) for name, layouts in seconds.items()}
        report.row("plain", duration(mean(plain)), "", "")
        for name, (_, profile) in self.recipes.items():
            if not profile:
                continue
            share = saved[name] / saved["fresh"]
            error = error_of_sum((1, plain), (-1, seconds[name]))
            share_error = error_of_sum((1 - share, plain), (-1, seconds[name]),
                                       (share, seconds["fresh"]))
            against_fresh = ("", "") if name == "fresh" else (
                f"{share:.0%} ± {share_error / abs(saved['fresh']):.0%}",
                f"{similarity(self.profiles['fresh'], profile):.1f}%")
            report.row(name, f"{-saved[name] / mean(plain):+.1%} ± {error / mean(plain):.1%}",
                       *against_fresh)
        report.table(f"{self.pair.name}: {self.pair.new.name} with the samples of "
                     f"{self.pair.old.name}", "Profile", "CPU time against plain -O2",
                     "Share of the fresh gain", "Overlap with fresh")
        if self.pair.near:
            report.row("Carried keeps this percentage of the fresh gain",
                       report.at_least(100 * saved["carried"] / saved["fresh"], 95))
        else:
            for other in ("stale", "salvaged"):
                lead = 100 * (saved["carried"] - saved[other]) / mean(plain)
                report.row(f"Carried saves more than {other}, in points", report.at_least(lead, 0))

    def report_match(self, report: Report) -> None:
        for kind in ("stale", "fresh"):
            done = subprocess.run(
                self.daemon.command("match", f"{self.pair.name}-{kind}", self.new_program, "--json",
                                    "--source", self.new.sources, "--min", "90%"),
                capture_output=True, text=True)
            if not done.stdout:
                raise RuntimeError(f"profhub match failed: {done.stderr}")
            answer = json.loads(done.stdout)
            must_fail = kind == "stale" and answer["moved"] + answer["changed"] > 0.1
            report.row(f"Exit status of match --source --min 90%, {kind}: {answer['moved']:.1%} "
                       f"moved, {answer['changed']:.1%} changed",
                       report.at_least(done.returncode, 1) if must_fail else
                       report.at_most(done.returncode, 0) if kind == "fresh" else
                       str(done.returncode))

    def report_cost(self, report: Report) -> None:
        compiling = sum(map(float, (self.objects["carried"] / "time").read_text().split()))
        carrying = median(self.daemon.run("export", self.stale, "--source", self.new.sources,
                                          "-o", self.profiles["carried"]) for _ in range(3))
        report.row(f"Carrying takes {duration(carrying)}, in percent of {duration(compiling)} "
                   "of compiling", report.at_most(100 * carrying / compiling, 10))


def build_id(program: Path) -> str:
    return run_quietly("readelf", "--notes", program).split("Build ID:")[1].split()[0]


def similarity(one: Path, other: Path) -> float:
    said = run_quietly(PEER, "overlap", "--sample", one, other)
    return float(re.findall(r"Whole program profile similarity: ([\d.]+)%", said)[0])


def error_of_sum(*terms: tuple[float, list[float]]) -> float:
    """Two standard errors of a weighted sum of means. The lists pair up by layout, as the builds of
    one layout ran at about the same time."""
    sums = [sum(weight * values[i] for weight, values in terms) for i in range(len(terms[0][1]))]
    return 2 * stdev(sums) / sqrt(len(sums)) if len(sums) > 1 else float("nan")


def time_layouts(builds: Builds, objects: list[Path], layouts: int, folder: Path) -> Times:
    """Where the linker happens to put the functions is worth as much as the differences that we
    look for, so each build is timed in many layouts. A layout counts with its fastest run."""
    times: Times = {path: [] for path in objects}
    # The paths are of one length, so that all stacks start at the same alignment.
    programs = {path: folder / f"{i:03}" for i, path in enumerate(times)}
    random, outputs = Random(1), set()
    for seed in range(1, layouts + 1):
        for path, program in programs.items():
            builds.link_shuffled(CLANG, path, seed, program)
            times[path].append(float("inf"))
        for _ in range(RUNS_OF_A_LAYOUT):
            for path in random.sample(list(programs), len(programs)):
                seconds, output = cpu_seconds(programs[path], builds)
                times[path][-1] = min(times[path][-1], seconds)
                outputs.add(output)
        if len(outputs) != 1 or "" in outputs:
            raise RuntimeError(f"the builds of {builds.subject.name} printed {outputs}")
    return times


def across_releases(bench: Bench) -> None:
    with bench.scratch() as folder, bench.daemon() as daemon:
        comparisons = [Comparison(bench, PAIRS[name], daemon, folder) for name in bench.pairs]
        # Pairs with the same new release share its plain and fresh builds.
        for subject in dict.fromkeys(c.pair.new.name for c in comparisons):
            group = [c for c in comparisons if c.pair.new.name == subject]
            print(f"timing {', '.join(c.pair.name for c in group)}", file=sys.stderr)
            times = time_layouts(group[0].new, [o for c in group for o in c.objects.values()],
                                 bench.runs, folder)
            for comparison in group:
                comparison.report_gains(bench.report, times)
                comparison.report_match(bench.report)
                comparison.report_cost(bench.report)
                bench.report.table(f"Targets for {comparison.pair.name}", "Target", "Result")
