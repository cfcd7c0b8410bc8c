"""The time and space that a month and a year of samples take."""

import sqlite3
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from harness import Bench, files, require_same_profile
from loads import MissingCorpus
from programs import Daemon, peer_merge
from report import duration, size

DAYS = 30


def month(bench: Bench) -> None:
    fragments = files(bench.loads.get("flat"))
    with bench.scratch() as folder:
        ours, theirs = folder / "ours", folder / "theirs"
        daily = [folder / f"day{day}" for day in range(DAYS)]
        with Daemon(bench.programs, folder, "history: {check_every: 100ms}") as daemon:
            for day in range(DAYS):
                for number, fragment in enumerate(fragments[day::DAYS]):
                    daemon.run("push", "p", fragment, "--time",
                               f"2024-01-{day + 1:02}T{number:02}:00")
                peer_merge(fragments[day::DAYS], daily[day])
            daemon.await_maintenance()
        cold, again, peer = [], [], []
        for _ in range(bench.runs):
            with Daemon(bench.programs, folder) as daemon:
                cold.append(daemon.run("export", "p", "--since", "2024-01-01", "-o", ours))
                again.append(daemon.run("export", "p", "--since", "2024-01-01", "-o", ours))
            peer.append(peer_merge(daily, theirs).seconds)
        require_same_profile(ours, theirs)
    for title, times, target in (("First after a start", cold, 1), ("Repeated", again, 10)):
        bench.report.row(title, duration(median(times)), duration(median(peer)),
                         bench.report.at_least(median(peer) / median(times), target))
    bench.report.table("The flat load over 30 days, rolled up", "Export", "profhub",
                       "Peer, on 30 daily files", "Times as fast")


def ask_store(folder: Path, sql: str) -> int:
    with closing(sqlite3.connect(f"file:{folder / 'store.db'}?mode=ro", uri=True)) as store:
        return int(store.execute(sql).fetchone()[0])


def push_year(bench: Bench, folder: Path, days: list[Path]) -> None:
    with Daemon(bench.programs, folder, "history: {check_every: 1d}") as daemon:
        for back in range(365, 0, -1):
            daemon.run("push", "p", days[back % len(days)], "--again", "--time",
                       str(date.today() - timedelta(back)))
        while ask_store(folder, "SELECT unfolded_bytes FROM state"):
            time.sleep(0.2)


def cold_export(bench: Bench, folder: Path, output: Path, *options: str) -> float:
    times = []
    for _ in range(bench.runs):
        with Daemon(bench.programs, folder, "history: {check_every: 1d}") as daemon:
            times.append(daemon.run("export", "p", "-o", output, *options))
    return median(times)


def maintained_bytes(bench: Bench, folder: Path, retract_for: str) -> int:
    settings = f"history: {{check_every: 10ms, retract_for: {retract_for}}}"
    with Daemon(bench.programs, folder, settings) as daemon:
        daemon.await_maintenance()
    return (folder / "store.db").stat().st_size


def year(bench: Bench) -> None:
    report = bench.report
    for name in ("flat-days", "android-days"):
        try:
            days = files(bench.loads.get(name))
        except MissingCorpus as missing:
            report.row(name, f"skipped: {missing}", "", "", "")
            continue
        with bench.scratch() as folder:
            plain, summed = folder / "plain", folder / "summed"
            push_year(bench, folder, days)
            raw = ask_store(folder, "SELECT sum(bytes) FROM fragments")
            by_days = cold_export(bench, folder, plain)
            decayed_whole = cold_export(bench, folder, summed, "--half-life", "90d")
            back_filled = maintained_bytes(bench, folder, "7d")
            sealed = maintained_bytes(bench, folder, "1s")
            decayed = cold_export(bench, folder, summed, "--half-life", "90d")
            by_totals = cold_export(bench, folder, summed)
            if plain.read_bytes() != summed.read_bytes():
                raise RuntimeError("totals have changed the export")
        report.row(name, "Store, against the days uncompressed", size(sealed), size(raw),
                   report.at_most(sealed / raw, 0.6))
        report.row(name, "The same while all can be retracted", size(back_filled), size(raw),
                   f"{back_filled / raw:.2f}")
        report.row(name, "Cold export, against reading each day", duration(by_totals),
                   duration(by_days), report.at_most(by_totals / by_days, 0.2))
        report.row(name, "The same with --half-life", duration(decayed), duration(decayed_whole),
                   f"{decayed / decayed_whole:.2f}")
    report.table("A year of days", "Load", "Measure", "profhub", "Baseline", "Ratio")
