"""Section 4.1 of the InfeRL paper: do inferred returns order trajectories as the true ones do?"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from intentlab.analysis.intervals import Estimate, pair_order, tau_interval
from intentlab.arrays import Array


@dataclass(frozen=True)
class Monotonicity:
    """Everything is None, for undefined, where either return is the same throughout."""

    pairwise_agreement: float | None = None
    kendall_tau: float | None = None
    spearman_rho: float | None = None
    tau_low: float | None = None
    tau_high: float | None = None

    @property
    def tau(self) -> Estimate:
        """τ with its 95% interval, in which whatever is undefined is NaN."""
        return Estimate(*np.array([self.kendall_tau, self.tau_low, self.tau_high], float).tolist())


def kendall_tau(true: Array, inferred: Array) -> float | None:
    """Return Kendall's τ-b, which allows for ties, or None if either side is constant."""
    if np.ptp(true) == 0 or np.ptp(inferred) == 0:
        return None
    return float(stats.kendalltau(true, inferred).statistic)


def monotonicity(true: Array, inferred: Array) -> Monotonicity:
    """Measure how alike two returns rank episodes.

    Agreement leaves out pairs of equal true return, and counts a tie in the inferred return as a miss.
    """
    if (tau := kendall_tau(true, inferred)) is None:
        return Monotonicity()
    true_order, inferred_order = pair_order(true), pair_order(inferred)
    agreement = float((true_order == inferred_order)[true_order != 0].mean())
    interval = tau_interval(true, inferred)
    return Monotonicity(agreement, tau, float(stats.spearmanr(true, inferred).statistic), interval.low, interval.high)
