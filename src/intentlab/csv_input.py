"""Users' tables, as editors and spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from intentlab.errors import InputError

MAX_BYTES = 50_000_000
NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
BOTH_MARKS = re.compile(r"[+-]?[0-9]{1,3}([.,])[0-9]{3}(\1[0-9]{3})*(?!\1)[.,][0-9]+")
INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u200b\ufeff]")  # a terminal's colours, padding, zero-width marks
PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，－−\u202f\u2009", "0123456789.,--  ")
SUMMARIES = ("total", "totals", "sum", "mean", "average")


def _cleaned(cell: str) -> str:
    return INVISIBLE.sub("", cell).replace("\xa0", " ").strip()


def _ungrouped(texts: list[str]) -> list[str]:
    """Numbers without thousands separators. A point or comma is one only if some number shows it, as 1,234.5 does."""
    marks = " '’" + "".join({match[1] for text in texts if (match := BOTH_MARKS.fullmatch(text))})
    grouped = re.compile(rf"[+-]?[1-9][0-9]{{0,2}}([{marks}])[0-9]{{3}}(\1[0-9]{{3}})*((?!\1)[.,][0-9]+)?")
    return [text.replace(match[1], "") if (match := grouped.fullmatch(text)) else text for text in texts]


def _name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    lines: list[int]
    columns: dict[str, list[str]]

    def fault(self, row: int, column: str, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.lines[row]}: {column} {self.columns[column][row]!r} {problem}")

    def texts(self, column: str) -> list[str]:
        if "" in self.columns[column]:
            raise self.fault(self.columns[column].index(""), column, "is empty")
        return self.columns[column]

    def _check_marks(self, cells: list[tuple[int, str, str]]) -> None:
        """One decimal mark throughout, and no 1,234 that could as well be a thousand."""
        marked = {mark: [cell for cell in cells if mark in cell[2]] for mark in ".,"}
        if marked["."] and marked[","]:
            raise self.fault(*min(marked.values(), key=len)[0][:2], "has another decimal mark than the rest")
        doubtful = {",": marked[","], ";": marked["."]}.get(self.delimiter, marked[","])
        if doubtful and all(GROUPED.fullmatch(text) for _, _, text in doubtful):
            raise self.fault(
                *doubtful[0][:2],
                "could be a decimal or thousands; save it with commas between "
                "columns, decimal points and no thousands separators",
            )

    def numbers(self, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, list[float]]:
        """Optional columns may be absent or have empty cells, which read as NaN."""
        values = {column: [math.nan] * len(self.lines) for column in (*required, *optional)}
        cells = [
            (row, column, text.translate(PLAIN_SIGNS))
            for column in values
            for row, text in enumerate(self.texts(column) if column in required else self.columns.get(column, []))
            if text and (column in required or text.lower() not in ("nan", "na", "n/a"))
        ]
        plain = _ungrouped([text for _, _, text in cells])
        cells = [(row, column, text) for (row, column, _), text in zip(cells, plain, strict=True)]
        for row, column, text in cells:
            if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
                raise self.fault(row, column, "is not a plain number")
            values[column][row] = number
        self._check_marks(cells)
        return values


def _sheet(path: Path, delimiter: str, header: list[str], rows: list[tuple[int, list[str]]]) -> Sheet:
    named = [name for name in header if name]
    if repeated := [name for name in named if named.count(name) > 1]:
        raise InputError(f"{path} has two columns called {repeated[0]!r}")
    rows = [(line, row) for line, row in rows if any(row) and list(map(_name, row)) != header]
    rows = [(line, row) for line, row in rows if "".join(row) != "```"]
    if not rows:
        raise InputError(f"{path} has a header and no rows")
    if (label := next(filter(None, rows[-1][1]))).lower().rstrip(":") in SUMMARIES:
        raise InputError(f"{path}, line {rows[-1][0]}: {label!r} looks like a row that sums up the others; delete it")
    for line, row in rows:
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {line}: {len(row)} cells under {len(header)} column names")
    columns = {name: [row[i] if i < len(row) else "" for _, row in rows] for i, name in enumerate(header) if name}
    return Sheet(path, delimiter, [line for line, _ in rows], columns)


def read_text(path: Path, max_bytes: int) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is over the limit of {max_bytes // 1_000_000} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it with that encoding") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def read_sheet(path: Path, required: Sequence[str]) -> Sheet:
    """The header is the first row that names every required column. Rows above it are titles."""
    text, missing = read_text(path, MAX_BYTES), list(required)
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, list(map(_cleaned, row))) for row in reader]
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from error
        for at, (_, row) in enumerate(rows[:100]):
            header = list(map(_name, row))
            missing = min(missing, [name for name in required if name not in header], key=len)
            if not missing:
                return _sheet(path, delimiter, header, rows[at + 1 :])
    raise InputError(f"{path} has no column called {missing[0]!r}; it needs {', '.join(required)}")
