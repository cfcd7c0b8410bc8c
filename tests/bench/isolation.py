"""What slow clients, years of builds and a backup cost the others."""

import http.client
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from harness import Bench
from programs import Daemon
from report import duration, size

SMALL = b"main:10:1\n 1: 10\n"


def functions(count: int) -> bytes:
    return "".join(f"step{i:06}:1:1\n 1: 1\n" for i in range(count)).encode()


def connect(daemon: Daemon) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(daemon.socket))
    return connection


def push_all(daemon: Daemon, targets: list[str], body: bytes) -> None:
    client = http.client.HTTPConnection("localhost")
    with connect(daemon) as client.sock:
        for target in targets:
            client.request("POST", f"/v1/profiles/{target}", body)
            reply = client.getresponse()
            text = reply.read()
            if reply.status != 200:
                raise RuntimeError(f"{target}: {text.decode()}")


def timed(bench: Bench, daemon: Daemon, *command: str | Path) -> float:
    return median(daemon.run(*command) for _ in range(bench.runs))


def slow_readers(bench: Bench) -> None:
    export = ("export", "p", "--format", "text", "-o", "-")
    with bench.daemon("memory_budget: 16MiB\n") as daemon, ExitStack() as readers:
        push_all(daemon, ["p/fragments"], functions(200_000))
        daemon.run(*export)
        alone = timed(bench, daemon, *export)
        for _ in range(16):
            reader = readers.enter_context(connect(daemon))
            reader.sendall(b"GET /v1/profiles/p/export?format=text HTTP/1.1\r\n"
                           b"Host: localhost\r\n\r\n")
            reader.recv(1)
        beside = timed(bench, daemon, *export)
    bench.report.row("An export beside 16 stalled readers", duration(beside),
                     f"alone, {duration(alone)}", bench.report.at_most(beside / alone, 1.5))


def deploy(daemon: Daemon, builds: range) -> None:
    push_all(daemon, [f"p/fragments?build=b{build}&workload=w{workload}"
                      for build in builds for workload in range(3)], SMALL)


def many_builds(bench: Bench) -> None:
    """Ten deploys a day, with three workloads each."""
    costs = []
    with bench.scratch() as folder:
        fragment = folder / "fragment"
        fragment.write_bytes(SMALL)
        for builds in range(365), range(365, 3650):
            with Daemon(bench.programs, folder) as daemon:
                deploy(daemon, builds)
            with Daemon(bench.programs, folder) as daemon:
                pushes = [daemon.run("push", "p", fragment, "--build", f"{builds.stop}-{i}")
                          for i in range(bench.runs)]
                costs.append({"A push of a new build": median(pushes),
                              "A first query": daemon.run("hot", "p"),
                              "list": timed(bench, daemon, "list", "p"),
                              "The start": daemon.start_seconds})
    for (title, few), many in zip(costs[0].items(), costs[1].values()):
        bench.report.row(f"{title}, with 3,650 builds", duration(many),
                         f"with 365, {duration(few)}",
                         bench.report.at_most(many / few, 2 if "push" in title else 11))


def written_bytes(daemon: Daemon) -> int:
    counters = Path(f"/proc/{daemon.process.pid}/io").read_text()
    return int(counters.split("\nwrite_bytes:")[1].split()[0])


def backup(bench: Bench) -> None:
    with bench.daemon() as daemon:
        push_all(daemon, ["p/fragments"], functions(500_000))
        daemon.await_figure("unfolded_bytes", 0)
        copy = daemon.socket.with_name("copy.db")
        daemon.run("verify")
        before = written_bytes(daemon)
        daemon.run("backup", "-o", copy)
        written, stored = written_bytes(daemon) - before, copy.stat().st_size
        subprocess.run([bench.programs / "profhubd", "--verify", "--db", copy], check=True,
                       stdout=subprocess.DEVNULL)
    bench.report.row("What the daemon writes for a backup", size(written),
                     f"the store, {size(stored)}", bench.report.at_most(written / stored, 0.01))


def isolation(bench: Bench) -> None:
    slow_readers(bench)
    many_builds(bench)
    backup(bench)
    bench.report.table("Slow clients, many builds and backups", "What", "Cost", "Against", "Ratio")
