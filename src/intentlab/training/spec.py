"""All that decides a training run."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from intentlab.envs.rewards import Window
from intentlab.errors import InputError, unknown
from intentlab.vision.prompts import Prompt

MAX_STEPS, MAX_HORIZON = 100_000_000, 10_000


@dataclass(frozen=True)
class Labelling:
    """Frames for exact CLIP: before training, at each refit, at most in all, and to check the final policy."""

    first: int = 600
    refit: int = 40
    budget: int = 840
    check: int = 100


@dataclass(frozen=True)
class Run:
    env: str
    prompts: tuple[Prompt, ...] = ()  # several make the policy goal-conditioned
    reward: Literal["inferred", "constant", "true"] = "inferred"
    algo: Literal["ppo", "dqn"] = "ppo"
    steps: int = 60_000
    seed: int = 0
    horizon: int | None = 200  # None is the paper's protocol, where a failure ends the episode
    window: Window = field(default_factory=Window)
    augmented: bool = False
    scale: float = 1.0
    scoring: Literal["surrogate", "exact"] = "surrogate"
    tried_on: Prompt | None = None  # a goal that a conditioned policy is given only after training
    rollouts: int = 10
    labelling: Labelling = field(default_factory=Labelling)

    def __post_init__(self) -> None:
        for kind, value, choices in (
            ("algorithm", self.algo, ["ppo", "dqn"]),
            ("reward", self.reward, ["inferred", "constant", "true"]),
            ("scoring", self.scoring, ["surrogate", "exact"]),
        ):
            if value not in choices:
                raise unknown(kind, value, choices)
        for name, number, low, high in (
            ("steps", self.steps, 1, MAX_STEPS),
            ("horizon", 1 if self.horizon is None else self.horizon, 1, MAX_HORIZON),
            ("seed", self.seed, 0, 2**31),
            ("rollouts", self.rollouts, 1, 1000),
            ("scale", self.scale, 1e-6, 1e6),
        ):
            if not low <= number <= high:
                raise InputError(f"{name} must be between {low} and {high}, not {number}")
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

    @staticmethod
    def from_dict(values: dict[str, Any]) -> "Run":
        nested: dict[str, Any] = {
            "prompts": tuple(Prompt(**prompt) for prompt in values["prompts"]),
            "tried_on": Prompt(**values["tried_on"]) if values["tried_on"] else None,
            "window": Window(**values["window"]),
            "labelling": Labelling(**values["labelling"]),
        }
        return Run(**values | nested)
