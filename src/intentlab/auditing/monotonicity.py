"""Section 4.1 of the InfeRL paper: do inferred returns order trajectories as the true ones do?"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from intentlab.arrays import Array

RESAMPLES = 1000


@dataclass(frozen=True)
class Monotonicity:
    """Everything is None, for undefined, where either return is the same throughout."""

    pairwise_agreement: float | None = None
    kendall_tau: float | None = None
    spearman_rho: float | None = None
    tau_low: float | None = None
    tau_high: float | None = None


def _order(values: Array) -> Array:
    return np.sign(values[:, None] - values[None, :])


def kendall_tau(true: Array, inferred: Array) -> float | None:
    """τ-b, which allows for ties."""
    if np.ptp(true) == 0 or np.ptp(inferred) == 0:
        return None
    return float(stats.kendalltau(true, inferred).statistic)


def _tau_interval(true_order: Array, inferred_order: Array) -> Array:
    """95%, from resampled trajectories. With w the times that each is drawn, a sum over pairs is wᵀ·M·w."""
    size = len(true_order)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES).astype(float)
    agreeing, true_pairs, inferred_pairs = (
        ((draws @ pairs) * draws).sum(axis=1)
        for pairs in (true_order * inferred_order, true_order**2, inferred_order**2)
    )
    defined = true_pairs * inferred_pairs > 0
    return np.quantile(agreeing[defined] / np.sqrt((true_pairs * inferred_pairs)[defined]), [0.025, 0.975])


def monotonicity(true: Array, inferred: Array) -> Monotonicity:
    """Agreement leaves out pairs of equal true return, and counts a tie in the inferred return as a miss."""
    if (tau := kendall_tau(true, inferred)) is None:
        return Monotonicity()
    true_order, inferred_order = _order(true), _order(inferred)
    agreement = float((true_order == inferred_order)[true_order != 0].mean())
    low, high = _tau_interval(true_order, inferred_order)
    return Monotonicity(agreement, tau, float(stats.spearmanr(true, inferred).statistic), float(low), float(high))
