"""From prompts' scores to the published metric, the controlled one, and each prompt's verdict and rank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from intentlab.analysis.intervals import Estimate
from intentlab.arrays import Array
from intentlab.auditing.monotonicity import Monotonicity, kendall_tau, monotonicity
from intentlab.auditing.scores import PromptScores
from intentlab.auditing.verdicts import Verdict, halves, judge


@dataclass(frozen=True)
class PromptAudit:
    prompt: str
    label: str  # the prompt with its contrast, baseline and templates
    published: Monotonicity
    controlled: Monotonicity  # on the half that played no part in the ranking
    verdict: Verdict
    reason: str
    bank_low: float | None
    bank_high: float | None
    ranking_tau: float | None
    rank: int | None  # an inconclusive prompt has none
    markov_gap: float | None
    highest: list[int]  # rows for `Audit.frame`
    lowest: list[int]
    scores: list[float]  # of the reported segments
    progress: Estimate | None = None  # for videos with no returns, the mean rank correlation of score with time


@dataclass(frozen=True)
class Audit:
    """How well each prompt's reward agrees with the truth.

    Attributes:
        prompts: For each prompt, its `verdict` and `reason`, its `rank`, its `published` and `controlled` rank
            correlations, and its `markov_gap`.
        constant: The published metric of a constant reward, whose controlled metric is undefined.
        truths: The true scores of the segments on which the verdicts rest.
    """

    subject: str
    window: int
    markov_window: int
    constant: Monotonicity
    prompts: list[PromptAudit]
    truths: list[float]
    frame: Callable[[int], Array] | None = field(default=None, repr=False, compare=False, metadata={"stored": False})


def _unranked(scored: PromptScores) -> PromptAudit:
    truths, scores = scored.segments[["true", "inferred"]].to_numpy().T
    ranking, reporting = halves(truths)
    return PromptAudit(
        prompt=scored.about.prompt,
        label=scored.about.label,
        published=monotonicity(*scored.episodes[["true", "inferred"]].to_numpy().T),
        **vars(judge(truths[reporting], scores[reporting], scored.bank[reporting])),
        ranking_tau=kendall_tau(truths[ranking], scores[ranking]),
        rank=None,
        markov_gap=scored.about.markov_gap,
        highest=scored.about.highest,
        lowest=scored.about.lowest,
        scores=scores[reporting].tolist(),
    )


def with_ranks(prompts: Sequence[PromptAudit]) -> list[PromptAudit]:
    taus = {
        at: p.ranking_tau for at, p in enumerate(prompts) if p.verdict != "inconclusive" and p.ranking_tau is not None
    }
    ranks = {at: rank for rank, at in enumerate(sorted(taus, key=lambda at: -taus[at]), 1)}
    return [replace(prompt, rank=ranks.get(at)) for at, prompt in enumerate(prompts)]


def judge_prompts(scored: Sequence[PromptScores]) -> Audit:
    """Audit prompts that were all scored on the same episodes and segments."""
    first = scored[0]
    truths = first.segments["true"].to_numpy()
    return Audit(
        subject=first.about.subject,
        window=first.about.window,
        markov_window=first.about.markov_window,
        constant=monotonicity(*first.episodes[["true", "length"]].to_numpy().T),
        prompts=with_ranks([_unranked(one) for one in scored]),
        truths=truths[halves(truths)[1]].tolist(),
    )
