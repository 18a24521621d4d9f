"""Edits as the IIP paper's tables."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from intentlab import files
from intentlab.analysis.edits import MEASURES, METHODS, PairSummary, summarise
from intentlab.editing.outcomes import Criteria
from intentlab.reporting.tables import Cell, Table, as_csv, write_table

HEADINGS = ("Wanted", "Unwanted", "Wanted, base", "Wanted, edited", "Unwanted, base", "Unwanted, edited")
SUMMARY_COLUMNS = ["wanted", "unwanted", *(f"{measure}_{kind}" for measure in MEASURES for kind in ("mean", "std"))]
METHOD_TITLES = {"published": "bisection, as published", "bisection": "bisection, other seeds", "guarded": "guarded"}
TOP = 5


def summary_cells(row: PairSummary) -> list[Cell]:
    """The row in `SUMMARY_COLUMNS`."""
    return [*row.pair, *(number for both in zip(row.means, row.deviations, strict=True) for number in both)]


def shown_returns(row: PairSummary) -> list[Cell]:
    """Each of the four means, with its standard deviation in brackets."""
    return [f"{m:.2f}" + f" ({d:.2f})" * math.isfinite(d) for m, d in zip(row.means, row.deviations, strict=True)]


def paper_tables(rows: Sequence[PairSummary], seeds: str = "seeds") -> list[Table]:
    """Make the paper's Tables 1 to 4 and 6, whose captions name the `seeds`. A base of zero has no percentage."""
    caption = f"Mean return, with the standard deviation over {seeds} in brackets. Δ is the change under the edit."

    def top(number: int, title: str, heading: str, change: Callable[[PairSummary], float | None], sign: int) -> Table:
        moved = sorted(
            (row for row in rows if sign * (change(row) or 0) > 0), key=lambda row: -sign * (change(row) or 0)
        )
        cells = [[*row.pair, *shown_returns(row), change(row)] for row in moved[:TOP]]
        return Table(f"iip_table{number}", f"Table {number}: {title}", caption, [*HEADINGS, heading], cells)

    everything = [
        [*row.pair, *shown[:2], row.wanted_percent, *shown[2:], row.unwanted_percent]
        for row, shown in zip(rows, map(shown_returns, rows), strict=True)
    ]
    columns = [*HEADINGS[:4], "%Δ wanted", *HEADINGS[4:], "%Δ unwanted"]
    return [
        top(1, "strongest suppression, in per cent", "%Δ unwanted", lambda row: row.unwanted_percent, -1),
        top(2, "strongest amplification, in per cent", "%Δ unwanted", lambda row: row.unwanted_percent, 1),
        top(3, "strongest suppression, in return", "Δ unwanted", lambda row: row.unwanted_change, -1),
        top(4, "strongest amplification, in return", "Δ unwanted", lambda row: row.unwanted_change, 1),
        Table("iip_table6", "Table 6: every pair", caption, columns, everything),
    ]


def write_summaries(method: str, rows: Sequence[PairSummary], out: Path) -> None:
    summaries = Table("", "", "", SUMMARY_COLUMNS, [summary_cells(row) for row in rows])
    files.write_text(out / f"edits_{method}.csv", as_csv(summaries))


def write_edit_tables(returns: pd.DataFrame, out: Path) -> None:
    """Write `edits_METHOD.csv` for each method, and the paper's tables of the published protocol under `tables`.

    A method that did not run gets a bare header.
    """
    rows = {method: summarise(returns, method, Criteria()) for method in METHODS}
    for method, own in rows.items():
        write_summaries(method, own, out)
    for table in paper_tables(rows["published"]):
        write_table(table, out / "tables")
