"""The benchmark's inputs. Each is written once and kept, as the largest take minutes."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

from programs import PEER

GENERATOR = Path(__file__).with_name("gen_fleet.py")

# A year repeats these, but the store shares nothing between days that are so far apart.
DISTINCT_DAYS = 17
COUNT = re.compile(r"(?<=:)\d+(?=[ :]|$)|(?<=: )\d+(?= |$)")


class MissingCorpus(Exception):
    """A load is made of real profiles that are not on this machine."""


@dataclass(frozen=True)
class Loads:
    """A folder of loads, each a folder of fragments."""

    root: Path
    corpus: Path

    def get(self, name: str) -> Path:
        folder = self.root / name
        if not folder.exists():
            print(f"writing the load {name}", file=sys.stderr)
            partial = self.root / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            self._writer(name)(partial)
            partial.rename(folder)
        return folder

    def _writer(self, name: str) -> Callable[[Path], None]:
        writers: dict[str, Callable[[Path], None]] = {
            "flat": lambda out: generate(out, 400, 20_000, 840, "flat"),
            "cs": lambda out: generate(out, 400, 20_000, 780, "cs"),
            "small": lambda out: generate(out, 10_000, 20_000, 8, "flat"),
            "flat-extbinary": lambda out: convert(self.get("flat"), out),
            "cs-extbinary": lambda out: convert(self.get("cs"), out),
            "android": lambda out: self._copy("android/libart_arm.afdo", 40, out),
            "lua": lambda out: self._copy("lua/cs-probe/*.extbin", 50, out),
            "more-fragments": lambda out: generate(out, 4_000, 20_000, 840, "flat"),
            "more-functions": lambda out: generate(out, 400, 200_000, 8_400, "flat"),
            "flat-days": lambda out: merge_days(self.get("more-fragments"), out),
            "android-days": lambda out: thin_days(self._find("android/libgui.afdo")[0], out),
            "long-contexts": write_long_contexts,
        }
        if name in writers:
            return writers[name]
        shape, size = name.rsplit("-", 1)
        if size == "tenfold":
            return lambda out: link_ten_times(self.get(shape), out)
        if shape in ("flat", "cs"):
            return lambda out: generate(out, 20, int(size), int(size) // 5, shape)
        return lambda out: write_wide_function(out, shape, int(size))

    def _find(self, pattern: str) -> list[Path]:
        sources = sorted(self.corpus.glob(pattern))
        if not sources:
            raise MissingCorpus(f"no {pattern} in {self.corpus}")
        return sources

    def _copy(self, pattern: str, copies: int, out: Path) -> None:
        sources = self._find(pattern)
        for copy in range(copies):
            for source in sources:
                shutil.copyfile(source, out / f"{copy:02}-{source.name}")


def generate(out: Path, fragments: int, functions: int, per_fragment: int, kind: str) -> None:
    options = {"fragments": fragments, "functions": functions, "per-fragment": per_fragment,
               "kind": kind, "seed": 1, "out": out}
    subprocess.run([sys.executable, str(GENERATOR)] + [f"--{k}={v}" for k, v in options.items()],
                   check=True)


def convert(source: Path, out: Path) -> None:
    def convert_one(text: Path) -> None:
        target = out / text.with_suffix(".afdo").name
        subprocess.run([PEER, "merge", "--sample", "--extbinary", text, "-o", target], check=True)

    with ThreadPoolExecutor(max_workers=2) as pool:
        list(pool.map(convert_one, sorted(source.iterdir())))


def link_ten_times(source: Path, out: Path) -> None:
    for path in source.iterdir():
        for copy in range(10):
            (out / f"{copy}-{path.name}").hardlink_to(path)


def merge_days(source: Path, out: Path) -> None:
    fragments = sorted(source.iterdir())
    for day in range(DISTINCT_DAYS):
        subprocess.run([PEER, "merge", "--sample", "--extbinary", "-o", out / f"{day:02}.afdo",
                        *Random(day).sample(fragments, 400)], check=True)


def thin_days(source: Path, out: Path) -> None:
    """Random shares of a real profile's samples, in which a median line shows two days in three."""
    lines = subprocess.check_output([PEER, "merge", "--sample", "--text", source, "-o", "-"],
                                    text=True).splitlines()
    share = 1 / median(int(n) for line in lines for n in COUNT.findall(line) if n != "0")
    for day in range(DISTINCT_DAYS):
        (out / f"{day:02}.txt").write_text("".join(thin(Random(day), lines, share)))


def thin(rng: Random, lines: list[str], share: float) -> Iterator[str]:
    """A line that gets no sample is left out, with all that is under it."""
    def draw(count: re.Match[str]) -> str:
        mean = int(count[0]) * share
        if mean > 20:
            return str(max(1, round(rng.gauss(mean, mean ** 0.5))))
        drawn = 0
        while (mean := mean - rng.expovariate(1)) > 0:
            drawn += 1
        return str(drawn)

    left_out = sys.maxsize
    for line in lines:
        depth = len(line) - len(line.lstrip())
        if depth <= left_out:
            line = COUNT.sub(draw, line)
            left_out = depth if COUNT.findall(line)[:1] == ["0"] else sys.maxsize
            if depth < left_out:
                yield line + "\n"


def write_wide_function(out: Path, shape: str, size: int) -> None:
    """Four fragments of one function, each with `size` lines, targets or inlinees, shuffled."""
    for seed in range(4):
        order = list(range(size))
        Random(seed).shuffle(order)
        bodies = {
            "lines": "".join(f" {i % 60_000}.{i // 60_000}: {i + 1}\n" for i in order),
            "targets": " 1: 1" + "".join(f" f{i}:{i + 1}" for i in order) + "\n",
            "inlinees": "".join(f" {i % 7}: f{i}:{i + 1}\n  1: {i + 1}\n" for i in order),
        }
        (out / f"{seed}.txt").write_text(f"wide:{size}:1\n{bodies[shape]}")


def write_long_contexts(out: Path) -> None:
    """A small extbinary file whose text is huge: deep contexts of functions with long names."""
    names = [f"function_{i}_" + "x" * 240 for i in range(64)]
    text = out / "source.txt"
    with text.open("w") as file:
        for branch in range(1_000):
            path = f"{names[0]}:{branch}"
            for name in names[1:]:
                file.write(f"[{path} @ {name}]:10:1\n 1: 10\n")
                path += f" @ {name}:1"
    subprocess.run([PEER, "merge", "--sample", "--extbinary", text, "-o", out / "contexts.afdo"],
                   check=True)
    text.unlink()
