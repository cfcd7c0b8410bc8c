"""Measure profhub against LLVM's tools, and the speed-up of programs built with its profiles."""

import argparse
import os
import sys
from fnmatch import fnmatch
from pathlib import Path
from shutil import which

from analyses import preinliner, scaling
from blocks import frequencies
from bombs import refusals
from fleet import fleet
from gain import speed_up
from harness import Bench
from history import month, year
from isolation import isolation
from loads import Loads
from overhead import collecting
from peaks import peaks
from readers import readers
from report import Report
from serving import fresh_answer, growth, latency, memory_budget, merging
from stalls import stalls
from subjects import SUBJECTS
from variants import VARIANTS
from views import views

PARTS = {"merge": merging, "fresh": fresh_answer, "latency": latency, "growth": growth,
         "peaks": peaks,
         "memory": memory_budget, "preinline": preinliner, "scaling": scaling,
         "blocks": frequencies, "month": month, "bombs": refusals, "readers": readers,
         "isolation": isolation, "fleet": fleet, "year": year, "stalls": stalls, "views": views}
PARTS_ON_REQUEST = {"gain": speed_up, "overhead": collecting}
RUNS = {"gain": 16, "overhead": 3}


def installed_variants() -> list[str]:
    return [name for name, v in VARIANTS.items() if v.default and which(v.compiler.cxx)]


def main() -> int:
    project = Path(__file__).resolve().parents[2]
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART",
                        help=f"any of {', '.join(PARTS)}, which all run by default; and "
                        f"{' and '.join(PARTS_ON_REQUEST)}, which fetch and build programs, take "
                        "up to 15 minutes, and run only when named")
    parser.add_argument("--runs", type=int, help="of each measurement (default: 5; "
                        + "; ".join(f"{runs} for {part}" for part, runs in RUNS.items()) + ")")
    parser.add_argument("--subjects", default=",".join(SUBJECTS), metavar="NAME,...",
                        help="the programs for gain and overhead (default: %(default)s)")
    parser.add_argument("--variants", metavar="PATTERN,...",
                        help="the builds for gain, as in 'clang-*,gcc12-exact'. By default: "
                        + ", ".join(name for name, v in VARIANTS.items() if v.default)
                        + ". Others: "
                        + ", ".join(name for name, v in VARIANTS.items() if not v.default))
    parser.add_argument("--programs", type=Path, default=project / "build/bin", metavar="DIR")
    parser.add_argument("--loads", type=Path, default=project / "build/loads", metavar="DIR",
                        help="where the inputs are kept; all of them take 5 GB")
    args = parser.parse_args()
    parts = PARTS | PARTS_ON_REQUEST
    if (args.runs is not None and args.runs < 1) or not set(args.parts) <= set(parts):
        parser.error(f"--runs must be positive, and the parts are {', '.join(parts)}")
    subjects = args.subjects.split(",")
    if not set(subjects) <= set(SUBJECTS):
        parser.error(f"the subjects are {', '.join(SUBJECTS)}")
    variants = [] if args.variants else installed_variants()
    for pattern in args.variants.split(",") if args.variants else []:
        matches = [name for name in VARIANTS if fnmatch(name, pattern)]
        if not matches:
            parser.error(f"no variant matches {pattern}; they are {', '.join(VARIANTS)}")
        variants += matches

    corpus = Path(os.environ.get("PROFHUB_CORPUS", project.parent / "shared/corpus"))
    args.loads.mkdir(parents=True, exist_ok=True)
    loads, report = Loads(args.loads.resolve(), corpus), Report()
    for part in args.parts or PARTS:
        runs = args.runs or RUNS.get(part, 5)
        parts[part](Bench(args.programs.resolve(), loads, runs, report, subjects, variants))
    print(f"\n{report.met} targets met, {report.missed} missed")
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
