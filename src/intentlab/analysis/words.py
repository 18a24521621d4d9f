"""How well sentences steer an agent to their postures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.analysis.results import Steered

GOOD_SHARE = 0.8
SPLITS = ("tuning", "held_out")


@dataclass(frozen=True)
class SentenceScore:
    """The true return from a sentence's vector, beside that from the task's own."""

    split: str
    earned: Estimate
    reference: float

    @property
    def ratio(self) -> float:
        return self.earned.mean / self.reference if self.reference > 0 else np.nan

    @property
    def passes(self) -> bool:
        return self.ratio >= GOOD_SHARE


def score_sentences(posture: Steered, steps: int) -> list[SentenceScore]:
    reference = mean_interval(posture.reference).mean
    return [SentenceScore(one.split, mean_interval(one.returns, (0, steps)), reference) for one in posture.sentences]


def count_passes(scores: Sequence[SentenceScore]) -> dict[str, dict[str, int]]:
    """For each split, how many sentences it has and how many passed."""
    passes = {split: [score.passes for score in scores if score.split == split] for split in SPLITS}
    return {split: {"sentences": len(own), "passed": sum(own)} for split, own in passes.items()}
