"""The search over sentences alone, as contrasts, and in weighted sums."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from intentlab.analysis.ranks import standardised
from intentlab.arrays import Array
from intentlab.finding.quality import qualities
from intentlab.settings.rewards import Objective, WeightedSum

MAX_OBJECTIVES, MIN_GAIN = 6, 0.005
WEIGHTS = np.array([0.2, 0.5, 1.0])  # of a further objective against the sum so far, both standardised
NEGATIVE_SHARE = 0.05


def rewards_of(total: WeightedSum, cosines: Mapping[str, Array]) -> Array:
    """Return the reward of each example, from each sentence's cosines with them."""
    terms = [one.weight * (cosines[one.text] - cosines.get(one.contrast or "", 0)) for one in total.objectives]
    return np.sum(terms, axis=0) + total.offset


def scale_and_offset(rewards: Array) -> tuple[float, float]:
    """Return the scale and offset that give the rewards a deviation of 1 and make 95% of them positive.

    An agent that is paid negative rewards would learn to end its episodes.
    """
    scale = 1 / max(float(rewards.std()), 1e-7)
    return scale, -scale * float(np.quantile(rewards, NEGATIVE_SHARE))


def _normalised(objectives: Sequence[Objective], cosines: Mapping[str, Array]) -> WeightedSum:
    scale, offset = scale_and_offset(rewards_of(WeightedSum(tuple(objectives)), cosines))
    rounded = [replace(one, weight=float(f"{scale * one.weight:.4g}")) for one in objectives]
    return WeightedSum(tuple(rounded), round(offset, 3))


def search_sentences(
    wanted: Sequence[str], unwanted: Sequence[str], cosines: Mapping[str, Array], truths: Array
) -> list[WeightedSum]:
    """Return the best single objective, and then the sum after each further one that helps. The last is the best.

    An objective is a wanted sentence, alone or against an unwanted one. With no unwanted ones, any other may be that.
    """
    pairs = [(text, other) for text, other in product(wanted, [None, *(unwanted or wanted)]) if text != other]
    raw = np.array([cosines[text] - cosines.get(other or "", 0) for text, other in pairs])
    objectives, deviations = standardised(raw), np.maximum(raw.std(axis=1), 1e-7)
    weights, best, found = np.zeros(len(pairs)), -np.inf, list[WeightedSum]()
    while len(found) < MAX_OBJECTIVES:
        so_far = weights @ objectives
        steps = WEIGHTS * so_far.std() if found else np.ones(1)
        scores = qualities((so_far + steps[:, None, None] * objectives).reshape(-1, len(truths)), truths)[0]
        if scores.max() < best + MIN_GAIN:
            break
        step, chosen = divmod(int(scores.argmax()), len(pairs))
        weights[chosen], best = weights[chosen] + steps[step], scores.max()
        used = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        found.append(
            _normalised([Objective(pairs[at][0], pairs[at][1], weights[at] / deviations[at]) for at in used], cosines)
        )
    return found
