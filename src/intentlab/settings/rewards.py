"""Settings of rewards that are inferred from sentences, and of auditing and training on them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from intentlab.errors import InputError
from intentlab.settings.base import Distinct, Name, Seed, Seeds, Text, settings

DEFAULT_MODEL = "ViT-B-32-quickgelu/openai"
STEERING_MODEL = "ViT-B-16-SigLIP2/webli"  # reads goals; the papers' audits and training keep DEFAULT_MODEL
MAX_PROMPT_CHARACTERS, MAX_AUDIT_FRAMES = 2000, 200_000

Algorithm = Literal["ppo", "dqn"]
Scoring = Literal["surrogate", "exact"]
WindowForm = Literal["past", "future"]
WindowSize = Annotated[int, Field(ge=1, le=64)]
Steps = Annotated[int, Field(ge=1, le=100_000_000)]
Horizon = Annotated[int, Field(ge=1, le=10_000)] | None  # None is the paper's protocol, where a failure ends an episode
Scale = Annotated[float, Field(ge=1e-6, le=1e6)]
Rollouts = Annotated[int, Field(ge=1, le=1000)]
LabelCount = Annotated[int, Field(ge=16, le=4000)]


def check_prompt(text: str) -> None:
    if not text.strip():
        raise InputError("the prompt is empty; describe what should be seen")
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise InputError(f"the prompt has {len(text)} characters, far over CLIP's token limit; shorten it")


@settings
class ClipSettings:
    model: Text = DEFAULT_MODEL
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None  # that the weights must have


@settings
class Prompt:
    """A sentence, and how it is scored. By default that is the InfeRL paper's plain cosine."""

    text: str
    contrast: str | None = None  # what is not wanted: its cosine is subtracted
    baseline: str | None = None  # the bare scene, for the goal-baseline projection
    projection: Annotated[float, Field(ge=0, le=1)] = 0.5
    templates: bool = False

    def __post_init__(self) -> None:
        for sentence in self.sentences:
            check_prompt(sentence)
        if self.contrast is not None and self.baseline is not None:
            raise InputError("give a prompt either a contrast or a baseline, not both")
        if len({" ".join(sentence.lower().split()) for sentence in self.sentences}) < len(self.sentences):
            raise InputError(f"the contrast or baseline of {self.text!r} is the prompt itself")

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence in (self.text, self.contrast, self.baseline) if sentence is not None]

    @property
    def label(self) -> str:
        notes = [f"against: {self.contrast}"] * (self.contrast is not None)
        notes += [f"baseline: {self.baseline}"] * (self.baseline is not None) + ["templates"] * self.templates
        return f"{self.text} ({'; '.join(notes)})" if notes else self.text


def _from_sentence(given: Any) -> Any:
    return given if isinstance(given, dict | Prompt) else {"text": given}


PromptOrSentence = Annotated[Prompt, BeforeValidator(_from_sentence)]
Prompts = Annotated[tuple[PromptOrSentence, ...], Field(min_length=1, max_length=100), Distinct]


@settings
class Window:
    """`past`: a step earns the last `size` frames. `future`: it earns the next `size`, paid when they are in."""

    size: WindowSize = 1
    form: WindowForm = "past"


@settings
class Collection:
    """How much an audit collects: random episodes for the published metric, and segments for the controlled one."""

    seed: Seed = 0
    episodes: Annotated[int, Field(ge=4, le=1000)] = 30
    max_steps: Annotated[int, Field(ge=2, le=1000)] = 100
    segments: Annotated[int, Field(ge=8, le=2000)] = 96
    segment_length: Annotated[int, Field(ge=2, le=64)] = 8
    teacher_rounds: Annotated[int, Field(ge=1, le=100)] = 10

    def __post_init__(self) -> None:
        if (frames := self.episodes * self.max_steps + self.segments * self.segment_length) > MAX_AUDIT_FRAMES:
            raise InputError(f"that is up to {frames} frames an audit, and the limit is {MAX_AUDIT_FRAMES}")


@settings
class AuditSettings:
    env: Text
    prompts: Prompts
    window: WindowSize = 1

    @property
    def singly(self) -> list["AuditSettings"]:
        return [AuditSettings(self.env, (prompt,), self.window) for prompt in self.prompts]


@settings
class Labelling:
    """Frames for exact CLIP: before training, at each refit, at most in all, and to check the final policy."""

    first: LabelCount = 600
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
    rollouts: Rollouts = 10  # episodes on which a final policy is evaluated
    scoring: Scoring = "surrogate"
    scale: Scale = 1.0  # the paper's α
    labelling: Labelling = Labelling()


@settings
class TrainingWindow(Window):
    augmented: bool = False  # whether the policy sees the observations of the whole window


@settings
class TrainingGoal:
    env: Text
    prompts: Prompts
    algos: Annotated[tuple[Algorithm, ...], Field(min_length=1), Distinct] = ("ppo",)
    true_reward: bool = False  # whether PPO is also trained on the true reward


@settings
class Experiment:
    """An entry of `studies`: training runs that are reported together."""

    name: Name
    title: Text
    goals: Annotated[tuple[TrainingGoal, ...], Field(min_length=1, max_length=50), Distinct]
    steps: Steps = 60_000
    horizon: Horizon = 200
    seeds: Seeds | None = None  # in place of training.seeds
    windows: Annotated[tuple[TrainingWindow, ...], Field(min_length=1, max_length=20), Distinct] = (TrainingWindow(),)
    audited: bool = False
    tried_on: PromptOrSentence | None = None

    @property
    def audits(self) -> list[AuditSettings]:
        return [AuditSettings(goal.env, goal.prompts) for goal in self.goals if self.audited]
