"""Run profhub and LLVM's tools in turn on the same files, and print medians and ratios."""

import argparse
import os
import sys
from pathlib import Path

from analyses import preinliner, scaling
from blocks import frequencies
from bombs import refusals
from fleet import fleet
from harness import Bench
from history import month
from loads import Loads
from readers import readers
from report import Report
from serving import fresh_answer, growth, latency, memory_budget, merging

PARTS = {"merge": merging, "fresh": fresh_answer, "latency": latency, "growth": growth,
         "memory": memory_budget, "preinline": preinliner, "scaling": scaling,
         "blocks": frequencies, "month": month, "bombs": refusals, "readers": readers,
         "fleet": fleet}


def main() -> int:
    project = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--runs", type=int, default=5, help="of each measurement (default: 5)")
    parser.add_argument("--programs", type=Path, default=project / "build/bin", metavar="DIR")
    parser.add_argument("--loads", type=Path, default=project / "build/loads", metavar="DIR",
                        help="where the inputs are kept; all of them take 5 GB")
    args = parser.parse_args()
    if args.runs < 1 or not set(args.parts) <= set(PARTS):
        parser.error(f"--runs must be positive, and the parts are {', '.join(PARTS)}")

    corpus = Path(os.environ.get("PROFHUB_CORPUS", project.parent / "shared/corpus"))
    args.loads.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.programs, Loads(args.loads.resolve(), corpus), args.runs, Report())
    for part in args.parts or PARTS:
        PARTS[part](bench)
    print(f"\n{bench.report.met} targets met, {bench.report.missed} missed")
    return 1 if bench.report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
