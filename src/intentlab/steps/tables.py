"""Gather the returns of all pairs."""

from pathlib import Path

from intentlab.analysis.edits import read_returns
from intentlab.reporting.edit_tables import write_edit_tables


def tables(published: list[Path], evaluated: list[Path], returns: Path) -> None:
    gathered = read_returns([*published, *evaluated])
    gathered.to_csv(returns, index=False)
    write_edit_tables(gathered, returns.parent)
