"""Exporting a month of samples, against merging a file for each day."""

from statistics import median

from harness import Bench, files, require_same_profile
from programs import Daemon, peer_merge
from report import duration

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
