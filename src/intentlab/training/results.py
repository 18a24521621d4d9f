"""What a training run reports."""

from dataclasses import dataclass, field

import numpy as np

from intentlab.analysis.intervals import Estimate
from intentlab.envs.episodes import EpisodeSummary
from intentlab.training.spec import Run


@dataclass(frozen=True)
class Fidelity:
    """The surrogate against exact CLIP on frames that it was not fitted on, for the prompt that fares worst."""

    r: float
    rmse: float
    relative_error: float  # over the score's deviation among the first labels
    frames: int
    labels: int
    good: bool


@dataclass(frozen=True)
class Solved:
    episodes: int
    steps: int


@dataclass(frozen=True)
class GoalEvaluation:
    """The final policy under one goal."""

    prompt: str | None
    trained_on: bool
    true_return: Estimate
    inferred_return: Estimate | None  # by exact CLIP
    fidelity: Fidelity | None  # of the surrogate, on this policy's frames
    rollouts: list[EpisodeSummary]
    video: str


@dataclass(frozen=True)
class Training:
    run: Run
    outcomes: list[GoalEvaluation]
    measures_prompt: bool  # False where the surrogate stayed poor: the policy then tells nothing of the prompt
    solved: Solved | None
    refits: list[Fidelity]
    curve: list[tuple[int, float, int]]
    progress: list[tuple[int, float, float]] = field(default_factory=list)  # steps, true and inferred return
    random_return: float = np.nan  # of a random policy, from the same starts
