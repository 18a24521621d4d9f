"""The returns of edited pairs, and what the searches and the observer recorded of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from intentlab.analysis.results import MEASURES, RETURN_COLUMNS, Bisected, Evaluated, Guarded, Pair
from intentlab.csv_input import read_sheet
from intentlab.editing.explain import Explanation, explain
from intentlab.editing.outcomes import Criteria, EditOutcome, count
from intentlab.settings.editing import METHODS


def _percent(base: float, edited: float) -> float | None:
    return 100 * (edited - base) / abs(base) if base else None


@dataclass(frozen=True)
class PairSummary:
    """A row of the IIP paper's Table 6: the mean and the standard deviation over seeds of each of `MEASURES`."""

    wanted: str
    unwanted: str
    outcome: EditOutcome
    deviations: list[float]

    @property
    def pair(self) -> Pair:
        return self.wanted, self.unwanted

    @property
    def means(self) -> list[float]:
        return [getattr(self.outcome, measure) for measure in MEASURES]

    @property
    def wanted_percent(self) -> float | None:
        return _percent(self.outcome.base_wanted, self.outcome.edited_wanted)

    @property
    def unwanted_percent(self) -> float | None:
        return _percent(self.outcome.base_unwanted, self.outcome.edited_unwanted)

    @property
    def unwanted_change(self) -> float:
        return self.outcome.edited_unwanted - self.outcome.base_unwanted


def _summary(pair: Pair, means: Sequence[float], deviations: Sequence[float], criteria: Criteria) -> PairSummary:
    return PairSummary(*pair, EditOutcome(**dict(zip(MEASURES, means, strict=True)), criteria=criteria), [*deviations])


def read_returns(paths: Sequence[Path]) -> pd.DataFrame:
    """Join CSV files of `RETURN_COLUMNS`. The returns are empty where an episode diverged."""
    kinds = {"wanted": str, "unwanted": str} | dict.fromkeys(MEASURES, float)
    tables = (pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""]) for path in paths)
    return pd.concat(tables, ignore_index=True)[RETURN_COLUMNS]


def summarise(returns: pd.DataFrame, method: str, criteria: Criteria) -> list[PairSummary]:
    """Summarise each pair over the seeds on which neither episode diverged.

    Means are rounded as they will be in a file, so that the file gives the same counts.
    """
    by_pair = returns[returns["method"] == method].dropna().groupby(["wanted", "unwanted"], sort=False)[MEASURES]
    means, deviations = by_pair.mean(), by_pair.std()
    return [
        _summary(pair, [round(mean, 2) for mean in own], spread, criteria)
        for pair, own, spread in zip(
            means.index, means.to_numpy().tolist(), deviations.to_numpy().tolist(), strict=True
        )
    ]


def read_summaries(path: Path, criteria: Criteria) -> list[PairSummary]:
    """Read a user's table in the columns of the IIP paper's Table 6. The deviations may be left out."""
    means, deviations = [f"{m}_mean" for m in MEASURES], [f"{m}_std" for m in MEASURES]
    sheet = read_sheet(path, ["wanted", "unwanted", *means])
    numbers = sheet.numbers(means, deviations)
    return [
        _summary(pair, [numbers[c][at] for c in means], [numbers[c][at] for c in deviations], criteria)
        for at, pair in enumerate(zip(sheet.texts("wanted"), sheet.texts("unwanted"), strict=True))
    ]


@dataclass(frozen=True)
class EditResults:
    """All that a study's searches and evaluations of its pairs left."""

    returns: pd.DataFrame  # of `RETURN_COLUMNS`
    published: Sequence[Bisected]  # for each pair and seed
    held_out: Sequence[Bisected]
    guarded: Sequence[Guarded]  # empty if the study leaves that method out
    evaluated: Sequence[Evaluated]
    strong: int = 0  # how many of the first pairs of `held_out` are strong ones

    @property
    def methods(self) -> list[str]:
        return [method for method in METHODS if (self.returns["method"] == method).any()]

    @property
    def ablations(self) -> list[str]:
        return [method for method in self.returns["method"].unique() if method not in METHODS]

    @cached_property
    def _lengths(self) -> dict[Pair, float]:
        """The mean length of each pair's unedited episodes."""
        bases = ((one.wanted, one.unwanted, one.accounts["bisection"][0]) for one in self.evaluated)
        lengths = pd.DataFrame([(*pair, base.steps) for *pair, base in bases if base and base.steps], columns=range(3))
        return lengths.groupby([0, 1])[2].mean().to_dict()

    def summaries(self, method: str, criteria: Criteria) -> list[PairSummary]:
        """Each pair's summary. What is live in it scales with the length of its own episodes."""
        return [
            replace(row, outcome=replace(row.outcome, criteria=replace(criteria, length=self._lengths.get(row.pair))))
            for row in summarise(self.returns, method, criteria)
        ]

    def rollouts(self, method: str) -> pd.Series:
        """How many episodes the method's searches of each pair took, indexed by pair."""
        if method in ("published", "bisection"):
            bisected = self.published if method == "published" else self.held_out
            spent = [(one.wanted, one.unwanted, one.trace.rollouts) for one in bisected]
        else:
            spent = [
                (one.wanted, one.unwanted, (one.finding if method == "guarded" else one.ablation[method]).rollouts)
                for one in self.guarded
            ]
        return pd.DataFrame(spent).groupby([0, 1])[2].sum()

    def counts(self, method: str, criteria: Criteria) -> dict[str, int]:
        """The method's outcomes, the rollouts of its searches, and its evaluations that diverged."""
        diverged = self.returns[self.returns["method"] == method].isna().any(axis=1)
        effort = {"rollouts": int(self.rollouts(method).sum()), "diverged": int(diverged.sum())}
        outcomes = [row.outcome for row in self.summaries(method, criteria)]
        return count(outcomes) | {"nearly_gone": sum(outcome.nearly_gone for outcome in outcomes)} | effort

    def explanation(self, pair: Pair, method: str) -> Explanation:
        seeds = [one for one in self.evaluated if (one.wanted, one.unwanted) == pair]
        base, edited = zip(*(one.accounts[method] for one in seeds), strict=True)
        return explain(pair, base, edited, seeds[0].spreads)

    def final_beliefs(self, method: str, criteria: Criteria) -> pd.DataFrame:
        """For each live pair, the observer's probabilities after a whole episode, in the columns `MEASURES`."""
        live = [row.pair for row in self.summaries(method, criteria) if row.outcome.live]
        beliefs = filter(None, (self.explanation(pair, method).beliefs for pair in live))
        finals = [[curve[-1] for goal in goals for curve in (goal.base, goal.edited)] for goals in beliefs]
        return pd.DataFrame(finals, columns=MEASURES, dtype=float)


def count_competent(rows: Sequence[PairSummary]) -> dict[str, int]:
    """Count only the pairs in which the agent can do the wanted task."""
    return count([row.outcome for row in rows if row.outcome.base_wanted >= row.outcome.criteria.competent])
