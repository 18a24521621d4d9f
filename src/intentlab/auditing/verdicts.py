"""Whether a score says something about behaviour that an unrelated sentence would not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab.analysis.intervals import Estimate
from intentlab.arrays import Array
from intentlab.auditing.monotonicity import Monotonicity, kendall_tau, monotonicity

Verdict = Literal["informative", "uninformative", "reversed", "inconclusive"]
BANK_QUANTILES = (0.05, 0.95)
WIDEST_INTERVAL = 0.8  # a wider one cannot tell a useful prompt from a useless one


@dataclass(frozen=True)
class Judgement:
    controlled: Monotonicity
    verdict: Verdict
    reason: str
    bank_low: float | None = None
    bank_high: float | None = None


def halves(truths: Array) -> tuple[Array, Array]:
    """Return the indices to choose on and those to report on.

    They alternate along the true score, so each half spans its range.
    """
    order = np.argsort(truths, kind="stable")
    return order[::2], order[1::2]


def judge(truths: Array, scores: Array, bank_scores: Array) -> Judgement:
    """Judge a prompt's `scores` of segments by their `truths`, and by unrelated prompts' (segments, prompts)."""
    found = monotonicity(truths, scores)
    if None in (found.kendall_tau, found.tau_low, found.tau_high):
        flat = "true score" if np.ptp(truths) == 0 else "inferred score"
        return Judgement(found, "inconclusive", f"τ is undefined, because every segment has the same {flat}.")
    bank = [kendall_tau(truths, unrelated) or 0.0 for unrelated in bank_scores.T]
    return against_bank(found.tau, bank, "On equal-length segments τ", found)


def against_bank(ours: Estimate, bank: Sequence[float], name: str, controlled: Monotonicity) -> Judgement:
    """Judge a correlation, which the reason calls `name`, by its interval and by those of unrelated prompts."""
    value, low, high = ours.mean, ours.low, ours.high
    bank_low, bank_high = map(float, np.quantile(bank, BANK_QUANTILES))
    verdict: Verdict = "uninformative"
    if low > 0 and value > bank_high:
        verdict, because = "informative", f"above 95% of unrelated prompts, which reach {bank_high:.2f}"
    elif high < 0 and value < bank_low:
        verdict = "reversed"
        because = f"so it prefers bad behaviour, more than 95% of unrelated prompts ({bank_low:.2f})"
    elif high - low > WIDEST_INTERVAL:
        verdict, because = "inconclusive", "which is too wide to judge; audit more segments or videos"
    elif low <= 0 <= high:
        because = "which could be chance"
    else:
        because = f"but unrelated prompts span [{bank_low:.2f}, {bank_high:.2f}]"
    reason = f"{name} is {value:.2f} [{low:.2f}, {high:.2f}], {because}."
    return Judgement(controlled, verdict, reason, bank_low, bank_high)
