"""How much faster real programs get from each kind of profile, on a workload not trained on."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import isnan, nan
from pathlib import Path
from random import Random
from shutil import copy
from statistics import mean

from builds import Builds, strip
from harness import Bench
from programs import Daemon, Failure, run_quietly
from report import Report, duration
from subjects import SUBJECTS
from variants import BOLT_OPTIONS, VARIANTS, Profile, Variant

BUILDS_AT_ONCE = 2

# The percentage of CPU time saved against plain -O2, by variant and then by program.
# A variant that failed has NaN, which misses every target.
Gains = dict[str, dict[str, float]]


def baseline_of(variant: Variant) -> str:
    return f"{variant.compiler.name}-plain"


def rounds_of(names: list[str]) -> list[list[Variant]]:
    """The variants and all that they need, each in a later round than the one that it samples."""
    def depth(name: str) -> int:
        variant = VARIANTS[name]
        needed.update((name, baseline_of(variant)))
        return 1 + depth(variant.after) if variant.after else 0

    needed: set[str] = set()
    rounds = 1 + max(map(depth, names))
    return [[variant for name, variant in VARIANTS.items() if name in needed and depth(name) == i]
            for i in range(rounds)]


class Optimiser:
    """Takes one program through the guide's steps, for each variant."""

    def __init__(self, builds: Builds, daemon: Daemon, folder: Path) -> None:
        self.builds = builds
        self.daemon = daemon
        self.folder = folder
        self.programs: dict[str, Path] = {}
        self.failed: set[str] = set()

    def run_round(self, variants: list[Variant]) -> None:
        with ThreadPoolExecutor(BUILDS_AT_ONCE) as pool:
            sampled = [v for v in variants
                       if v.profile not in (Profile.NONE, Profile.INSTRUMENTED)]
            list(pool.map(partial(self._attempt, self._sampled_program), sampled))
            # Nothing else runs meanwhile, as the tracer budgets its time.
            for variant in sampled:
                if variant.profile != Profile.EXACT:
                    self._attempt(self._collect, variant)
            for variant, program in zip(variants,
                                        pool.map(partial(self._attempt, self._build), variants)):
                if program:
                    self.programs[variant.name] = program

    def _attempt(self, step: Callable[[Variant], Path | None], variant: Variant) -> Path | None:
        """Compilers crash on some profiles, which should not cost the other variants' results."""
        if not self.failed & {variant.name, variant.after}:
            try:
                return step(variant)
            except Failure as failure:
                if variant.profile == Profile.NONE:
                    raise
                print(f"{self.builds.subject.name}, {variant.name}: {failure}", file=sys.stderr)
        self.failed.add(variant.name)
        return None

    @staticmethod
    def _flags(variant: Variant) -> list[str]:
        return f"{variant.compiler.sampling} {variant.flags}".split()

    def _sampled_program(self, variant: Variant) -> Path:
        if variant.after:
            return self.programs[variant.after]
        return self.builds.program(variant.compiler, self._flags(variant))

    def _profhub(self, *arguments: str | Path) -> None:
        run_quietly(*self.daemon.command(*arguments), cwd=self.builds.sources)

    def _collect(self, variant: Variant) -> None:
        program = self._sampled_program(variant)
        run = strip(program, self.folder / "stripped") if variant.stripped else program
        self._profhub("collect", variant.name, "--binary", run, *variant.collect.split(), "--",
                      run, *self.builds.subject.train(variant.seconds))
        if variant.stripped and variant.profile != Profile.BOLT:
            self._profhub("push-binary", variant.name, program)

    def _rewrite_with_bolt(self, variant: Variant) -> Path:
        program = self._sampled_program(variant)
        branches, data, out = (self.folder / f"{variant.name}.{suffix}"
                               for suffix in ("branches", "fdata", "program"))
        self._profhub("export", variant.name, "--format", "bolt", "-o", branches)
        run_quietly("perf2bolt-22", program, "--pa", "-p", branches, "-o", data)
        run_quietly("llvm-bolt-22", program, "--data", data, "-o", out, *BOLT_OPTIONS.split())
        return out

    def _build(self, variant: Variant) -> Path:
        builds, compiler, use_flags = self.builds, variant.compiler, variant.use_flags.split()
        if variant.profile == Profile.NONE:
            return builds.program(compiler, variant.flags.split() + use_flags)
        if variant.profile == Profile.INSTRUMENTED:
            return builds.instrumented(compiler, variant.flags.split(), use_flags)
        if variant.profile == Profile.BOLT:
            return self._rewrite_with_bolt(variant)
        if variant.profile == Profile.EXACT:
            self._profhub("push", variant.name,
                          builds.exact_profile(compiler, self._sampled_program(variant)))
        profile = self.folder / f"{variant.name}.profile"
        self._profhub("export", variant.name, "-o", profile, *compiler.export.split(),
                      *variant.export.split())
        return builds.program(compiler, self._flags(variant) + use_flags, compiler.use, profile)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(program: Path, builds: Builds) -> tuple[float, str]:
    """Of one run of the timing workload, with its output."""
    before = children_seconds()
    output = run_quietly(program, *builds.subject.timing, cwd=builds.sources)
    return children_seconds() - before, output


def time_programs(builds: Builds, programs: dict[str, Path], runs: int,
                  folder: Path) -> dict[str, float]:
    """The mean CPU time of the fastest quarter of the runs, as disturbances only ever add time."""
    # The paths are of one length, so that all stacks start at the same alignment.
    copies = {name: copy(programs[name], folder / f"{i:03}") for i, name in enumerate(programs)}
    times: dict[str, list[float]] = {name: [] for name in programs}
    random, expected = Random(1), None
    for _ in range(runs):
        for name in random.sample(list(programs), len(programs)):
            seconds, output = cpu_seconds(copies[name], builds)
            times[name].append(seconds)
            expected = expected or output
            if not output or output != expected:
                raise RuntimeError(f"{programs[name]} printed {output!r}, and others {expected!r}")
    return {name: mean(sorted(all_runs)[:max(1, runs // 4)]) for name, all_runs in times.items()}


def judge(report: Report, gains: Gains) -> None:
    """Each target whose variants have run."""
    def compare(what: str, other: str, programs: list[str], share: float) -> None:
        if programs and other in gains:
            ours, theirs = (mean(gains[name][program] for program in programs)
                            for name in ("clang-tracer", other))
            report.row(what, report.at_least(ours, round(share * theirs, 2)))

    traced = list(gains.get("clang-tracer", {}))
    sqlite = [program for program in traced if program == "sqlite"]
    compare("SQLite: the tracer gains 80% of what instrumentation does", "clang-instrumented",
            sqlite, 0.8)
    compare("SQLite: the tracer gains twice what the timer does", "clang-timer", sqlite, 2)
    compare("On average, the tracer gains 90% of what exact counts do", "clang-exact", traced, 0.9)
    if "clang-again" in gains:
        noise = max(abs(gain) for gain in gains["clang-again"].values())
        if traced and "clang-addresses" in gains:
            direct, central = (mean(gains[name].values())
                               for name in ("clang-tracer", "clang-addresses"))
            report.row("On average, addresses gain what the direct route does, within the noise",
                       report.at_least(central, round(direct - noise, 2)))
        for name, by_program in gains.items():
            if VARIANTS[name].profile == Profile.COLLECTED:
                _, gain, program = min((not isnan(g), g, p) for p, g in by_program.items())
                report.row(f"{name} slows no program beyond the noise; the worst is {program}",
                           report.at_least(gain, -round(noise, 2)))
    if report.rows:
        report.table("Targets for the gain", "Target", "CPU time saved, in percent")


def speed_up(bench: Bench) -> None:
    rounds = rounds_of(bench.variants)
    seconds: dict[str, dict[str, float]] = {}
    for subject in bench.subjects:
        builds = Builds(bench.loads.root / "gain", SUBJECTS[subject])
        with bench.scratch() as folder:
            with bench.daemon() as daemon:
                optimiser = Optimiser(builds, daemon, folder)
                for variants in rounds:
                    optimiser.run_round(variants)
            print(f"timing {subject}", file=sys.stderr)
            seconds[subject] = time_programs(builds, optimiser.programs, bench.runs, folder)

    gains: Gains = {}
    for name, variant in VARIANTS.items():
        if not any(variant in variants for variants in rounds):
            continue
        baseline = baseline_of(variant)
        if name == baseline:
            bench.report.row(name, *(duration(times[name]) for times in seconds.values()), "")
            continue
        gains[name] = {subject: 100 * (1 - times.get(name, nan) / times[baseline])
                       for subject, times in seconds.items()}
        row = [*gains[name].values(), mean(gains[name].values())]
        bench.report.row(name, *("failed" if isnan(g) else f"{-g:+.1f}%" for g in row))
        bench.report.missed += isnan(row[-1])
    bench.report.table("CPU time against plain -O2", "Variant", *seconds, "Mean")
    judge(bench.report, gains)
