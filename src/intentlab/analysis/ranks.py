"""Rank correlations of many rows at once."""

import numpy as np
from scipy.stats import rankdata

from intentlab.arrays import Array


def standardised(values: Array) -> Array:
    """Each row with a mean of 0 and a deviation of 1. A constant row becomes 0."""
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / np.maximum(centred.std(axis=-1, keepdims=True), 1e-12)


def rank_correlations(ranks: Array, values: Array) -> Array:
    """Spearman's correlation of `values` (n,) with each row of `ranks` (rows, n). It is 0 where either is constant."""
    return standardised(ranks) @ standardised(rankdata(values)) / len(values)
