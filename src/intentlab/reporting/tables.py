"""A table as CSV, Markdown and LaTeX. Text stays text in each."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from intentlab import files

Cell = str | int | float | None

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "τ": r"$\tau$",
    "ρ": r"$\rho$",
    "λ": r"$\lambda$",
    "Δ": r"$\Delta$",
    "†": r"\dag{}",
    "→": r"$\to$",
}


@dataclass(frozen=True)
class Table:
    """`columns` are the names that its CSV has. People are shown `headings` in place of those that it lists."""

    name: str  # of its files
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    digits: int = 2
    links: Sequence[str | None] = field(default=())  # the page that each row opens
    headings: Mapping[str, str] = field(default_factory=dict)
    statuses: Sequence[str] = ()  # the columns that hold a status, which the report colours and can filter by
    groups: Sequence[str] = ()  # other columns of few values, which it can also filter by

    @property
    def header(self) -> list[str]:
        return [self.headings.get(column, column) for column in self.columns]

    def text(self, cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{cell:z.{self.digits}f}" if math.isfinite(cell) else ""
        return "" if cell is None else printable(str(cell))

    @property
    def cells(self) -> list[list[str]]:
        return [[self.text(cell) for cell in row] for row in self.rows]


def from_records(
    name: str,
    title: str,
    caption: str,
    records: Sequence[Mapping[str, Cell]],
    digits: int = 2,
    links: Sequence[str | None] = (),
    headings: Mapping[str, str] | None = None,
    statuses: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> Table:
    """Make a table with a column for each key of the records, in the order in which they first appear."""
    columns = list(dict.fromkeys(key for record in records for key in record))
    rows = [[record.get(column) for column in columns] for record in records]
    return Table(name, title, caption, columns, rows, digits, links, headings or {}, statuses, groups)


def printable(text: str) -> str:
    """Put text on one line, with nothing in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]", " ", text)


def as_csv(table: Table) -> str:
    """A spreadsheet would run text that opens like a formula, so that gets an apostrophe."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in (table.columns, *table.rows):
        risky = (
            isinstance(cell, str) and re.match(r"\s*([=+@]|-(?![0-9.]+( \[[-0-9., ]+\])?$))", cell) for cell in row
        )
        writer.writerow(["'" * bool(formula) + table.text(cell) for cell, formula in zip(row, risky, strict=True)])
    return out.getvalue()


def as_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(re.sub(r"([\\`*_\[\]<>|&~$!#])", r"\\\1", cell) for cell in cells) + " |\n"

    return line(table.header) + "|" + "---|" * len(table.columns) + "\n" + "".join(map(line, table.cells))


def as_latex(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = ("".join(LATEX.get(char, char) for char in cell) for cell in cells)
        return " & ".join(re.sub(r"-(?=-)", "-{}", cell) for cell in escaped) + " \\\\\n"

    head = f"\\begin{{tabular}}{{{'l' * len(table.columns)}}}\n\\hline\n{line(table.header)}\\hline\n"
    return head + "".join(map(line, table.cells)) + "\\hline\n\\end{tabular}\n"


def as_plain(table: Table) -> str:
    rows = [table.header, *table.cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def write_table(table: Table, folder: Path) -> None:
    for suffix, render in ((".csv", as_csv), (".md", as_markdown), (".tex", as_latex)):
        files.write_text(folder / (table.name + suffix), render(table))
