"""Every setting in params.yaml, with its range."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Seed = Annotated[int, Field(ge=0, lt=1_000_000)]
Seeds = Annotated[list[Seed], Field(min_length=1, max_length=100)]
Text = Annotated[str, Field(min_length=1, max_length=2100)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Algorithms = Annotated[list[Literal["ppo", "dqn"]], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    @field_validator("*")
    @classmethod
    def _no_repeats(cls, value: object) -> object:
        if isinstance(value, list) and (twice := [item for at, item in enumerate(value) if item in value[:at]]):
            raise ValueError(f"{twice[0]!r} is listed twice")
        return value


class AgentParams(Section):
    name: Text
    revision: Text | None
    buffer: Text | None
    xml: Text | None
    start: Literal["Default", "Fall", "DefaultAndFall"]


class ClipParams(Section):
    model: Text
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class PairsParams(Section):
    tasks: Annotated[list[Text], Field(min_length=2, max_length=500)] | None
    per_task: int = Field(ge=1, le=100)
    seed: Seed
    sampling: Literal["stream", "published"]


class EmbeddingParams(Section):
    weighting: Literal["softmax", "plain"]
    samples: Annotated[int, Field(ge=100, le=500_000)] | None


class BisectionParams(Section):
    target: float = Field(ge=0, lt=1)
    tolerance: float = Field(gt=0, le=300)
    max_steps: int = Field(ge=1, le=1000)
    lower: float = Field(ge=-100, le=0)
    upper: float = Field(gt=0, le=100)
    search_seeds: int = Field(ge=1, le=100)


class GuardedParams(Section):
    floor: float = Field(gt=0, le=1)
    target: float = Field(ge=0, lt=1)
    rounds: int = Field(ge=0, le=200)
    confirmation_seeds: int = Field(ge=2, le=100)
    seed: Seed
    objective: Literal["return", "observer"]


class ObserverParams(Section):
    plans: int = Field(ge=4, le=32)


class EvaluationParams(Section):
    seeds: Seeds


class VideoParams(Section):
    size: int = Field(ge=64, le=640, multiple_of=2)
    stride: int = Field(ge=1, le=50)


class Case(Section):
    name: Name
    wanted: Text
    avoid: list[Text] = Field(min_length=1, max_length=8)
    method: Literal["guarded", "bisection"] = "guarded"
    judged_by: Text | None = None


class Posture(Section):
    task: Text
    tuning: list[Text] = []
    held_out: list[Text] = []


class PostureAudit(Section):
    truth: Text
    prompts: list[Text] = Field(min_length=1, max_length=100)


class WordsParams(Section):
    poses: Annotated[int, Field(ge=24, le=4000)] | None
    postures: list[Posture] = Field(max_length=100)
    audits: list[PostureAudit] = Field(max_length=100)


class PromptParams(Section):
    text: Text
    contrast: Text | None = None
    baseline: Text | None = None
    projection: float = Field(0.5, ge=0, le=1)
    templates: bool = False


Prompts = Annotated[list[Text | PromptParams], Field(min_length=1, max_length=100)]


class CollectionParams(Section):
    seed: Seed
    episodes: int = Field(ge=4, le=1000)
    max_steps: int = Field(ge=2, le=1000)
    segments: int = Field(ge=8, le=2000)
    segment_length: int = Field(ge=2, le=64)
    teacher_rounds: int = Field(ge=1, le=100)


class AuditParams(Section):
    env: Text
    prompts: Prompts
    window: int = Field(default=1, ge=1, le=64)


class LabellingParams(Section):
    first: int = Field(ge=16, le=4000)
    refit: int = Field(ge=4, le=1000)
    budget: int = Field(ge=16, le=4000)
    check: int = Field(ge=4, le=2000)


class TrainingParams(Section):
    seeds: Seeds
    rollouts: int = Field(ge=1, le=1000)
    scoring: Literal["surrogate", "exact"]
    scale: float = Field(ge=1e-6, le=1e6)
    labelling: LabellingParams


class WindowParams(Section):
    size: int = Field(default=1, ge=1, le=64)
    form: Literal["past", "future"] = "past"
    augmented: bool = False


class StudyGoal(Section):
    env: Text
    prompts: Prompts
    algos: Algorithms = ["ppo"]
    true_reward: bool = False


class Study(Section):
    name: Name
    title: Text
    goals: list[StudyGoal] = Field(min_length=1, max_length=50)
    steps: int = Field(ge=1, le=100_000_000)
    horizon: Annotated[int, Field(ge=1, le=10_000)] | None
    seeds: Seeds | None = None
    windows: list[WindowParams] = Field([WindowParams()], min_length=1, max_length=20)
    audited: bool = False
    tried_on: Text | PromptParams | None = None


class WalkerTrainingParams(Section):
    seed: Seed
    updates: int = Field(ge=200, le=100_000_000, multiple_of=200)


class Params(Section):
    version: Literal[1]
    agent: AgentParams
    clip: ClipParams
    pairs: PairsParams | None
    embedding: EmbeddingParams
    bisection: BisectionParams
    guarded: GuardedParams | None
    observer: ObserverParams | None
    evaluation: EvaluationParams
    video: VideoParams
    cases: list[Case] = Field(max_length=100)
    words: WordsParams
    collection: CollectionParams
    audits: list[AuditParams] = Field(max_length=100)
    training: TrainingParams
    studies: list[Study] = Field(max_length=100)
    walker_training: WalkerTrainingParams
