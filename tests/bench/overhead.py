"""What collecting costs a command, and a process that is already running."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import IO

from builds import Builds
from harness import Bench
from programs import Daemon, run_quietly
from report import duration
from subjects import OURS, SUBJECTS
from variants import CLANG

TRACED_SECONDS = 5


def wall_seconds(command: list[str | Path], cwd: Path) -> float:
    started = time.perf_counter()
    run_quietly(*command, cwd=cwd)
    return time.perf_counter() - started


def of_commands(bench: Bench, daemon: Daemon) -> None:
    for name in bench.subjects:
        builds = Builds(bench.loads.root / "gain", SUBJECTS[name])
        program = builds.program(CLANG, CLANG.sampling.split())
        for seconds in (1, 5):
            command: list[str | Path] = [program, *builds.subject.train(seconds)]
            collect = daemon.command("collect", name, "--binary", program, "--", *command)
            pairs = [(wall_seconds(command, builds.sources), wall_seconds(collect, builds.sources))
                     for _ in range(bench.runs)]
            alone, collected = median(p[0] for p in pairs), median(p[1] for p in pairs)
            bench.report.row(name, duration(alone), duration(collected),
                             bench.report.at_most(collected / alone, 2))
    bench.report.table("collect -- COMMAND, from its start to the end of the push", "Program",
                       "Alone", "Collected", "Times as long")


def lost_during(action: Callable[[], object], reports: IO[str]) -> tuple[float, float]:
    """The seconds that gaps.c lost during the action, and the seconds that it was watched."""
    def next_report() -> tuple[int, int]:
        asked = time.monotonic_ns()
        for line in reports:
            clock, lost = map(int, line.split())
            if clock >= asked:
                return clock, lost
        raise RuntimeError("the busy process has ended")

    start, lost_before = next_report()
    action()
    end, lost_after = next_report()
    return (lost_after - lost_before) / 1e9, (end - start) / 1e9


def of_a_process(bench: Bench, daemon: Daemon, folder: Path) -> None:
    program = folder / "gaps"
    run_quietly(CLANG.c, "-O2", *CLANG.sampling.split(), OURS / "gaps.c", "-o", program)
    with subprocess.Popen([program], stdout=subprocess.PIPE, text=True) as busy:
        assert busy.stdout
        reports = busy.stdout

        def slow_down(action: Callable[[], object]) -> float:
            """In percent, beyond what the machine takes from an untraced process."""
            idle, idle_seconds = lost_during(lambda: time.sleep(TRACED_SECONDS / 2), reports)
            lost, seconds = lost_during(action, reports)
            extra = lost - idle / idle_seconds * seconds
            return 100 * extra / (TRACED_SECONDS - extra)

        def trace(*options: str) -> Callable[[], object]:
            return lambda: run_quietly(*daemon.command(
                "collect", "gaps", "--binary", program, "--pid", str(busy.pid), "--method",
                "software", "--duration", str(TRACED_SECONDS), *options))

        rows: list[tuple[str, Callable[[], object], float | None]] = [
            ("Not traced, for the noise", lambda: time.sleep(TRACED_SECONDS), None),
            ("--method software", trace(), 1),
            ("--method software --overhead 5", trace("--overhead", "5"), 5)]
        try:
            for label, action, bound in rows:
                runs = [slow_down(action) for _ in range(bench.runs)]
                middle = median(runs)
                bench.report.row(label,
                                 bench.report.at_most(middle, bound) if bound else f"{middle:.2f}",
                                 f"{min(runs):.2f} to {max(runs):.2f}")
        finally:
            busy.kill()
    bench.report.table("collect --pid, on a busy process", "Options", "Percent slower", "Range")


def collecting(bench: Bench) -> None:
    with bench.scratch() as folder, bench.daemon() as daemon:
        of_commands(bench, daemon)
        of_a_process(bench, daemon, folder)
