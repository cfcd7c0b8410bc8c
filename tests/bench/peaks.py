"""The daemon's peak memory against memory_budget plus the allowance that the manual states."""

import gzip
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bench
from programs import Daemon
from report import size

MIB = 1 << 20
BUDGET = 128 * MIB
WORKERS = 8
SETTINGS = f"memory_budget: {BUDGET}\nworkers: {WORKERS}\nlimits: {{exports: {WORKERS}}}\n"
CROWD = 12


def calls(functions: int) -> bytes:
    def name(i: int) -> str:
        return f"_ZN3app6module9f{i % functions:08}Ei"

    return "".join(f"{name(i)}:{i + 900}:9\n" + "".join(
        f" {line}: {i + line} {name(i * 7 + line)}:{i + line}\n" for line in (1, 2))
        for i in range(functions)).encode()


def swelling_gzip() -> bytes:
    """1.8 MiB that stay just within the ratio allowed, and swell again when parsed."""
    piece = gzip.compress(b"".join(b"f:%d:0\n" % (1 if i % 280 else i * 7919)
                                   for i in range(MIB // 6)))
    return piece * (18 * MIB // 10 // len(piece))


def peak_during(bench: Bench, folder: Path, work: Callable[[Daemon], object]) -> tuple[int, int]:
    """The peak of a fresh daemon, and what the daemon had before the work."""
    with Daemon(bench.programs, folder, SETTINGS) as daemon:
        idle = daemon.peak_bytes()
        work(daemon)
        return daemon.peak_bytes(), idle


def push(daemon: Daemon, profile: str, body: bytes, refusal: str = "") -> None:
    done = subprocess.run(daemon.command("push", profile, "-"), input=body, capture_output=True)
    if bool(done.returncode) != bool(refusal) or refusal not in done.stderr.decode():
        raise RuntimeError(f"an unexpected end of a push: {done.stderr.decode()}")


def peaks(bench: Bench) -> None:
    report = bench.report
    body, bomb = gzip.compress(calls(200_000), 1), swelling_gzip()
    cases: dict[str, tuple[Callable[[Daemon, int], object], int]] = {
        "Pushes of 200,000 functions": (lambda d, i: push(d, f"p{i}", body), len(body)),
        "Cold inline with top=0": (
            lambda d, i: d.run("inline", f"p{i}", "--top", "0", "--json"), 0),
        "Cold exports": (lambda d, i: d.run("export", f"p{i}", "-o", "-"), 0),
        "Refusals of a gzip of 1.8 MiB": (
            lambda d, i: push(d, "bomb", bomb, "in memory"), len(bomb)),
    }
    with bench.scratch() as folder:
        for title, (job, body_bytes) in cases.items():
            def crowd(daemon: Daemon) -> None:
                with ThreadPoolExecutor(CROWD) as threads:
                    list(threads.map(lambda i: job(daemon, i), range(1, CROWD + 1)))

            alone, idle = peak_during(bench, folder, lambda daemon: job(daemon, 0))
            together, _ = peak_during(bench, folder, crowd)
            one_job = min(alone - idle, 3 * BUDGET)
            bound = BUDGET + (96 + 16 * WORKERS) * MIB + CROWD * body_bytes + one_job
            report.row(title, size(alone), size(together), size(bound),
                       report.at_most(max(alone, together) / bound, 1))
    report.table(f"Peak memory with a budget of {size(BUDGET)}", "Case", "One", f"{CROWD} at once",
                 "Budget and allowance", "Ratio")
