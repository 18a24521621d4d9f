"""The pairs, and their returns on each seed, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from intentlab.analysis.results import RETURN_COLUMNS, Pair


def _write(path: Path, rows: Iterable[Sequence]) -> None:
    """A goal's name never starts as a formula does, so it needs no guard against spreadsheets."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def write_pairs(path: Path, pairs: Sequence[Pair]) -> None:
    _write(path, [("pair", "wanted", "unwanted"), *((number, *pair) for number, pair in enumerate(pairs, 1))])


def read_pairs(path: Path, batch: str) -> list[Pair]:
    """The pairs whose numbers lie in `batch`, such as `1-32`."""
    first, last = map(int, batch.split("-"))
    with path.open(encoding="utf-8", newline="") as file:
        return [(row["wanted"], row["unwanted"]) for row in csv.DictReader(file)][first - 1 : last]


def write_returns(path: Path, edits: Iterable[tuple[Pair, str, ArrayLike | None]], seed: int) -> None:
    """Each edit has its pair, its method, and both goals' returns before it and then after it, unless it diverged."""
    rows = (
        [*pair, method, seed, *([""] * 4 if both is None else np.transpose(both).flat)] for pair, method, both in edits
    )
    _write(path, [RETURN_COLUMNS, *rows])
