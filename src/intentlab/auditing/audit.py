"""Scoring prompts on an audit's evidence, and the whole audit in one call."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from intentlab.arrays import Array
from intentlab.auditing.evidence import Evidence, Footage
from intentlab.auditing.markov import markov_gap
from intentlab.auditing.ranking import Audit, judge_prompts
from intentlab.auditing.scores import EXTREMES, UNRELATED, PromptScores, ScoredPrompt, extreme_path, write_strip
from intentlab.settings.rewards import Prompt
from intentlab.vision import unrelated
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder

EXTREME_FRAMES = 4
MARKOV_WINDOW = 4  # the gap of a one-frame reward is 0, so for it the gap is reported at this window

Score = Callable[[Array], Array]  # unit embeddings (n, d) to rewards (n,)
Scoring = Callable[[Encoder, Prompt], Score]


def _bank(prompt: Prompt) -> list[Prompt]:
    """Unrelated prompts, scored in the same way. A contrast is against another unrelated sentence."""
    others = unrelated.BANK[7:] + unrelated.BANK[:7]
    return [
        replace(prompt, text=text, contrast=None if prompt.contrast is None else other)
        for text, other in zip(unrelated.BANK, others, strict=True)
        if text != prompt.baseline
    ]


def _table(footage: Footage, rewards: dict[str, Array]) -> pd.DataFrame:
    """A row for each trajectory, with the sum of each of the rewards that are given for its frames."""
    sums = footage.returns(np.column_stack(list(rewards.values()))).T
    table = pd.DataFrame({"true": footage.truths, **dict(zip(rewards, sums, strict=True))}, dtype=np.float64)
    table.insert(0, "length", footage.lengths)
    return table


def _extreme_frames(order: Array, segment_length: int) -> list[int]:
    """The first frames in that order, but one from a segment, or the pictures would all be neighbours."""
    return order[np.sort(np.unique(order // segment_length, return_index=True)[1])][:EXTREME_FRAMES].tolist()


def score_prompts(
    evidence: Evidence, prompts: Sequence[Prompt], clip: Encoder, window: int = 1, scoring: Scoring = Scorer
) -> list[PromptScores]:
    """Score the episodes and segments. No prompt's scores depend on which others are scored with it."""
    episodes, segments = evidence.published, evidence.controlled
    markov_window = window if window > 1 else MARKOV_WINDOW
    episode_windows, segment_windows = episodes.windows(clip, window), segments.windows(clip, window)
    markov_windows, scored = episodes.windows(clip, markov_window), []
    for prompt in prompts:
        score, bank = scoring(clip, prompt), _bank(prompt)
        clip.texts([other.text for other in bank])  # in batches, for the cache
        order = np.argsort(score(segments.embeddings), kind="stable")
        about = ScoredPrompt(
            subject=evidence.subject,
            prompt=prompt.text,
            label=prompt.label,
            window=window,
            markov_window=markov_window,
            markov_gap=markov_gap(episodes, score(episodes.embeddings), score(markov_windows)),
            highest=_extreme_frames(order[::-1], segments.lengths[0]),
            lowest=_extreme_frames(order, segments.lengths[0]),
        )
        others = {UNRELATED + other.label: scoring(clip, other)(segment_windows) for other in bank}
        whole = _table(episodes, {"inferred": score(episode_windows)})
        scored.append(PromptScores(about, whole, _table(segments, {"inferred": score(segment_windows)} | others)))
    return scored


def audit_prompts(
    evidence: Evidence, prompts: Sequence[Prompt], clip: Encoder, window: int = 1, scoring: Scoring = Scorer
) -> Audit:
    return replace(judge_prompts(score_prompts(evidence, prompts, clip, window, scoring)), frame=evidence.frame)


def save_extremes(audit: Audit, folder: Path) -> None:
    """Write strips of the frames that each prompt scores highest and lowest, for an audit from `audit_prompts`."""
    assert audit.frame is not None
    frame = cache(audit.frame)
    for number, prompt in enumerate(audit.prompts):
        for end in EXTREMES:
            write_strip(extreme_path(folder, end, number), frame, getattr(prompt, end))
