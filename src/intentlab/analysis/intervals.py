"""95% confidence intervals that keep their coverage on the small, skewed samples that RL gives."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from intentlab.arrays import Array

TAIL = 0.025
DRAWS = 10_000
# At its nominal tail of 2.5%, Student's interval covers the mean of five exponential values only 88% of the time.
STUDENT_TAIL = 0.005
# Likewise a few outliers take the coverage of τ's interval down to 92%.
TAU_TAIL = 0.015

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """An estimate with its 95% confidence interval. The ends are NaN where the sample cannot give one."""

    mean: float
    low: float = np.nan
    high: float = np.nan

    def shown(self, digits: int = 2) -> str:
        """The value and its interval, with more digits where the interval's ends would otherwise look equal."""
        if np.isnan(self.mean):
            return "undefined"
        for places in range(digits, digits + 5):
            if round(self.low, places) < round(self.high, places):
                return f"{self.mean:z.{places}f} [{self.low:z.{places}f}, {self.high:z.{places}f}]"
        return f"{self.mean:z.{digits}f}"


def _bounded(sample: Array, bounds: Bounds) -> Array:
    """Gaffke's interval: a Bayesian bootstrap of the sample and one more value, at the worst or the best possible."""
    weights = np.random.default_rng(0).dirichlet(np.ones(len(sample) + 1), DRAWS)
    seen, unseen = weights[:, 1:] @ np.sort(sample), weights[:, 0]
    ends = [np.quantile(seen + unseen * bound, tail) for bound, tail in zip(bounds, (TAIL, 1 - TAIL), strict=True)]
    return np.clip(ends, *bounds)


def mean_interval(values: ArrayLike, bounds: Bounds | None = None) -> Estimate:
    """The mean of independent values, leaving out those that are NaN.

    Where the values lie within known `bounds`, the interval assumes nothing about their distribution, so it allows
    for a failure that a few seeds did not show. Otherwise it is Student's, widened to allow for skew, and values
    that are all equal give no interval. One value never gives one.
    """
    sample = np.asarray(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    mean = float(sample.mean()) if len(sample) else np.nan
    if len(sample) < 2:
        return Estimate(mean)
    if bounds is not None and np.allclose(sample, sample.clip(*bounds)):
        return Estimate(mean, *_bounded(sample, bounds).tolist())
    if np.ptp(sample) <= 1e-12 * abs(mean):
        return Estimate(mean)
    margin = float(scipy.stats.t.isf(STUDENT_TAIL, len(sample) - 1) * scipy.stats.sem(sample))
    return Estimate(mean, mean - margin, mean + margin)


def share_interval(count: int, total: int) -> Estimate:
    """The share of successes in independent trials, with the exact interval of Clopper and Pearson."""
    interval = scipy.stats.binomtest(count, total).proportion_ci(1 - 2 * TAIL, "exact")
    return Estimate(count / total, float(interval.low), float(interval.high))


def pair_order(values: Array) -> Array:
    """The matrix whose entry (i, j) is the sign of values[i] − values[j]."""
    sample = np.asarray(values, dtype=float)
    return np.sign(sample[:, None] - sample[None, :])


def tau_interval(first: Array, second: Array) -> Estimate:
    """Kendall's τ-b between paired values, which is NaN if either side is constant.

    Like Wilson's interval for a share, the interval holds each τ from which the estimate is not too far, given a
    variance of v(1 − τ²). So it keeps a width when the sample is in perfect order. v is the larger of the jackknife's
    estimate and the exact variance under independence, which allows for ties.
    """
    size, a, b = len(first), pair_order(first), pair_order(second)
    by_item = np.array([(a * b).sum(axis=1), (a * a).sum(axis=1), (b * b).sum(axis=1)])
    agreeing, a_pairs, b_pairs = totals = by_item.sum(axis=1)
    if a_pairs * b_pairs == 0:
        return Estimate(np.nan)
    tau = float(agreeing / np.sqrt(a_pairs * b_pairs))
    if size < 3:
        return Estimate(tau)
    without = totals[:, None] - 2 * by_item
    jackknife = (size - 1) * np.var(without[0] / np.sqrt(without[1] * without[2]).clip(1))
    a_triples, b_triples = ((order.sum(axis=1) ** 2).sum() / pairs - 1 for order, pairs in ((a, a_pairs), (b, b_pairs)))
    independent = (2 + 4 * a_triples * b_triples / (size - 2)) / (size * (size - 1))
    reach = scipy.stats.t.isf(TAU_TAIL, size - 1) ** 2 * max(independent, jackknife / max(1 - tau**2, 1e-9))
    margin = np.sqrt(reach * (1 + reach - tau**2))
    low, high = (np.array([tau - margin, tau + margin]) / (1 + reach)).clip([-1, tau], [tau, 1])
    return Estimate(tau, float(low), float(high))
