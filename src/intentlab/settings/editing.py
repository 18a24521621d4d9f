"""Settings of the zero-shot agent, and of editing and steering it."""

from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field

from intentlab.errors import InputError
from intentlab.settings.base import MAX_SEEDS, Distinct, Name, Seed, Seeds, Text, settings
from intentlab.settings.encoders import STEERING_MODEL, ClipSettings

Share = Annotated[float, Field(ge=0, lt=1)]
Start = Literal["Perturbed", "Default", "Fall", "DefaultAndFall"]
Method = Literal["guarded", "bisection"]
METHODS = ("published", "bisection", "guarded")  # in a study, bisection also runs as the paper ran it
Weighting = Literal["softmax", "plain"]
SearchObjective = Literal["return", "observer"]
Texts = Annotated[tuple[Text, ...], Field(max_length=100), Distinct]


@settings
class AgentSettings:
    """`name` is `walker`, a registered agent, a hub name or a folder. The rest are Meta Motivo's."""

    name: Text = "walker"
    revision: Text | None = None
    buffer: Text | None = None
    xml: Text | None = None
    start: Start | None = None  # None is the body's own, which differs from seed to seed


@settings
class Timing:
    """The length of an outside environment's episodes, and the steps for which an action is held."""

    episode_steps: Annotated[int, Field(ge=1, le=100_000)]
    action_repeat: Annotated[int, Field(ge=1, le=1000)] = 1


@settings
class Embedding:
    """How a reward becomes a task vector."""

    weighting: Weighting = "softmax"
    samples: Annotated[int, Field(ge=100, le=500_000)] | None = 100_000  # inference states to draw; None is all
    seed: Annotated[int, Field(ge=0)] = 0  # of that draw


@settings
class Pairs:
    """Which unwanted goals are drawn for each wanted one."""

    tasks: Annotated[tuple[Text, ...], Field(min_length=2, max_length=500), Distinct] | None = None  # or the standard
    per_task: Annotated[int, Field(ge=1, le=100)] = 3
    seed: Seed = 42
    sampling: Literal["stream", "published"] = "stream"
    strong: Annotated[int, Field(ge=1, le=1000)] | None = None  # strong pairs to draw, for comparing the methods

    def compared(self, drawn: int) -> int:
        """Count the pairs on which the methods are compared, where the paper's rule draws `drawn`."""
        return min(self.strong or drawn, drawn)


@settings
class Bisection:
    """Algorithm 1 of the IIP paper."""

    target: Share = 0.5  # of the base unwanted return
    tolerance: Annotated[float, Field(gt=0, le=300)] = 0.1  # in absolute return
    max_steps: Annotated[int, Field(ge=1, le=1000)] = 100
    lower: Annotated[float, Field(ge=-100, le=0)] = -1.0
    upper: Annotated[float, Field(gt=0, le=100)] = 1.0
    search_seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS)] = 3  # averaged by a search that is scored on other seeds


@settings
class Guard:
    """The guarded search."""

    floor: Annotated[float, Field(gt=0, le=1)] = 0.9  # share of the base wanted return to keep
    target: Share = 0.5  # of the base unwanted return: an edit that leaves no more has succeeded
    rounds: Annotated[int, Field(ge=0, le=200)] = 24  # of local search, at most
    confirmation_seeds: Annotated[int, Field(ge=2, le=MAX_SEEDS)] = 10
    seed: Seed = 0
    objective: SearchObjective = "return"
    aim: Share = 0.15  # of the base unwanted return: the search goes on past the target until it gets there


@settings
class Tuning:
    """The search for a vector that earns more of its own goal's reward."""

    rounds: Annotated[int, Field(ge=0, le=200)] = 10
    confirmation_seeds: Annotated[int, Field(ge=2, le=MAX_SEEDS)] = 10
    seed: Seed = 0


@settings
class ObserverSettings:
    plans: Annotated[int, Field(ge=4, le=32)] = 8  # rollouts that the observer makes for each goal


@settings
class Evaluation:
    seeds: Seeds = (0, 1, 2, 3, 4)


@settings
class Video:
    size: Annotated[int, Field(ge=64, le=640, multiple_of=2)] = 192  # pixels a panel
    stride: Annotated[int, Field(ge=1, le=50)] = 4  # control steps a frame


OneOrMany = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


@settings
class Case:
    """One named edit."""

    name: Name
    wanted: Text
    avoid: Annotated[tuple[Text, ...], Field(min_length=1, max_length=8), Distinct, OneOrMany]
    method: Method = "guarded"
    judged_by: Text | None = None  # a standard task that judges the unwanted side, and that the search never sees

    def __post_init__(self) -> None:
        if self.method == "bisection" and len(self.avoid) > 1:
            raise InputError("bisection avoids one goal; use guarded for several")

    @property
    def goals(self) -> list[str]:
        return [self.wanted, *self.avoid, *filter(None, [self.judged_by])]


@settings
class CaseEdit:
    """A case, with the settings of its method and not those of the other."""

    case: Case
    guarded: Guard | None = None
    bisection: Bisection | None = None


@settings
class Phrasings:
    """Sentences that should each steer the agent as `task` does, and keep it from `avoid`."""

    task: Text | None = None
    avoid: Text | None = None
    tuning: Texts = ()
    held_out: Texts = ()


Requests = Annotated[tuple[Phrasings, ...], Field(max_length=100), Distinct]
RequestKind = Literal["postures", "motions", "negations", "sequences", "impossible"]


@settings
class Trial:
    kind: RequestKind
    phrasings: Phrasings

    def __post_init__(self) -> None:
        asked, needed = self.phrasings, "avoid" if self.kind == "negations" else "task"
        if self.kind == "impossible" and (asked.task or asked.avoid):
            raise InputError("an entry of words.impossible has sentences only, and no task or avoid")
        if self.kind != "impossible" and not getattr(asked, needed):
            raise InputError(f"the key {needed!r} is missing from an entry of words.{self.kind}")

    @property
    def tasks(self) -> list[str]:
        return [name for name in (self.phrasings.task, self.phrasings.avoid) if name]

    @property
    def sentences(self) -> tuple[str, ...]:
        return self.phrasings.tuning + self.phrasings.held_out


@settings
class PostureAudit:
    truth: Text
    prompts: Annotated[Texts, Field(min_length=1)]


@settings
class WordsSettings:
    poses: Annotated[int, Field(ge=24, le=4000)] | None = None  # of the pose index; None takes the agent's own
    clip: ClipSettings = ClipSettings(STEERING_MODEL)  # for every goal that goes by pictures
    descriptions: bool = True  # without them, every sentence and image goes by pictures, whole
    postures: Requests = ()
    motions: Requests = ()
    negations: Requests = ()
    sequences: Requests = ()
    impossible: Requests = ()
    audits: Annotated[tuple[PostureAudit, ...], Field(max_length=100), Distinct] = ()

    @property
    def trials(self) -> list[Trial]:
        return [Trial(kind, asked) for kind in get_args(RequestKind) for asked in getattr(self, kind)]
