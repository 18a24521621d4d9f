"""Gather the returns of all pairs."""

from pathlib import Path

from intentlab import files
from intentlab.agents.episodes import all_diverged
from intentlab.analysis.edits import read_returns
from intentlab.analysis.results import AgentInfo
from intentlab.reporting.edit_tables import write_edit_tables


def tables(agent: Path, published: list[Path], evaluated: list[Path], returns: Path) -> None:
    gathered = read_returns([*published, *evaluated])
    if gathered["base_wanted"].isna().all():
        raise all_diverged(files.read_as(agent, AgentInfo).body, "of every pair")
    gathered.to_csv(returns, index=False)
    write_edit_tables(gathered, returns.parent)
