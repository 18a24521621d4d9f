"""The runs of a training study, grouped over their seeds."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.arrays import Array
from intentlab.envs.names import ICONS
from intentlab.reporting.tables import with_interval

FLAG = "† not a measure of the prompt"


@dataclass(frozen=True)
class Group:
    """One goal, algorithm and reward on every seed."""

    results: list[dict[str, Any]]
    folders: list[Path]
    goal: int  # which of each result's outcomes

    @property
    def run(self) -> dict[str, Any]:
        return self.results[0]["run"]

    @property
    def outcomes(self) -> list[dict[str, Any]]:
        return [result["outcomes"][self.goal] for result in self.results]

    @property
    def label(self) -> str:
        first = self.outcomes[0]
        return (first["prompt"] or f"({self.run['reward']} reward)") + " [not trained on]" * (not first["trained_on"])

    @property
    def window(self) -> str:
        size, form = self.run["window"].values()
        return f"k = {size}" + ", future" * (form == "future") + ", augmented" * self.run["augmented"]

    @property
    def unfaithful(self) -> int:
        return sum(not result["measures_prompt"] for result in self.results)

    @property
    def flag(self) -> str:
        return f" ({FLAG} on {self.unfaithful} of {len(self.results)} seeds)" if self.unfaithful else ""

    def values(self, measure: str) -> Array:
        """(seeds, rollouts)."""
        return np.array(
            [[rollout[measure] for rollout in outcome["rollouts"]] for outcome in self.outcomes], dtype=float
        )

    def estimate(self, measure: str = "true_return", size_of: float | None = None) -> Estimate:
        """Over seeds, or over rollouts if there is one seed. With `size_of`, of the distance from that value."""
        values = self.values(measure) if size_of is None else np.abs(self.values(measure) - size_of)
        return mean_interval(values.mean(axis=1) if len(values) > 1 else values[0])

    def shown(self, measure: str = "true_return", digits: int = 0, size_of: float | None = None) -> str:
        return with_interval(**vars(self.estimate(measure, size_of)), digits=digits)

    def solving(self) -> tuple[int, float, float]:
        """How many seeds solved it, and the median episodes and steps, where an unsolved seed counts as never."""
        solved = [result["solved"] or {"episodes": np.inf, "steps": np.inf} for result in self.results]
        episodes, steps = (float(np.median([one[key] for one in solved])) for key in ("episodes", "steps"))
        return sum(bool(result["solved"]) for result in self.results), episodes, steps


class Runs:
    def __init__(self, results: Sequence[dict[str, Any]], folders: Sequence[Path]) -> None:
        alike: dict[str, list[int]] = defaultdict(list)
        for at, result in enumerate(results):
            alike[json.dumps(result["run"] | {"seed": None})].append(at)
        self.groups = [
            Group([results[at] for at in rows], [folders[at] for at in rows], goal)
            for rows in alike.values()
            for goal in range(len(results[rows[0]]["outcomes"]))
        ]
        self.inferred = [group for group in self.groups if group.run["reward"] == "inferred"]

    def beside(self, group: Group, reward: str) -> Group | None:
        """The same algorithm and dynamics, on the constant or the true reward."""
        wanted = ("CartPole" if group.run["env"] in ICONS else group.run["env"], group.run["algo"], reward)
        return next((g for g in self.groups if (g.run["env"], g.run["algo"], g.run["reward"]) == wanted), None)

    def control(self, group: Group) -> Group:
        found = self.beside(group, "constant")
        assert found is not None
        return found
