"""A table of results, as Markdown, CSV or LaTeX. Cells hold only the project's own text."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev

from whichone.evaluation.metrics import Metrics
from whichone.evaluation.tables import Number, Table
from whichone.files import atomic


@dataclass(frozen=True)
class ResultTable:
    name: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"## {self.title}\n\n{self.note}\n\n{body}\n"

    def save(self, folder: Path) -> None:
        rows = [[Number(cell) for cell in row] for row in self.rows]
        table = Table(self.header, rows, [f"{self.title}.", self.note])
        # With a byte-order mark, spreadsheets read the CSV's signs as UTF-8.
        write_text(folder / f"{self.name}.csv", "\ufeff" + table.csv())
        write_text(folder / f"{self.name}.tex", table.latex())


def write_text(path: Path, text: str) -> None:
    with atomic(path, overwrite=True) as draft:
        draft.write_text(text, "utf-8")


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The mean over seeds, and their standard deviation if there are several."""
    text = f"{mean(values):.{digits}f}"
    return f"{text} (sd {stdev(values):.{digits}f})" if len(values) > 1 else text


def success(runs: Sequence[Metrics]) -> str:
    """With half the width of one run's 95% interval, and the spread over seeds."""
    reach = mean(run.interval[1] - run.interval[0] for run in runs) / 2
    rate, *rest = spread([run.success for run in runs]).split(" ", 1)
    return " ".join([rate, f"±{reach:.1f}", *rest])
