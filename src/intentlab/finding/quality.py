"""How good a reward is: by how it ranks examples, and by where it peaks, since training goes to the peak."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from intentlab.analysis.ranks import rank_correlations
from intentlab.arrays import Array

PEAK_SHARE, MIN_PEAK = 0.025, 3
BEST_SHARE, MIN_BEST = 0.25, 20


@dataclass(frozen=True)
class Quality:
    score: float  # the mean of the other two
    ranking: float  # Spearman's correlation with the truth: the mean of that over all examples and over the best
    peak: float  # the mean truth of the examples that it likes best, from 0 for any examples to 1 for the truly best


def qualities(rewards: Array, truths: Array) -> Array:
    """Return the three fields of `Quality` (3, candidates), for each row of `rewards` (candidates, examples)."""
    ranks, top = rankdata(rewards, axis=1), max(round(PEAK_SHARE * len(truths)), MIN_PEAK)
    ranking = rank_correlations(ranks, truths)
    # A policy that has learnt anything sees only good states, so their order among themselves decides where it ends.
    best = (truths >= np.quantile(truths, 1 - BEST_SHARE)) & (truths > truths.min())
    if len(np.unique(truths[best])) >= MIN_BEST:
        ranking = (ranking + rank_correlations(rankdata(rewards[:, best], axis=1), truths[best])) / 2
    liked = ranks >= np.partition(ranks, -top, axis=1)[:, [-top]]  # with all that tie
    centred = truths - truths.mean()
    peak = liked @ centred / liked.sum(axis=1) / max(np.sort(centred)[-top:].mean(), 1e-12)
    return np.array([(ranking + peak) / 2, ranking, peak])


def quality(rewards: Array, truths: Array) -> Quality:
    return Quality(*qualities(rewards[None], truths)[:, 0].tolist())
