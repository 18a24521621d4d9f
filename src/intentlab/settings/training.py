"""Settings of training runs, and of the experiments that group them."""

from typing import Annotated, Literal

from pydantic import Field

from intentlab.errors import InputError
from intentlab.settings.auditing import AuditSettings
from intentlab.settings.base import Distinct, Name, Seeds, Text, settings
from intentlab.settings.finding import FRAMES, LabelCount
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import AnyPrompt, Prompt, Prompts, Reward

Algorithm = Literal["ppo", "ppo_annealed", "dqn", "sac"]
Scoring = Literal["surrogate", "exact"]
Steps = Annotated[int, Field(ge=1, le=100_000_000)]
Horizon = Annotated[int, Field(ge=1, le=10_000)] | None  # None is the paper's protocol, where a failure ends an episode
Scale = Annotated[float, Field(ge=1e-6, le=1e6)]
Rollouts = Annotated[int, Field(ge=1, le=1000)]
Discount = Annotated[float, Field(gt=0, lt=1)] | None  # None is the algorithm's own

# Defaults stand apart from the classes, so that a run's key does not reach the settings of whole studies.
ALGORITHM: Algorithm = "ppo"
SCORING: Scoring = "surrogate"
STEPS, HORIZON, SCALE, ROLLOUTS = 60_000, 200, 1.0, 10


@settings
class Labelling:
    """Frames for exact CLIP: before training, at each refit, at most in all, and to check the final policy."""

    first: LabelCount = FRAMES
    refit: Annotated[int, Field(ge=3, le=1000)] = 40
    budget: LabelCount = 840
    check: Annotated[int, Field(ge=4, le=2000)] = 100

    def __post_init__(self) -> None:
        if self.budget < self.first:
            raise InputError(f"budget must be at least first ({self.first})")


@settings
class TrainingSettings:
    """What all training runs of a study share."""

    seeds: Seeds = (0, 1, 2, 3, 4)
    rollouts: Rollouts = ROLLOUTS  # episodes on which a final policy is evaluated
    scoring: Scoring = SCORING
    scale: Scale = SCALE  # the paper's α
    labelling: Labelling = Labelling()


@settings
class TrainingWindow(Window):
    augmented: bool = False  # whether the policy sees the observations of the whole window


@settings
class TrainingGoal:
    env: Text
    prompts: Prompts
    algos: Annotated[tuple[Algorithm, ...], Field(min_length=1), Distinct] = (ALGORITHM,)
    true_reward: bool = False  # whether PPO or SAC is also trained on the true reward
    unrelated: bool = False  # whether each algorithm is also trained on unrelated sentences
    truth: Text | None = None  # in place of the environment's reward
    view: View = View()
    discount: Discount = None


@settings
class Experiment:
    """An entry of `studies`: training runs that are reported together."""

    name: Name
    title: Text
    goals: Annotated[tuple[TrainingGoal, ...], Field(min_length=1, max_length=50), Distinct]
    steps: Steps = STEPS
    horizon: Horizon = HORIZON
    seeds: Seeds | None = None  # in place of training.seeds
    labelling: Labelling | None = None  # in place of training.labelling
    windows: Annotated[tuple[TrainingWindow, ...], Field(min_length=1, max_length=20), Distinct] = (TrainingWindow(),)
    audited: bool = False
    tried_on: AnyPrompt | None = None

    @property
    def audits(self) -> list[AuditSettings]:
        """An audit of each goal's sentences, and one of each found reward, which has frames of its own."""
        audits = []
        for goal in self.goals * self.audited:
            sentences = tuple(prompt for prompt in goal.prompts if isinstance(prompt, Prompt))
            groups: list[tuple[Prompt | Reward, ...]] = [(one,) for one in goal.prompts if isinstance(one, Reward)]
            for group in [sentences] * bool(sentences) + groups:
                audits.append(AuditSettings(goal.env, group, view=goal.view, truth=goal.truth))
        return audits


@settings
class PublishedTrial:
    """The paper's own prompt for a behaviour, trained on as published."""

    prompt: AnyPrompt
    steps: Steps = STEPS
    seeds: Seeds | None = None  # in place of training.seeds
    labelling: Labelling | None = None  # in place of training.labelling


@settings
class BehaviourTrial:
    """An entry of `behaviours`: training on a reward, judged by whether one of the paper's behaviours is reached."""

    name: Literal["fire", "water", "umbrella", "walk", "spin"]
    reward: AnyPrompt
    algo: Algorithm = ALGORITHM
    steps: Steps = STEPS
    horizon: Horizon = HORIZON
    discount: Discount = None
    seeds: Seeds | None = None  # in place of training.seeds
    labelling: Labelling | None = None  # in place of training.labelling
    published: PublishedTrial | None = None
