"""Whether a score says something about behaviour that an unrelated sentence would not."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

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
    """Indices to choose on and to report on. They alternate along the true score, so each spans its range."""
    order = np.argsort(truths, kind="stable")
    return order[::2], order[1::2]


def judge(truths: Array, scores: Array, bank_scores: Array) -> Judgement:
    """`truths` and `scores` (segments,), and the scores of unrelated prompts (segments, prompts)."""
    found = monotonicity(truths, scores)
    tau, low, high = found.kendall_tau, found.tau_low, found.tau_high
    if tau is None or low is None or high is None:
        flat = "true score" if np.ptp(truths) == 0 else "inferred score"
        return Judgement(found, "inconclusive", f"τ is undefined, because every segment has the same {flat}.")
    bank = [kendall_tau(truths, unrelated) or 0.0 for unrelated in bank_scores.T]
    bank_low, bank_high = map(float, np.quantile(bank, BANK_QUANTILES))
    verdict: Verdict = "uninformative"
    if low > 0 and tau > bank_high:
        verdict, because = "informative", f"above 95% of unrelated prompts, which reach {bank_high:.2f}"
    elif high < 0 and tau < bank_low:
        verdict = "reversed"
        because = f"so it prefers bad behaviour, more than 95% of unrelated prompts ({bank_low:.2f})"
    elif high - low > WIDEST_INTERVAL:
        verdict, because = "inconclusive", "which is too wide to judge; audit more segments or videos"
    elif low <= 0 <= high:
        because = "which could be chance"
    else:
        because = f"but unrelated prompts reach from {bank_low:.2f} to {bank_high:.2f}"
    reason = f"On equal-length segments τ is {tau:.2f} ({low:.2f} to {high:.2f}), {because}."
    return Judgement(found, verdict, reason, bank_low, bank_high)
