"""Scoring prompts on an audit's evidence, and the whole audit in one call."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from intentlab.arrays import Array
from intentlab.auditing.evidence import EncodedTrajectories, Evidence
from intentlab.auditing.markov import markov_gap
from intentlab.auditing.ranking import Audit, judge_prompts
from intentlab.auditing.scores import EXTREMES, UNRELATED, PromptScores, ScoredPrompt, extreme_path, write_strip
from intentlab.settings.rewards import Prompt, Reward
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.unrelated import bank_for

EXTREME_FRAMES = 4
MARKOV_WINDOW = 4  # the gap of a one-frame reward is 0, so for it the gap is reported at this window

Score = Callable[[Array], Array]  # unit embeddings (n, d) to rewards (n,)
Scoring = Callable[[Encoder, Prompt | Reward], Score]


def _table(trajectories: EncodedTrajectories, rewards: dict[str, Array]) -> pd.DataFrame:
    """Return a row for each trajectory, with the sum of each of the rewards that are given for its frames."""
    sums = trajectories.returns(np.column_stack(list(rewards.values()))).T
    table = pd.DataFrame({"true": trajectories.truths, **dict(zip(rewards, sums, strict=True))}, dtype=np.float64)
    table.insert(0, "length", trajectories.lengths if trajectories.steps is None else trajectories.steps)
    return table


def extremes(rewards: Array, segment_length: int) -> dict[str, Any]:
    """Return the frames with the highest and lowest rewards.

    A segment gives only one, or they would all be neighbours.
    """
    ascending, found = np.argsort(rewards, kind="stable"), {}
    for end, order in zip(EXTREMES, (ascending[::-1], ascending), strict=True):
        found[end] = order[np.sort(np.unique(order // segment_length, return_index=True)[1])][:EXTREME_FRAMES].tolist()
    return found


def score_prompts(
    evidence: Evidence, prompts: Sequence[Prompt | Reward], clip: Encoder, window: int = 1, scoring: Scoring = Scorer
) -> list[PromptScores]:
    """Score the episodes and segments. No prompt's scores depend on which others are scored with it."""
    episodes, segments = evidence.published, evidence.controlled
    markov_window = window if window > 1 else MARKOV_WINDOW
    episode_windows, segment_windows = episodes.windows(clip, window), segments.windows(clip, window)
    markov_windows, scored = episodes.windows(clip, markov_window), []
    has_gap = evidence.exposure == 1 and (episodes.samples is None or window > 1)  # it needs single, consecutive frames
    for prompt in prompts:
        score, bank = scoring(clip, prompt), bank_for(prompt)
        clip.texts([other.text for other in bank])  # in batches, for the cache
        gap = markov_gap(episodes, score(episodes.embeddings), score(markov_windows)) if has_gap else None
        about = ScoredPrompt(
            subject=evidence.subject,
            prompt=prompt.text,
            label=prompt.label,
            window=max(window, evidence.exposure),
            markov_window=markov_window,
            markov_gap=gap,
            **extremes(score(segments.embeddings), segments.lengths[0]),
        )
        others = {UNRELATED + other.label: scoring(clip, other)(segment_windows) for other in bank}
        whole = _table(episodes, {"inferred": score(episode_windows)})
        scored.append(PromptScores(about, whole, _table(segments, {"inferred": score(segment_windows)} | others)))
    return scored


def audit_prompts(
    evidence: Evidence, prompts: Sequence[Prompt | Reward], clip: Encoder, window: int = 1, scoring: Scoring = Scorer
) -> Audit:
    return replace(judge_prompts(score_prompts(evidence, prompts, clip, window, scoring)), frame=evidence.frame)


def save_extremes(audit: Audit, folder: Path) -> None:
    """Write strips of the frames that each prompt scores highest and lowest, for an audit from `audit_prompts`."""
    assert audit.frame is not None
    frame = cache(audit.frame)
    for number, prompt in enumerate(audit.prompts):
        for end in EXTREMES:
            write_strip(extreme_path(folder, end, number), frame, getattr(prompt, end))
