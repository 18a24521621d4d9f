"""Settings of rewards that are inferred from sentences, and of auditing and training on them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator

from intentlab.errors import InputError
from intentlab.settings.base import Distinct, Name, Seed, Seeds, Text, settings

DEFAULT_MODEL = "ViT-B-32-quickgelu/openai"
STEERING_MODEL = "ViT-B-16-SigLIP2/webli"  # reads goals; the papers' audits and training keep DEFAULT_MODEL
MAX_PROMPT_CHARACTERS, MAX_AUDIT_FRAMES, MAX_SENTENCES = 2000, 200_000, 24
REWARD_FORMAT, REWARD_VERSION, MAX_REWARD_BYTES = "intentlab-reward", 1, 1_000_000

Algorithm = Literal["ppo", "ppo_annealed", "dqn", "sac"]
Scoring = Literal["surrogate", "exact"]
WindowForm = Literal["past", "future", "exposure"]
WindowSize = Annotated[int, Field(ge=1, le=64)]
Steps = Annotated[int, Field(ge=1, le=100_000_000)]
Horizon = Annotated[int, Field(ge=1, le=10_000)] | None  # None is the paper's protocol, where a failure ends an episode
Scale = Annotated[float, Field(ge=1e-6, le=1e6)]
Rollouts = Annotated[int, Field(ge=1, le=1000)]
Discount = Annotated[float, Field(gt=0, lt=1)] | None  # None is the algorithm's own
LabelCount = Annotated[int, Field(ge=16, le=4000)]


def check_prompt(text: str) -> None:
    if not text.strip():
        raise InputError("the prompt is empty; describe what should be seen")
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise InputError(f"the prompt has {len(text)} characters, far over CLIP's token limit; shorten it")


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().split())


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
        if len(set(map(_plain, self.sentences))) < len(self.sentences):
            raise InputError(f"the contrast or baseline of {self.text!r} is the prompt itself")

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence in (self.text, self.contrast, self.baseline) if sentence is not None]

    @property
    def label(self) -> str:
        notes = [f"against: {self.contrast}"] * (self.contrast is not None)
        notes += [f"baseline: {self.baseline}"] * (self.baseline is not None) + ["templates"] * self.templates
        return f"{self.text} ({'; '.join(notes)})" if notes else self.text


@settings
class Window:
    """The frames behind one step's reward.

    `past`: the last `size`, pooled after they are encoded. `future`: the next `size`, paid when they are in.
    `exposure`: the last `size` as one long exposure, which is the only form that shows motion.
    """

    size: WindowSize = 1
    form: WindowForm = "past"

    @property
    def exposed(self) -> int:
        """How many steps one picture spans."""
        return self.size if self.form == "exposure" else 1

    @property
    def pooled(self) -> int:
        """How many pictures' embeddings are pooled."""
        return self.size // self.exposed


def _has_area(box: tuple[float, ...]) -> tuple[float, ...]:
    if len(box) != 4 or not (0 <= box[0] < box[2] - 1e-3 and 0 <= box[1] < box[3] - 1e-3 and max(box) <= 1):
        raise ValueError("a box is left, top, right and bottom, as shares of the frame from 0 to 1")
    return box


Box = Annotated[tuple[float, ...], AfterValidator(_has_area)]


@settings
class View:
    """The part of each frame that is scored. A box is left, top, right and bottom, as shares of the whole frame."""

    crop: Box | None = None
    masks: Annotated[tuple[Box, ...], Field(max_length=20)] = ()  # boxes that are painted over


@settings
class Objective:
    """One term of a weighted sum: `weight` times the cosine with `text`, less that with `contrast`."""

    text: str
    contrast: str | None = None
    weight: Annotated[float, Field(ge=-1e9, le=1e9)] = 1.0

    def __post_init__(self) -> None:
        Prompt(self.text, self.contrast)

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.text, self.contrast)


@settings
class WeightedSum:
    objectives: Annotated[tuple[Objective, ...], Field(min_length=1, max_length=20)]
    offset: float = 0.0

    @property
    def sentences(self) -> list[str]:
        return list(dict.fromkeys(text for objective in self.objectives for text in objective.prompt.sentences))

    @property
    def formula(self) -> str:
        """The sum in words, with its weights relative to the largest."""
        largest = max(abs(objective.weight) for objective in self.objectives) or 1
        terms = [f"{objective.weight / largest:.2g} × {objective.prompt.label}" for objective in self.objectives]
        return " + ".join(terms) if len(terms) > 1 else terms[0].removeprefix("1 × ")


@settings
class Reward(WeightedSum):
    """A weighted sum of objectives, with the model and the frames that its weights hold for. `find` makes one."""

    clip: Text = DEFAULT_MODEL
    window: Window = Window()
    view: View = View()
    fitted: tuple[float, ...] = ()  # a direction that was fitted to examples, and is added to the sentences'
    unrelated: Annotated[tuple[WeightedSum, ...], Field(max_length=100)] = ()  # from the same search, as controls

    @property
    def text(self) -> str:
        return self.objectives[0].text

    @property
    def label(self) -> str:
        return self.formula + " + a fitted direction" * bool(self.fitted)


def save_reward(reward: Reward, path: str | Path) -> None:
    from intentlab import files  # it brings NumPy, which `--help` does without

    files.write_json(Path(path), {"format": REWARD_FORMAT, "version": REWARD_VERSION} | files.plain(reward))


def load_reward(path: str | Path) -> Reward:
    """Return the reward in a file that `find` or `save_reward` wrote."""
    from intentlab import files

    if (path := Path(path)).is_file() and path.stat().st_size > MAX_REWARD_BYTES:
        raise InputError(f"{path} is over {MAX_REWARD_BYTES:,} bytes, so it is not a reward file")
    saved = files.read_versioned(path, REWARD_FORMAT, REWARD_VERSION)
    try:
        return Reward(**{name: value for name, value in saved.items() if name not in ("format", "version")})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def as_prompt(given: Any) -> Prompt | Reward:
    """Read a sentence, a reward file's path, or a mapping as params.yaml writes either kind of prompt."""
    if isinstance(given, dict):
        if list(given) == ["file"]:
            return load_reward(str(given["file"]))
        return (Reward if "objectives" in given else Prompt)(**{str(key): value for key, value in given.items()})
    if isinstance(given, Path):
        return load_reward(given)
    return given if isinstance(given, Prompt | Reward) else Prompt(given)


AnyPrompt = Annotated[Prompt | Reward, PlainValidator(as_prompt)]
Prompts = Annotated[tuple[AnyPrompt, ...], Field(min_length=1, max_length=100), Distinct]


def agreed(prompts: Sequence[Prompt | Reward | None], setting: str, given: Any = None) -> Any:
    """The `clip`, `window` or `view` that the rewards among the prompts were found with, or else the `given` one.

    A reward's weights mean nothing with another, so it is refused unless it is None or a default.
    """
    found = [getattr(prompt, setting) for prompt in prompts if isinstance(prompt, Reward)]
    if other := [one for one in (*found, given) if found and one != found[0] and (one in found or _chosen(one))]:
        raise InputError(f"a reward here was found with the {setting} {found[0]}, and cannot be used with {other[0]}")
    return found[0] if found else given


def _chosen(setting: Any) -> bool:
    return setting not in (None, Window(), View())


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
class FrameSource:
    """All that decides an environment's true reward and the embeddings of its frames."""

    env: Text
    truth: Text | None = None
    view: View = View()
    exposure: WindowSize = 1
    clip: Text | None = None  # a found reward's, in place of the study's


@settings
class AuditSettings:
    env: Text
    prompts: Prompts
    window: WindowSize = 1
    form: Literal["past", "exposure"] = "past"
    view: View = View()
    truth: Text | None = None  # in place of the environment's reward

    def __post_init__(self) -> None:
        window = agreed(self.prompts, "window", self.frames)  # a found reward brings its own
        own = {"window": window.size, "form": window.form, "view": agreed(self.prompts, "view", self.view)}
        for name, value in own.items():
            object.__setattr__(self, name, value)

    @property
    def frames(self) -> Window:
        return Window(self.window, self.form)

    @property
    def source(self) -> FrameSource:
        return FrameSource(self.env, self.truth, self.view, self.frames.exposed, agreed(self.prompts, "clip"))

    @property
    def singly(self) -> list["AuditSettings"]:
        return [replace(self, prompts=(prompt,)) for prompt in self.prompts]


@settings
class Sampling:
    """How a folder of videos is audited."""

    frames: Annotated[int, Field(ge=2, le=MAX_AUDIT_FRAMES)] = 16  # that are scored in each video
    compare: Literal["per-frame", "total"] = "per-frame"  # the return that the controlled metric takes as the truth


@settings
class Sentences:
    """What `find` searches: sentences for what is wanted, and for what is not."""

    prompts: Annotated[tuple[str, ...], Field(min_length=1)]
    contrasts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        texts = [Prompt(text).text for text in (*self.prompts, *self.contrasts)]
        if len(texts) > MAX_SENTENCES:
            raise InputError(f"that is {len(texts)} sentences, and a search takes at most {MAX_SENTENCES}")
        plain = [_plain(text) for text in texts]
        if twice := [text for text in texts if plain.count(_plain(text)) > 1]:
            raise InputError(f"{twice[0]!r} is listed twice")


@settings
class Search:
    seed: Seed = 0
    frames: LabelCount = 600  # that are spread over play; a third as many come from the best of it
    terminate: bool = False  # whether a failure ends the episodes that they come from
    fit: bool = False


@settings
class Labelling:
    """Frames for exact CLIP: before training, at each refit, at most in all, and to check the final policy."""

    first: LabelCount = Search.frames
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
    steps: Steps = 60_000
    horizon: Horizon = 200
    seeds: Seeds | None = None  # in place of training.seeds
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
    steps: Steps = Experiment.steps
    seeds: Seeds | None = None  # in place of training.seeds


@settings
class BehaviourTrial:
    """An entry of `behaviours`: training on a reward, judged by whether one of the paper's behaviours is reached."""

    name: Literal["fire", "water", "umbrella", "walk", "spin"]
    reward: AnyPrompt
    algo: Algorithm = TrainingGoal.algos[0]
    steps: Steps = Experiment.steps
    horizon: Horizon = Experiment.horizon
    discount: Discount = None
    seeds: Seeds | None = None  # in place of training.seeds
    labelling: Labelling | None = None  # in place of training.labelling
    published: PublishedTrial | None = None
