"""All that decides a training run."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from intentlab.errors import InputError
from intentlab.settings.base import settings
from intentlab.settings.frames import FrameSource, View, Window
from intentlab.settings.rewards import AnyPrompt, Prompt, Reward, agreed
from intentlab.settings.training import (
    ALGORITHM,
    HORIZON,
    ROLLOUTS,
    SCALE,
    SCORING,
    STEPS,
    Algorithm,
    Discount,
    Horizon,
    Labelling,
    Rollouts,
    Scale,
    Scoring,
    Steps,
)
from intentlab.vision.unrelated import unrelated


@settings
class Run:
    env: str
    prompts: tuple[AnyPrompt, ...] = ()  # several make the policy goal-conditioned
    reward: Literal["inferred", "unrelated", "constant", "true"] = "inferred"
    algo: Algorithm = ALGORITHM
    steps: Steps = STEPS
    seed: Annotated[int, Field(ge=0, le=2**31)] = 0
    horizon: Horizon = HORIZON
    window: Window = Window()
    augmented: bool = False
    scale: Scale = SCALE
    scoring: Scoring = SCORING
    tried_on: AnyPrompt | None = None  # a goal that a conditioned policy is given only after training
    rollouts: Rollouts = ROLLOUTS
    labelling: Labelling = Labelling()
    view: View = View()
    truth: str | None = None
    discount: Discount = None

    def __post_init__(self) -> None:
        if self.is_scored and not self.prompts:
            raise InputError("an inferred reward needs a prompt")
        if self.tried_on and not self.conditioned:
            raise InputError("trying another goal needs a policy that was trained on two prompts or more")
        for setting in ("window", "view"):  # a found reward brings its own
            object.__setattr__(self, setting, agreed((*self.prompts, self.tried_on), setting, getattr(self, setting)))

    @property
    def source(self) -> FrameSource:
        clip = agreed((*self.prompts, self.tried_on), "clip")
        return FrameSource(self.env, self.truth, self.view, self.window.exposed, clip)

    @property
    def is_scored(self) -> bool:
        """Whether its reward comes from an image-text model."""
        return self.reward in ("inferred", "unrelated")

    @property
    def goals(self) -> list[Prompt | Reward]:
        """What is trained on: the prompts, or for the control, unrelated ones that differ from seed to seed."""
        if self.reward != "unrelated":
            return list(self.prompts)
        return [unrelated(prompt, self.seed * len(self.prompts) + at) for at, prompt in enumerate(self.prompts)]

    @property
    def conditioned(self) -> bool:
        return len(self.prompts) > 1

    def with_reward(self, reward: Literal["unrelated", "constant", "true"]) -> "Run":
        """Return the same run on the reward of one of the controls."""
        if reward == "unrelated":
            return replace(self, reward=reward, tried_on=None)
        kept: tuple[str, ...] = ("env", "algo", "steps", "seed", "horizon", "rollouts", "truth", "discount")
        kept += ("scale",) * (reward == "constant")
        return Run(reward=reward, **{name: getattr(self, name) for name in kept})

    def seeds(self, purpose: int, count: int) -> list[int]:
        """Episode seeds that no other purpose or run shares."""
        return np.random.default_rng([self.seed, purpose]).integers(2**31, size=count).tolist()
