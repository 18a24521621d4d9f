"""Fitting a direction in the embedding space to examples, starting from a reward of sentences."""

from dataclasses import replace

import numpy as np

from intentlab.analysis.ranks import standardised
from intentlab.arrays import Array
from intentlab.finding.search import scale_and_offset
from intentlab.settings.rewards import Reward
from intentlab.vision.prompts import reward_direction
from intentlab.vision.protocol import Encoder

RIDGES = np.logspace(-2, 3, 11)  # in units of the embeddings' total variance
MIN_SLOPE = 0.1


def _ridge(inputs: Array, targets: Array) -> Array:
    """Return the weights of a ridge regression with an intercept, at the penalty with the least leave-one-out error."""
    left, singular, right = np.linalg.svd(inputs - inputs.mean(axis=0), full_matrices=False)
    centred, penalties = targets - targets.mean(), RIDGES[:, None] * (singular**2).sum() / len(inputs) + 1e-12
    kept = singular**2 / (singular**2 + penalties)
    left_out = (centred - (kept * (centred @ left)) @ left.T) / (1 - 1 / len(inputs) - kept @ (left**2).T)
    return singular / (singular**2 + penalties[(left_out**2).sum(axis=1).argmin()]) * (centred @ left) @ right


def fit_direction(reward: Reward, encoder: Encoder, embeddings: Array, truths: Array) -> Reward:
    """Return the reward plus a direction that explains what it leaves of the truth.

    With few examples that stays small.
    """
    embeddings, targets = embeddings.astype(np.float64), standardised(truths)
    start = embeddings @ reward_direction(encoder, reward)
    slope = max(float(standardised(start) @ targets) / len(targets), MIN_SLOPE) / max(float(start.std()), 1e-7)
    fitted = _ridge(embeddings, targets / slope - start)
    scale, offset = scale_and_offset(start + embeddings @ fitted)
    objectives = tuple(replace(one, weight=scale * one.weight) for one in reward.objectives)
    return replace(reward, objectives=objectives, fitted=tuple((scale * fitted).round(6).tolist()), offset=offset)
