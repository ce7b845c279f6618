"""A table as Markdown, CSV or LaTeX. Text stays text in each, whoever wrote it."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

Format = Literal["markdown", "csv", "latex"]
SUFFIXES: dict[str, Format] = {".md": "markdown", ".csv": "csv", ".tex": "latex"}


class Number(str):
    """A number as it is to be printed. Unlike text, it may begin with a minus sign."""


_WIDE = 8  # Columns. More overrun a page at the usual size.
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "%&#_${}"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # After a row's end, they would be its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
)


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    """CSV has no place for them."""

    def written_as(self, form: Format) -> str:
        return {"markdown": self.markdown, "csv": self.csv, "latex": self.latex}[form]()

    def markdown(self) -> str:
        lines = [[_markdown(cell) for cell in line] for line in (self.header, *self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = (f"| {' | '.join(map(str.ljust, line, widths))} |\n" for line in lines)
        return "".join([*body, *(f"\n{_markdown(note)}\n" for note in self.notes)])

    def csv(self) -> str:
        text = io.StringIO()
        lines = (map(_spreadsheet, line) for line in (self.header, *self.rows))
        csv.writer(text, lineterminator="\n").writerows(lines)
        return text.getvalue()

    def latex(self) -> str:
        header, *rows = (
            " & ".join(map(_latex, line)) + r" \\" for line in (self.header, *self.rows)
        )
        caption = [f"\\caption{{{_latex(' '.join(self.notes))}}}"] if self.notes else []
        opening = [r"\begin{table}", *caption, r"\centering"]
        if len(self.header) > _WIDE:
            opening.append(r"\scriptsize\setlength{\tabcolsep}{2pt}")
        opening.append(f"\\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}")
        closing = [r"\hline", r"\end{tabular}", r"\end{table}", ""]
        return "\n".join([*opening, r"\hline", header, r"\hline", *rows, *closing])


def _one_line(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text).strip()


def _markdown(text: str) -> str:
    # Within a word an underscore is no markup.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def _spreadsheet(cell: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = _one_line(cell)
    return f"'{text}" if text.startswith(tuple("=+-@")) and not isinstance(cell, Number) else text
