"""What every part of the benchmark works with."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from loads import Loads
from programs import PEER, Cost, Daemon, warm
from report import Report


@dataclass(frozen=True)
class Bench:
    programs: Path
    loads: Loads
    runs: int
    report: Report
    subjects: list[str]
    variants: list[str]
    pairs: list[str]
    fragments: int

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the loads' disk, since a memory file system would make syncs free."""
        with tempfile.TemporaryDirectory(dir=self.loads.root) as folder:
            os.sync()
            yield Path(folder)

    @contextmanager
    def daemon(self, settings: str = "") -> Iterator[Daemon]:
        with self.scratch() as folder, Daemon(self.programs, folder, settings) as daemon:
            yield daemon

    def merge(self, load: Path, output: Path) -> Cost:
        """From the start of the push on an empty store to the end of the export."""
        with self.daemon() as daemon:
            warm(files(load))
            seconds = daemon.run("push", "p", load) + daemon.run("export", "p", "-o", output)
            cost = Cost(seconds, daemon.peak_bytes())
            selection = daemon.connection.get_json("/v1/profiles/p/summary")["selection"]
            if selection["fragments"] != len(files(load)):
                raise RuntimeError(f"only {selection['fragments']} files of {load} have counted")
            return cost


def middle(costs: list[Cost]) -> Cost:
    return Cost(median(c.seconds for c in costs), int(median(c.peak_bytes for c in costs)))


def files(load: Path) -> list[Path]:
    return sorted(load.iterdir())


def require_same_profile(ours: Path, theirs: Path) -> None:
    def digest(path: Path) -> bytes:
        text = subprocess.check_output([PEER, "merge", "--sample", "--text", path, "-o", "-"])
        return hashlib.sha256(text).digest()

    if digest(ours) != digest(theirs):
        raise RuntimeError(f"profhub and {PEER} give different profiles")
