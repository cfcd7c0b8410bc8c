"""Builds of one program, and its exact profiles, kept under a hash of all that went into them."""

import hashlib
import shutil
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from callgrind import write_exact_profile
from programs import run_quietly
from subjects import OURS, Subject
from variants import Compiler

LIBRARIES = ("-lm", "-ldl", "-pthread")


def strip(program: Path, out: Path) -> Path:
    run_quietly("llvm-strip-22", "--strip-all", program, "-o", out)
    return out


def build_id(program: Path) -> str:
    return run_quietly("llvm-readelf-22", "--notes", program).split("Build ID:")[1].split()[0]


class Builds:
    def __init__(self, root: Path, subject: Subject) -> None:
        self.root = root / subject.name
        self.subject = subject
        self.locks: dict[Path, threading.Lock] = defaultdict(threading.Lock)
        self.root.mkdir(parents=True, exist_ok=True)
        ours = [(OURS / name).read_bytes() for name in subject.files]
        self.sources = self._kept("sources", ours, self._fetch)

    def program(self, compiler: Compiler, flags: list[str], option: str = "",
                profile: Path | None = None) -> Path:
        """Built with -O2 and the flags, and with `option=profile` if there is one."""
        def make(out: Path) -> None:
            use = [f"{option}={shutil.copy(profile, out / 'profile')}"] if profile else []
            self._compile(compiler, flags + use, out / "program")

        inputs = [*self._identity(compiler), flags, option, profile and profile.read_bytes()]
        return self._kept(f"{compiler.name}-build", inputs, make) / "program"

    def objects(self, compiler: Compiler, flags: list[str], profile: Path | None) -> Path:
        """A folder of object files for link_shuffled, with their CPU time in the file `time`."""
        def make(out: Path) -> None:
            use = [f"{compiler.use}={shutil.copy(profile, out / 'profile')}"] if profile else []
            for name in self._units():
                run_quietly("time", "--format=%U %S", "--append", "--output", out / "time",
                            self._driver(compiler), "-O2", "-I.", *self.subject.flags, *flags, *use,
                            "-ffunction-sections", "-c", name, "-o", out / f"{name}.o",
                            cwd=self.sources)

        inputs = [*self._identity(compiler), flags, profile and profile.read_bytes()]
        return self._kept(f"{compiler.name}-objects", inputs, make)

    def link_shuffled(self, compiler: Compiler, objects: Path, seed: int, out: Path) -> None:
        """The functions are in a random order, but hot and cold ones stay apart."""
        run_quietly(self._driver(compiler), "-fuse-ld=lld", "-Wl,-z,keep-text-section-prefix",
                    f"-Wl,--shuffle-sections=.text*={seed}", "-s", *sorted(objects.glob("*.o")),
                    *LIBRARIES, "-o", out)

    def instrumented(self, compiler: Compiler, flags: list[str], use_flags: list[str]) -> Path:
        """Optimised with the counts of a build with -fprofile-generate."""
        def train(out: Path) -> None:
            generate = "-fprofile-generate" + ("" if compiler.is_gcc else f"={out}")
            self._compile(compiler, [*flags, generate], out / "program")
            run_quietly(out / "program", *self.subject.train(1), cwd=self.sources)
            if not compiler.is_gcc:
                run_quietly("llvm-profdata-22", "merge", *out.glob("*.profraw"), "-o", out / "all")

        def make_with_gcc(out: Path) -> None:
            # GCC knows static functions by the output's path, so both builds need the same one.
            train(out)
            self._compile(compiler, [*flags, *use_flags, "-fprofile-use",
                                     "-Werror=missing-profile"], out / "program")

        inputs = [*self._identity(compiler), flags, self.subject.train(1)]
        if compiler.is_gcc:
            return self._kept(f"{compiler.name}-instrumented", [*inputs, use_flags],
                              make_with_gcc) / "program"
        counts = self._kept(f"{compiler.name}-counts", inputs, train) / "all"
        return self.program(compiler, flags + use_flags, "-fprofile-use", counts)

    def exact_profile(self, compiler: Compiler, program: Path) -> Path:
        """Of one repeat of the training workload, as callgrind is some fifty times slower."""
        def make(out: Path) -> None:
            write_exact_profile(program, self.subject.train(), self.sources, compiler,
                                out / "profile")

        return self._kept(f"{compiler.name}-exact", [program.parent.name], make) / "profile"

    def _identity(self, compiler: Compiler) -> list[object]:
        return [self.sources.name, self.subject.flags, run_quietly(compiler.c, "--version")]

    def _fetch(self, out: Path) -> None:
        with tempfile.TemporaryDirectory(dir=self.root) as scratch:
            self.subject.fetch(out, Path(scratch))
        for name in self.subject.files:
            shutil.copy(OURS / name, out)

    def _compile(self, compiler: Compiler, flags: list[str], out: Path) -> None:
        run_quietly(self._driver(compiler), "-O2", "-I.", *self.subject.flags, *flags,
                    *self._units(), *LIBRARIES, "-o", out, cwd=self.sources)

    def _units(self) -> list[str]:
        return [path.name for pattern in ("*.cpp", "*.c")
                for path in sorted(self.sources.glob(pattern))]

    def _driver(self, compiler: Compiler) -> str:
        return compiler.cxx if any(self.sources.glob("*.cpp")) else compiler.c

    def _kept(self, kind: str, inputs: object, make: Callable[[Path], None]) -> Path:
        folder = self.root / f"{kind}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
        with self.locks[folder]:
            if not folder.exists():
                started = time.perf_counter()
                with tempfile.TemporaryDirectory(dir=self.root, prefix="partial-") as partial:
                    out = Path(partial) / "out"
                    out.mkdir()
                    make(out)
                    if not folder.exists():  # another benchmark may have been faster
                        out.rename(folder)
                print(f"made {self.subject.name}/{folder.name} in "
                      f"{time.perf_counter() - started:.0f} s", file=sys.stderr)
        return folder
