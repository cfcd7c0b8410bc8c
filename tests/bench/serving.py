"""Speed and memory of the daemon and its client."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import quote

from harness import Bench, files, middle, require_same_profile
from programs import PEER, Daemon, elapsed, measure, peer_merge
from report import duration, size


def client_start(bench: Bench) -> None:
    """A whole query of a tiny profile is nearly all the client's start."""
    with bench.daemon() as daemon:
        fragment = daemon.socket.with_name("fragment")
        fragment.write_text("main:9:1\n 1: 9\n")
        daemon.run("push", "p", fragment)
        pairs = [(daemon.run("hot", "p"), elapsed("true")) for _ in range(50 * bench.runs)]
    ours, trivial = median(p[0] for p in pairs), median(p[1] for p in pairs)
    bench.report.row(f"{ours * 1000:.2f} ms", f"{trivial * 1000:.2f} ms",
                     bench.report.at_most(ours / trivial, 4))
    bench.report.table("Starting the client", "profhub hot", "true", "Ratio")


def fresh_answer(bench: Bench) -> None:
    for name in ("flat", "cs"):
        load = bench.loads.get(name)
        ours, peer = [], []
        with bench.daemon() as daemon:
            merged, updated = daemon.socket.with_name("merged"), daemon.socket.with_name("updated")
            daemon.run("push", "p", load)
            daemon.run("export", "p", "-o", merged)
            daemon.run("inline", "p")
            for fragment in files(load)[:3 * bench.runs]:
                ours.append(daemon.run("push", "p", fragment, "--id", fragment.name) +
                            daemon.run("inline", "p", "--top", "20"))
                peer.append(peer_merge([merged, fragment], updated).seconds +
                            measure(PEER, "show", "--sample", "--hot-func-list", updated).seconds)
                updated.replace(merged)
            daemon.run("export", "p", "-o", updated)
            require_same_profile(updated, merged)
        bench.report.row(name, duration(median(ours)), duration(median(peer)),
                         bench.report.at_least(median(peer) / median(ours), 100))
    bench.report.table("A fresh answer: one more fragment, then the top 20",
                       "On top of", "profhub push, inline", "Peer merge, show", "Times as fast")


def heads_during(daemon: Daemon, heads: list[str], *command: str | Path) -> list[float]:
    times: list[float] = []
    with subprocess.Popen(daemon.command(*command), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as busy:
        while busy.poll() is None:
            times.append(daemon.connection.time(heads[len(times) % len(heads)]))
    if busy.returncode:
        raise RuntimeError(f"profhub {command[0]} failed")
    return times


def latency(bench: Bench) -> None:
    report = bench.report
    load = bench.loads.get("flat")
    with bench.daemon() as daemon:
        merged = daemon.socket.with_name("merged")
        daemon.run("push", "p", load)
        daemon.run("export", "p", "-o", merged)
        hot = daemon.connection.get_json("/v1/profiles/p/hot?top=1000")["functions"]
        heads = [f"/v1/profiles/p/head?function={quote(f['context'])}" for f in hot]
        show = median(measure(PEER, "show", "--sample", f"--function={hot[0]['context']}",
                              merged).seconds for _ in range(bench.runs))

        pairs = [(daemon.connection.time("/healthz"), daemon.connection.time(head))
                 for head in heads * 10]
        health, idle = median(p[0] for p in pairs), median(p[1] for p in pairs)
        report.row("Idle, median", duration(idle), f"/healthz, {duration(health)}",
                   report.at_most(idle / health, 3))

        # Each round has a workload of its own, or its files would be repeats.
        rounds: dict[str, Callable[[int], list[str | Path]]] = {
            "Under full ingest": lambda i: ["push", "p", load, "--workload", f"round{i}"],
            "During a text export": lambda i: ["export", "p", "--format", "text", "-o", "-"],
        }
        for title, command in rounds.items():
            times = [t for i in range(bench.runs) for t in heads_during(daemon, heads, *command(i))]
            p99 = quantiles(times, n=100)[-1]
            report.row(f"{title}, 99th percentile of {len(times)}", duration(p99),
                       f"show --function, {duration(show)}", report.at_most(p99 / show, 0.05))
    report.table("head over a kept connection", "When", "head", "Against", "Ratio")
    misses(bench)


def misses(bench: Bench) -> None:
    """A build asks about every symbol of a module, and most of those have no samples."""
    count = 200_000
    kinds = {"Symbol": "_ZN3app7f{:06}Ei", "Symbol with a suffix": "_ZN3app7f{:06}Ei.llvm.7",
             "Demangled name": "app::f{:06}(int)"}
    with bench.daemon() as daemon:
        fragment = daemon.socket.with_name("fragment")
        fragment.write_text("".join(f"{kinds['Symbol'].format(i)}:9:1\n 1: 9\n"
                                    for i in range(count)))
        daemon.run("push", "p", fragment)
        for title, spelling in kinds.items():
            hits, absent = ([f"/v1/profiles/p/head?function={quote(spelling.format(first + i))}"
                             for i in range(0, count, 100)] for first in (0, count))
            for target, found in ((hits[0], True), (absent[0], False)):
                if daemon.connection.get_json(target)["functions"][0]["found"] != found:
                    raise RuntimeError(f"{target}: found is not {found}")
            pairs = [(daemon.connection.time(a), daemon.connection.time(b))
                     for a, b in zip(hits, absent)]
            hit, miss = median(p[0] for p in pairs), median(p[1] for p in pairs)
            bench.report.row(title, duration(hit), duration(miss),
                             bench.report.at_most(miss / hit, 1.5))
    bench.report.table(f"head among {count:,} names", "Asked by", "Hit", "Miss", "Ratio")


def growth(bench: Bench) -> None:
    report = bench.report
    steps = [("10 times the fragments", "flat", "more-fragments", 11.0, 1.5),
             ("10 times the functions and bytes", "flat", "more-functions", 13.0, None)]
    # Quadratic cost would make these 100.
    steps += [(f"One function, 10,000 to 100,000 {shape}", f"{shape}-10000", f"{shape}-100000",
               15.0, None) for shape in ("lines", "targets", "inlinees")]
    for title, base, grown, time_target, memory_target in steps:
        loads = bench.loads.get(base), bench.loads.get(grown)
        with bench.scratch() as folder:
            pairs = [[bench.merge(load, folder / "out") for load in loads]
                     for _ in range(bench.runs)]
        before, after = middle([p[0] for p in pairs]), middle([p[1] for p in pairs])
        memory = after.peak_bytes / before.peak_bytes
        report.row(title, f"{duration(before.seconds)} to {duration(after.seconds)}",
                   report.at_most(after.seconds / before.seconds, time_target),
                   f"{size(before.peak_bytes)} to {size(after.peak_bytes)}",
                   report.at_most(memory, memory_target) if memory_target else f"{memory:.2f}")
    report.table("Growth", "Step", "Time", "Ratio", "Daemon's peak", "Ratio")


def memory_budget(bench: Bench) -> None:
    report = bench.report
    profiles = [f"p{i}" for i in range(200)]
    fragments = files(bench.loads.get("flat"))[:4]
    with bench.daemon() as daemon:
        empty_start, empty_peak = daemon.start_seconds, daemon.peak_bytes()
        daemon.run("push", "p", *fragments)
        daemon.run("inline", "p")
        together = daemon.connection.get_json("/v1/stats")["cached_bytes"] * len(profiles)
    budget = together // 5

    with bench.scratch() as folder:
        with Daemon(bench.programs, folder, f"memory_budget: {budget}") as daemon:
            for half in (fragments[:2], fragments[2:]):
                for profile in profiles:
                    daemon.run("push", profile, *half)
                    daemon.connection.get(f"/v1/profiles/{profile}/inline")
            peak = daemon.peak_bytes()
        report.row(f"200 profiles of {size(together)} in all, budget {size(budget)}",
                   f"peak {size(peak)}", report.at_most(peak / budget, 1.5))
        with Daemon(bench.programs, folder) as daemon:
            report.row(f"Start on that store, against an empty one ({duration(empty_start)})",
                       f"{duration(daemon.start_seconds)}, {size(daemon.peak_bytes())}",
                       report.at_most(daemon.peak_bytes() / empty_peak, 1.1))

    with bench.daemon() as daemon:
        text = daemon.socket.with_name("text")
        daemon.run("push", "p", bench.loads.get("long-contexts"))
        client = measure(*daemon.command("export", "p", "--format", "text", "-o", text))
        peak = max(daemon.peak_bytes(), client.peak_bytes)
        report.row(f"Export of {size(text.stat().st_size)} of text", f"peak {size(peak)}",
                   report.at_most(peak / text.stat().st_size, 0.25))
    report.table("Memory", "Case", "Measured", "Ratio of memory")
