"""All that decides a training run."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from intentlab.errors import InputError
from intentlab.settings.base import settings
from intentlab.settings.rewards import (
    Algorithm,
    Experiment,
    Horizon,
    Labelling,
    Prompt,
    Rollouts,
    Scale,
    Scoring,
    Steps,
    TrainingGoal,
    TrainingSettings,
    Window,
)


@settings
class Run:
    env: str
    prompts: tuple[Prompt, ...] = ()  # several make the policy goal-conditioned
    reward: Literal["inferred", "constant", "true"] = "inferred"
    algo: Algorithm = TrainingGoal.algos[0]
    steps: Steps = Experiment.steps
    seed: Annotated[int, Field(ge=0, le=2**31)] = 0
    horizon: Horizon = Experiment.horizon
    window: Window = Window()
    augmented: bool = False
    scale: Scale = TrainingSettings.scale
    scoring: Scoring = TrainingSettings.scoring
    tried_on: Prompt | None = None  # a goal that a conditioned policy is given only after training
    rollouts: Rollouts = TrainingSettings.rollouts
    labelling: Labelling = Labelling()

    def __post_init__(self) -> None:
        if self.reward == "inferred" and not self.prompts:
            raise InputError("an inferred reward needs a prompt")
        if self.tried_on and not self.conditioned:
            raise InputError("trying another goal needs a policy that was trained on two prompts or more")

    @property
    def conditioned(self) -> bool:
        return len(self.prompts) > 1

    def with_reward(self, reward: Literal["constant", "true"]) -> "Run":
        """The same run with no prompt: the control, or the reference."""
        kept = ("env", "algo", "steps", "seed", "horizon", "rollouts", *["scale"] * (reward == "constant"))
        return Run(reward=reward, **{name: getattr(self, name) for name in kept})

    def seeds(self, purpose: int, count: int) -> list[int]:
        """Episode seeds that no other purpose or run shares."""
        return np.random.default_rng([self.seed, purpose]).integers(2**31, size=count).tolist()
