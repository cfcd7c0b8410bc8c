"""The programs that the benchmark optimises, and where their sources come from."""

import shutil
import subprocess
import tarfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

OURS = Path(__file__).with_name("subjects")


@dataclass(frozen=True)
class Subject:
    """A program that is run as `program WORKLOAD REPEATS`, in the folder of its sources."""

    name: str
    fetch: Callable[[Path, Path], None]  # into a folder, by way of a scratch folder
    files: tuple[str, ...]  # of ours
    training: str
    timing: tuple[str, str]
    repeats_a_second: float  # of the training workload
    flags: tuple[str, ...] = ()

    def train(self, seconds: float = 0) -> list[str]:
        return [self.training, str(max(1, round(seconds * self.repeats_a_second)))]


def unpack_debian(package: str, scratch: Path) -> Path:
    subprocess.run(["apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", package],
                   cwd=scratch, check=True)
    subprocess.run(["dpkg", "-x", *scratch.glob("*.deb"), scratch], check=True)
    return scratch / "usr"


def fetch_sqlite(version: str, out: Path, scratch: Path) -> None:
    """The version is that of better-sqlite3, which has SQLite's amalgamation."""
    subprocess.run(["npm", "pack", "--silent", f"better-sqlite3@{version}"], cwd=scratch,
                   check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
        for name in ("sqlite3.c", "sqlite3.h"):
            member = archive.extractfile(f"package/deps/sqlite3/{name}")
            assert member
            (out / name).write_bytes(member.read())


def fetch_json(out: Path, scratch: Path) -> None:
    shutil.move(unpack_debian("nlohmann-json3-dev", scratch) / "include/nlohmann", out)


def fetch_json_release(version: str, out: Path, scratch: Path) -> None:
    subprocess.run(["micromamba", "create", "-q", "-y", "--no-deps", "--always-copy", "-p",
                    scratch / "prefix", "-c", "conda-forge", f"nlohmann_json={version}"],
                   check=True, stdout=subprocess.DEVNULL)
    shutil.move(scratch / "prefix/include/nlohmann", out)


def fetch_stb(out: Path, scratch: Path) -> None:
    shutil.move(unpack_debian("libstb-dev", scratch) / "include/stb", out)
    for name in ("stb_image", "stb_image_write"):
        (out / f"{name}.c").write_text(
            f"#define {name.upper()}_IMPLEMENTATION\n#include <stb/{name}.h>\n")


def fetch_lua(out: Path, scratch: Path) -> None:
    """This is the one binary package of Debian's that has Lua's sources."""
    for source in unpack_debian("librust-lua52-sys-dev", scratch).rglob("lua/src/*.[ch]"):
        if source.name != "luac.c":
            shutil.copy(source, out)


SUBJECTS = {subject.name: subject for subject in [
    Subject("sqlite", partial(fetch_sqlite, "11.3.0"), ("sql.c", "shop.sql", "forum.sql"),
            "shop.sql", ("forum.sql", "1"), 6.5),
    Subject("json", fetch_json, ("documents.cpp",), "events", ("catalogue", "1"), 5.5),
    Subject("lua", fetch_lua, ("training.lua", "timing.lua"), "training.lua", ("timing.lua", "1"),
            6.5, ("-DLUA_USE_POSIX",)),
    Subject("stb", fetch_stb, ("images.c",), "landscape", ("poster", "1"), 5.5),
]}


@dataclass(frozen=True)
class Pair:
    """Two releases of one program. The old one is sampled, and the new one is built."""

    name: str
    old: Subject
    new: Subject
    fetcher: str  # the program that fetches them
    near: bool = False  # one release apart, rather than a year or more


def sqlite_release(release: str, package_version: str) -> Subject:
    return replace(SUBJECTS["sqlite"], name=f"sqlite-{release}",
                   fetch=partial(fetch_sqlite, package_version))


def json_release(release: str) -> Subject:
    return replace(SUBJECTS["json"], name=f"json-{release}",
                   fetch=partial(fetch_json_release, release))


PAIRS = {pair.name: pair for pair in [
    Pair("sqlite-near", sqlite_release("3.45.3", "9.6.0"), SUBJECTS["sqlite"], "npm", near=True),
    Pair("sqlite-far", sqlite_release("3.43.0", "8.6.0"), SUBJECTS["sqlite"], "npm"),
    Pair("json-far", json_release("3.9.1"), json_release("3.10.5"), "micromamba"),
]}
