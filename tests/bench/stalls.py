"""What large builds cost a small push, to the same profile and to another."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from harness import Bench
from history import ask_store
from programs import Connection, Daemon
from report import duration

LINE = b"f1:1:1\n 1: 1\n"


def write_functions(path: Path, count: int) -> Path:
    with path.open("w") as file:
        for i in range(count):
            lines = "".join(f" {line}: {i % 997 + line}\n" for line in range(2, 9))
            file.write(f"f{i}:{i + 1}:1\n 1: 5 f{i // 2}:5\n{lines}")
    return path


def names_past_the_budget(bench: Bench) -> None:
    times = []
    for budget in ("8GiB", "32MiB"):
        with bench.scratch() as folder:
            settings = f"memory_budget: {budget}\njournal: {{fold_after: 1d}}"
            with Daemon(bench.programs, folder, settings) as daemon:
                large = write_functions(folder / "large", 200_000)
                for profile in "pq":
                    daemon.run("push", profile, large)
                # By then the cache has let go of what does not fit.
                time.sleep(3.5)
                times.append(median(daemon.connection.push("pq"[i % 2], LINE) for i in range(200)))
    bench.report.row(duration(times[0]), duration(times[1]),
                     bench.report.at_most(times[1] / times[0], 2))
    bench.report.table("A one-line push to builds of 200,000 functions", "Names within the budget",
                       "Past it", "Ratio")


def longest_wait(daemon: Daemon, work: Callable[[], object]) -> float:
    """Of pushes to another profile, until the work is done."""
    with ThreadPoolExecutor(1) as pool, closing(Connection(daemon.socket)) as connection:
        running = pool.submit(work)
        longest = 0.0
        while not running.done():
            longest = max(longest, connection.push("other", LINE))
            time.sleep(0.01)
        running.result()
    return longest


def waits_beside(bench: Bench, folder: Path, functions: int) -> dict[str, float]:
    large = write_functions(folder / "large", functions)
    waits = {}

    def measure(title: str, history: str, *command: str) -> None:
        def work() -> None:
            if command:
                daemon.run(*command)
            while ask_store(folder, "SELECT (SELECT count(*) FROM journal WHERE length(ids) > 99)"
                            " + (SELECT count(*) FROM windows WHERE unfolded_bytes > 9999)"):
                time.sleep(0.1)
            if "check_every" in history:
                daemon.await_maintenance()

        settings = f"journal: {{fold_after: 1ms, keep: 0}}\nhistory: {{{history}}}"
        with Daemon(bench.programs, folder, settings) as daemon:
            waits[title] = longest_wait(daemon, work)

    with Daemon(bench.programs, folder, "journal: {fold_after: 1d, max_unfolded: 8GiB}\n"
                "history: {check_every: 1d}") as daemon:
        for when in ("01T00", "01T01", "02T00", "03T00", "04T00"):
            daemon.run("push", "p", large, "--again", "--time", f"2024-01-{when}:00")
    measure("Folding and archiving", "roll_up_after: 36000d")
    measure("Roll-up and totals", "check_every: 10ms")
    measure("Retracting one fragment of a day", "check_every: 10ms", "retract", "p", "--fragment",
            f"{ask_store(folder, 'SELECT id FROM fragments ORDER BY seq') % 2 ** 64:016x}", "--yes")
    measure("Dropping a day", "check_every: 10ms", "drop", "p", "--build", "all",
            "--since", "2024-01-04", "--yes")
    measure("Dropping the build", "check_every: 10ms", "drop", "p", "--build", "all", "--yes")
    return waits


def stalls(bench: Bench) -> None:
    names_past_the_budget(bench)
    for functions in (200_000, 2_000_000):
        with bench.scratch() as folder:
            for title, wait in waits_beside(bench, folder, functions).items():
                bench.report.row(f"{functions:,}", title, duration(wait),
                                 bench.report.at_most(wait / 0.25, 1))
    bench.report.table("The longest wait of a push to another profile", "Functions", "During",
                       "Wait", "Against 250 ms")
