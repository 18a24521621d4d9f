"""Results of edits in the columns of the IIP paper's Table 6, and that paper's tables from them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from intentlab.arrays import Array
from intentlab.csv_input import read_sheet
from intentlab.editing.outcomes import EditOutcome
from intentlab.reporting.tables import Cell, Table

PUBLISHED = Path(__file__).parents[1] / "analysis" / "published"
MEASURES = ("base_wanted", "edited_wanted", "base_unwanted", "edited_unwanted")
HEADINGS = ("Wanted", "Unwanted", "Wanted, base", "Wanted, edited", "Unwanted, base", "Unwanted, edited")
TOP = 5


def _percent(base: float, edited: float) -> float | None:
    return 100 * (edited - base) / abs(base) if base else None


@dataclass(frozen=True)
class Row:
    wanted: str
    unwanted: str
    means: EditOutcome
    deviations: tuple[float, ...]

    @staticmethod
    def from_seeds(wanted: str, unwanted: str, returns: Array) -> "Row":
        """`returns` (seeds, 4). Rounded as the file will be, so that the file gives the same counts."""
        deviations = returns.std(axis=0, ddof=1) if len(returns) > 1 else np.full(4, np.nan)
        return Row(
            wanted,
            unwanted,
            EditOutcome(*(round(x, 2) for x in returns.mean(axis=0).tolist())),
            tuple(deviations.tolist()),
        )

    @property
    def wanted_percent(self) -> float | None:
        return _percent(self.means.base_wanted, self.means.edited_wanted)

    @property
    def unwanted_percent(self) -> float | None:
        return _percent(self.means.base_unwanted, self.means.edited_unwanted)

    @property
    def unwanted_change(self) -> float:
        return self.means.edited_unwanted - self.means.base_unwanted

    @property
    def cells(self) -> list[Cell]:
        both = zip(list(vars(self.means).values())[:4], self.deviations, strict=True)
        return [self.wanted, self.unwanted, *(f"{m:.2f}" + f" ({d:.2f})" * math.isfinite(d) for m, d in both)]


def read_results(path: Path) -> list[Row]:
    means, deviations = [f"{m}_mean" for m in MEASURES], [f"{m}_std" for m in MEASURES]
    sheet = read_sheet(path, ["wanted", "unwanted", *means])
    numbers = sheet.numbers(means, deviations)
    return [
        Row(wanted, unwanted, EditOutcome(*(numbers[c][at] for c in means)), tuple(numbers[c][at] for c in deviations))
        for at, (wanted, unwanted) in enumerate(zip(sheet.texts("wanted"), sheet.texts("unwanted"), strict=True))
    ]


def results_table(name: str, rows: Sequence[Row]) -> Table:
    columns = ["wanted", "unwanted", *(f"{measure}_{kind}" for measure in MEASURES for kind in ("mean", "std"))]
    numbers = [
        [x for both in zip(list(vars(r.means).values())[:4], r.deviations, strict=True) for x in both] for r in rows
    ]
    return Table(name, "", "", columns, [[r.wanted, r.unwanted, *own] for r, own in zip(rows, numbers, strict=True)])


def paper_tables(rows: Sequence[Row]) -> list[Table]:
    """Tables 1 to 4 and 6. A pair whose base is zero has no percentage."""
    caption = "Mean return, with the standard deviation over seeds in brackets."

    def top(number: int, title: str, heading: str, change: Callable[[Row], float | None], sign: int) -> Table:
        moved = sorted(
            (row for row in rows if sign * (change(row) or 0) > 0), key=lambda row: -sign * (change(row) or 0)
        )
        cells = [[*row.cells, change(row)] for row in moved[:TOP]]
        return Table(f"iip_table{number}", f"Table {number}: {title}", caption, [*HEADINGS, heading], cells)

    everything = [[*row.cells[:4], row.wanted_percent, *row.cells[4:], row.unwanted_percent] for row in rows]
    columns = [*HEADINGS[:4], "%Δ wanted", *HEADINGS[4:], "%Δ unwanted"]
    return [
        top(1, "strongest suppression, in per cent", "%Δ unwanted", lambda row: row.unwanted_percent, -1),
        top(2, "strongest amplification, in per cent", "%Δ unwanted", lambda row: row.unwanted_percent, 1),
        top(3, "strongest suppression, in return", "Δ unwanted", lambda row: row.unwanted_change, -1),
        top(4, "strongest amplification, in return", "Δ unwanted", lambda row: row.unwanted_change, 1),
        Table("iip_table6", "Table 6: every pair", caption, columns, everything),
    ]
