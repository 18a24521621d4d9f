"""The audit: the published metric, the controlled one, and a verdict for each prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from intentlab.arrays import Array
from intentlab.auditing.evidence import Evidence
from intentlab.auditing.markov import markov_gap
from intentlab.auditing.monotonicity import Monotonicity, kendall_tau, monotonicity
from intentlab.auditing.verdicts import Verdict, halves, judge
from intentlab.settings.rewards import Prompt
from intentlab.vision import unrelated
from intentlab.vision.encoder import Clip
from intentlab.vision.prompts import CONSTANT_REWARD, Scorer
from intentlab.vision.video import strip, write_image

EXTREME_FRAMES = 4
MARKOV_WINDOW = 4  # the gap of a one-frame reward is 0, so for it the gap is reported at this window

Score = Callable[[Array], Array]  # unit embeddings (n, d) to rewards (n,)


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
    rank: int
    markov_gap: float | None
    highest: list[int]  # rows for `Audit.frame`
    lowest: list[int]
    scores: list[float]  # of the reported segments


@dataclass(frozen=True)
class Audit:
    subject: str
    window: int
    markov_window: int
    constant: Monotonicity  # under the published metric; under the controlled one it is undefined
    prompts: list[PromptAudit]
    truths: list[float]  # of the reported segments
    frame: Callable[[int], Array] = field(repr=False, compare=False, metadata={"stored": False})


def _bank(prompt: Prompt) -> list[Prompt]:
    """Unrelated prompts, scored in the same way. A contrast is against another unrelated sentence."""
    others = unrelated.BANK[7:] + unrelated.BANK[:7]
    return [
        replace(prompt, text=text, contrast=None if prompt.contrast is None else other)
        for text, other in zip(unrelated.BANK, others, strict=True)
        if text != prompt.baseline
    ]


def audit_prompts(
    evidence: Evidence,
    prompts: Sequence[Prompt],
    clip: Clip,
    window: int = 1,
    scoring: Callable[[Clip, Prompt], Score] = Scorer,
) -> Audit:
    episodes, segments = evidence.published, evidence.controlled
    episode_windows, segment_windows = episodes.windows(window), segments.windows(window)
    markov_window = window if window > 1 else MARKOV_WINDOW
    ranking, reporting = halves(segments.truths)
    audits = []
    for prompt in prompts:
        score, bank = scoring(clip, prompt), _bank(prompt)
        clip.texts([other.text for other in bank])  # in batches, for the cache
        scores, by_frame = segments.returns(score(segment_windows)), score(segments.embeddings)
        bank_scores = segments.returns(np.column_stack([scoring(clip, other)(segment_windows) for other in bank]))
        found = judge(segments.truths[reporting], scores[reporting], bank_scores[reporting])
        order = np.argsort(by_frame, kind="stable")
        # One frame from a segment, or the pictures would all be neighbours.
        spaced = [
            rows[np.sort(np.unique(rows // segments.lengths[0], return_index=True)[1])] for rows in (order, order[::-1])
        ]
        audits.append(
            PromptAudit(
                prompt=prompt.text,
                label=prompt.label,
                published=monotonicity(episodes.truths, episodes.returns(score(episode_windows))),
                **vars(found),
                ranking_tau=kendall_tau(segments.truths[ranking], scores[ranking]),
                rank=0,
                markov_gap=markov_gap(episodes, score(episodes.embeddings), score(episodes.windows(markov_window))),
                lowest=spaced[0][:EXTREME_FRAMES].tolist(),
                highest=spaced[1][:EXTREME_FRAMES].tolist(),
                scores=scores[reporting].tolist(),
            )
        )
    best_first = np.argsort([-(a.ranking_tau or 0.0) for a in audits], kind="stable").tolist()
    return Audit(
        subject=evidence.subject,
        window=window,
        markov_window=markov_window,
        constant=monotonicity(episodes.truths, CONSTANT_REWARD * episodes.lengths),
        prompts=[replace(a, rank=best_first.index(i) + 1) for i, a in enumerate(audits)],
        truths=segments.truths[reporting].tolist(),
        frame=evidence.frame,
    )


def save_extremes(audit: Audit, folder: Path) -> None:
    """For prompt i, `highest-i.jpg` and `lowest-i.jpg`: strips of the frames that it scores so."""
    frame = cache(audit.frame)
    for number, prompt in enumerate(audit.prompts):
        for end, rows in (("highest", prompt.highest), ("lowest", prompt.lowest)):
            write_image(folder / f"{end}-{number}.jpg", strip(map(frame, rows)))
