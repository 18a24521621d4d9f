"""Whether a prompt taught a policy anything that its controls did not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

LEVEL, MIN_SEEDS = 0.05, 3  # three seeds that all beat three others are the fewest that reach that level


@dataclass(frozen=True)
class Teaching:
    taught: Literal["yes", "no", "inconclusive"]
    reason: str

    def __str__(self) -> str:
        return f"Did the prompt teach anything? {self.taught.capitalize()}: {self.reason}."


def p_value(ours: ArrayLike, theirs: ArrayLike) -> float:
    """The chance of so large a lead in the mean, if the two sets of returns were dealt out at random."""

    def lead(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
        return a.mean(axis) - b.mean(axis)

    return float(stats.permutation_test((ours, theirs), lead, alternative="greater", rng=0).pvalue)


def judge_teaching(returns: ArrayLike, random: ArrayLike, unrelated: ArrayLike, unfaithful: int = 0) -> Teaching:
    """Compare each seed's true return with those of a random policy, and of training on unrelated sentences.

    `unfaithful` counts the seeds whose surrogate did not follow the prompt. Their failure says nothing against it.
    """
    ours, controls = np.asarray(returns, float), {"a random policy": random, "unrelated sentences": unrelated}
    if len(ours) < MIN_SEEDS:
        return Teaching("inconclusive", f"it takes at least {MIN_SEEDS} seeds to tell")
    unbeaten = [name for name, theirs in controls.items() if p_value(ours, theirs) > LEVEL + 1e-9]
    if not unbeaten:
        return Teaching("yes", f"over {len(ours)} seeds it beat {' and '.join(controls)}")
    if unfaithful:
        return Teaching("inconclusive", f"it did not beat {unbeaten[0]}, but its surrogate was poor on some seed")
    if ahead := [name for name in unbeaten if ours.max() <= np.asarray(controls[name]).mean()]:
        return Teaching("no", f"none of its {len(ours)} seeds did better than the mean of {ahead[0]}")
    return Teaching("inconclusive", f"its difference from {' and '.join(unbeaten)} could be chance; try more seeds")
