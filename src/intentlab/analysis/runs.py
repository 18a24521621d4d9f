"""The runs of a training study, grouped over their seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from intentlab.analysis.intervals import Bounds, Estimate, mean_interval
from intentlab.analysis.teaching import Teaching, judge_teaching
from intentlab.arrays import Array
from intentlab.envs.make import DEFAULT_TIME_LIMIT
from intentlab.envs.names import ICONS, TRACK_END, return_range
from intentlab.training.results import GoalEvaluation, Training
from intentlab.training.spec import Run

FLAG = "† not a measure of the prompt"


@dataclass(frozen=True)
class Solving:
    """How many seeds solved a task, and the median time that it took, where an unsolved seed counts as never."""

    seeds: int
    episodes: float
    steps: float


@dataclass(frozen=True, eq=False)
class Group:
    """One goal, algorithm and reward, on every seed in ascending order."""

    results: list[Training]
    folders: list[Path]
    goal: int = 0  # which of each result's outcomes

    @property
    def run(self) -> Run:
        return self.results[0].run

    @property
    def outcomes(self) -> list[GoalEvaluation]:
        return [result.outcomes[self.goal] for result in self.results]

    @property
    def trained_on(self) -> bool:
        return self.outcomes[0].trained_on

    @property
    def label(self) -> str:
        named = self.outcomes[0].prompt if self.run.reward == "inferred" else None
        return (named or f"({self.run.reward} reward)") + " [not trained on]" * (not self.trained_on)

    @property
    def unfaithful(self) -> int:
        """How many seeds are marked †, because their surrogate did not follow the prompt."""
        return sum(not result.measures_prompt for result in self.results)

    @property
    def flag(self) -> str:
        return f" ({FLAG} on {self.unfaithful} of {len(self.results)} seeds)" if self.unfaithful else ""

    def by_seed(self, measure: str = "true_return", origin: float | None = None) -> Array:
        """Each seed's mean of a field of `EpisodeSummary`, or of that field's distance from `origin`."""
        values = np.array([[getattr(episode, measure) for episode in outcome.rollouts] for outcome in self.outcomes])
        return (values if origin is None else np.abs(values - origin)).mean(axis=1)

    def bounds(self, measure: str = "true_return") -> Bounds | None:
        """The range of a return, an episode's length or a cart's place, where it is known."""
        if measure == "position":
            return (-TRACK_END, TRACK_END) if self.run.env in ICONS else None
        returns = return_range(self.run.env, self.run.horizon, self.run.truth)
        return {"true_return": returns, "length": returns or (0, self.run.horizon or DEFAULT_TIME_LIMIT)}.get(measure)

    def estimate(self, measure: str = "true_return", origin: float | None = None) -> Estimate:
        """The mean over training seeds. One seed gives no interval, however many episodes it was evaluated on."""
        return mean_interval(self.by_seed(measure, origin), self.bounds(measure) if origin is None else None)

    @property
    def inferred_return(self) -> Estimate:
        return mean_interval([outcome.inferred_return.mean for outcome in self.outcomes if outcome.inferred_return])

    @property
    def random_returns(self) -> Array:
        """A random policy's true return, from the starts on which each seed was evaluated."""
        return np.array([result.random_return for result in self.results])

    @property
    def median_correlation(self) -> float:
        """The median over seeds of the surrogate's correlation with exact CLIP, or NaN if there is none."""
        return float(pd.Series([one.fidelity.r for one in self.outcomes if one.fidelity], dtype=float).median())

    @property
    def solving(self) -> Solving:
        solved = [result.solved for result in self.results]
        times = [(one.episodes, one.steps) if one else (np.inf, np.inf) for one in solved]
        return Solving(sum(map(bool, solved)), *np.median(times, axis=0).tolist())

    def learning_curve(self, points: int) -> pd.DataFrame:
        """The mean, lowest and highest seed's true return in training, indexed by the end of each span of steps."""
        ends = np.linspace(0, self.run.steps, points + 1)[1:]
        curves = []
        for result in self.results:
            steps, returns, _ = np.reshape(result.curve, (-1, 3)).T
            curves.append(
                pd.Series(returns).groupby(np.searchsorted(ends, steps)).mean().reindex(range(points)).ffill()
            )
        seeds = pd.concat(curves, axis=1).set_axis(ends)
        summary = {"mean": seeds.mean(axis=1), "lowest": seeds.min(axis=1), "highest": seeds.max(axis=1)}
        return pd.DataFrame(summary)


class Runs:
    def __init__(self, runs: Sequence[tuple[Training, Path]]) -> None:
        alike: dict[Run, list[tuple[Training, Path]]] = {replace(result.run, seed=0): [] for result, _ in runs}
        for result, folder in sorted(runs, key=lambda one: one[0].run.seed):
            alike[replace(result.run, seed=0)].append((result, folder))
        self.groups = [
            Group([result for result, _ in seeds], [folder for _, folder in seeds], goal)
            for seeds in alike.values()
            for goal in range(len(seeds[0][0].outcomes))
        ]
        self.inferred = [group for group in self.groups if group.run.reward == "inferred"]

    def beside(self, group: Group, reward: str) -> Group | None:
        """The same algorithm and dynamics, on the constant or the true reward, or on unrelated sentences."""

        def setting(run: Run) -> Run | tuple:
            if reward == "unrelated":
                return run.with_reward("unrelated")
            return "CartPole" if run.env in ICONS else run.env, run.algo, run.truth, run.discount

        return next((g for g in self.groups if g.run.reward == reward and setting(g.run) == setting(group.run)), None)

    def control(self, group: Group) -> Group:
        found = self.beside(group, "constant")
        assert found is not None
        return found

    def teaching(self, group: Group) -> Teaching | None:
        """Whether the group's prompt taught anything, if the study also trained on unrelated sentences."""
        if group.goal or not (unrelated := self.beside(group, "unrelated")):
            return None
        return judge_teaching(group.by_seed(), group.random_returns, unrelated.by_seed(), group.unfaithful)

    def seeds_at_twice_the_control(self, group: Group) -> int:
        return int((group.by_seed() >= 2 * self.control(group).by_seed()).sum())
