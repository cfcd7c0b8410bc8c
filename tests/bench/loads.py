"""The benchmark's inputs. Each is written once and kept, as the largest take minutes."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

from programs import PEER

GENERATOR = Path(__file__).with_name("gen_fleet.py")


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
            "long-contexts": write_long_contexts,
        }
        if name in writers:
            return writers[name]
        shape, size = name.rsplit("-", 1)
        if shape in ("flat", "cs"):
            return lambda out: generate(out, 20, int(size), int(size) // 5, shape)
        return lambda out: write_wide_function(out, shape, int(size))

    def _copy(self, pattern: str, copies: int, out: Path) -> None:
        sources = sorted(self.corpus.glob(pattern))
        if not sources:
            raise MissingCorpus(f"no {pattern} in {self.corpus}")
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
