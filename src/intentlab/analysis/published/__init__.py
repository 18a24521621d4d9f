"""The two papers' own results."""

from collections.abc import Collection
from pathlib import Path

from intentlab.analysis.edits import Pair, PairSummary, read_summaries
from intentlab.auditing.monotonicity import Monotonicity
from intentlab.csv_input import read_sheet
from intentlab.editing.outcomes import Criteria

IIP_TABLE_6 = Path(__file__).parent / "iip_table6.csv"
INFERL_TABLE_1 = Path(__file__).parent / "inferl_table1.csv"
# By environment and algorithm: the episodes and the steps that it took to solve.
INFERL_TABLE_2 = {
    ("CartPole-FireWater", "ppo"): (300, 14_000),
    ("CartPole-FireWater", "dqn"): (2800, 42_000),
    ("CartPole-MultiCue", "ppo"): (360, 25_000),
    ("CartPole-MultiCue", "dqn"): (3100, 60_000),
}
METRICS = ("pairwise_agreement", "kendall_tau", "spearman_rho")


def edits(tasks: Collection[str]) -> dict[Pair, PairSummary]:
    """The IIP paper's edits, for an agent whose standard `tasks` include all of the paper's, or else none."""
    rows = read_summaries(IIP_TABLE_6, Criteria())
    return {row.pair: row for row in rows} if all(row.wanted in tasks for row in rows) else {}


def monotonicities() -> dict[tuple[str, str], Monotonicity]:
    """The InfeRL paper's Table 1, by environment and prompt."""
    sheet = read_sheet(INFERL_TABLE_1, ["env", "prompt", *METRICS])
    keys = zip(sheet.texts("env"), sheet.texts("prompt"), strict=True)
    return dict(zip(keys, map(Monotonicity, *sheet.numbers(METRICS).values()), strict=True))
