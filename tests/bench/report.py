"""The benchmark's tables, and its tally of targets."""

from dataclasses import dataclass, field


@dataclass
class Report:
    met: int = 0
    missed: int = 0
    rows: list[list[str]] = field(default_factory=list)

    def at_least(self, value: float, target: float) -> str:
        return self._judge(value, value >= target, f"≥ {target:g}")

    def at_most(self, value: float, target: float) -> str:
        return self._judge(value, value <= target, f"≤ {target:g}")

    def _judge(self, value: float, good: bool, target: str) -> str:
        self.met += good
        self.missed += not good
        return f"{value:.{2 if value < 10 else 1}f} ({target}{'' if good else ', MISSED'})"

    def row(self, *cells: str) -> None:
        self.rows.append(list(cells))

    def table(self, title: str, *headings: str) -> None:
        """Print the rows so far as Markdown, and start anew."""
        rows = [list(headings)] + self.rows
        widths = [max(len(row[i]) for row in rows) for i in range(len(headings))]
        rows.insert(1, ["-" * width for width in widths])
        print(f"\n## {title}\n")
        for row in rows:
            print("| " + " | ".join(c.ljust(w) for c, w in zip(row, widths)) + " |", flush=True)
        self.rows = []


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.2 else f"{seconds:.2f} s"


def size(count: float) -> str:
    return f"{count / (1 << 20):.0f} MiB"
