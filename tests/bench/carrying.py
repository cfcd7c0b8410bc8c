"""How the time of export --source grows with the sampled files, and with the others."""

from pathlib import Path

from harness import Bench
from programs import Daemon, run_quietly
from releases import FLAGS, build_id
from report import duration
from variants import CLANG

FILES, GROWTH, UNSAMPLED = 200, 4, 10_000
FUNCTIONS, STATEMENTS = 10, 20


def source(file: int, edited: bool) -> str:
    """An edit puts a comment at the top of each function, which moves all its samples."""
    return "".join(
        f"void f{file}_{function}(volatile int *p) {{\n" + "    /* edited */\n" * edited
        + "".join(f"    p[{line}] = {file * FUNCTIONS + function};\n" for line in range(STATEMENTS))
        + "}\n" for function in range(FUNCTIONS))


def samples(files: int, first_offset: int) -> str:
    lines = "".join(f" {first_offset + line}: 100\n" for line in range(STATEMENTS))
    return "".join(f"f{file}_{function}:{100 * STATEMENTS}:100\n{lines}"
                   for file in range(files) for function in range(FUNCTIONS))


def write_tree(tree: Path, files: range, edited: bool) -> None:
    tree.mkdir(exist_ok=True)
    for file in files:
        (tree / f"{file}.h").write_text(source(file, edited))


def record(daemon: Daemon, tree: Path, files: int) -> None:
    """Builds a tree, pushes samples to a profile of the tree's name, and edits the tree."""
    write_tree(tree, range(files), edited=False)
    (tree / "main.c").write_text("".join(f'#include "{file}.h"\n' for file in range(files))
                                 + "int main(void) { return 0; }\n")
    program, profile = tree.with_suffix(".program"), tree.with_suffix(".prof")
    run_quietly(CLANG.c, *FLAGS, "main.c", "-o", program, cwd=tree)
    profile.write_text(samples(files, 1))
    daemon.run("push", tree.name, profile, "--build", build_id(program))
    daemon.run("push-binary", tree.name, program, "--source", tree)
    write_tree(tree, range(files), edited=True)


def carrying(bench: Bench) -> None:
    with bench.scratch() as folder, bench.daemon() as daemon:
        def carry(tree: Path, files: int) -> float:
            out = folder / "carried"
            seconds = min(daemon.run("export", tree.name, "--source", tree, "--format", "text",
                                     "--raw-counts", "-o", out) for _ in range(bench.runs))
            if sorted(out.read_text().splitlines()) != sorted(samples(files, 2).splitlines()):
                raise RuntimeError(f"the samples of {tree.name} did not move by one line")
            return seconds

        small, large = folder / "small", folder / "large"
        record(daemon, small, FILES)
        record(daemon, large, GROWTH * FILES)
        base, grown = carry(small, FILES), carry(large, GROWTH * FILES)
        write_tree(small, range(FILES, FILES + UNSAMPLED), edited=False)
        among_others = carry(small, FILES)
    report = bench.report
    report.row(f"{FILES} sampled files", duration(base), "")
    report.row(f"{GROWTH * FILES} sampled files", duration(grown),
               report.at_most(grown / base, 1.25 * GROWTH))
    report.row(f"{FILES} sampled files among {UNSAMPLED:,} others", duration(among_others),
               report.at_most(among_others / base, 1.25))
    report.table("export --source, with every sampled function edited", "Tree", "Time",
                 "Times as long")
