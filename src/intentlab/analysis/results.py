"""What the workflow's steps on the zero-shot agent leave as JSON, and what analyses read back."""

from dataclasses import dataclass, field

from intentlab.arrays import Array
from intentlab.editing.bisection import Trace
from intentlab.editing.explain import Account
from intentlab.editing.guarded import GuardedResult

MEASURES = ["base_wanted", "edited_wanted", "base_unwanted", "edited_unwanted"]
RETURN_COLUMNS = ["wanted", "unwanted", "method", "seed", *MEASURES]  # of each `returns.csv`

Pair = tuple[str, str]  # the wanted goal and the unwanted one


@dataclass(frozen=True)
class AgentInfo:
    name: str
    label: str  # the report's words for it, such as "the built-in walker"
    body: str
    identity: str  # a hash of the weights
    revision: str | None  # on the hub
    buffer: str | None  # a hash of the inference states, where they lie apart from the weights
    papers: bool  # whether it is the IIP paper's own agent
    control_step: float  # seconds
    episode_steps: int


@dataclass(frozen=True)
class Survey:
    """Every standard task, run from its own vector on one seed."""

    seed: int
    tasks: list[str]
    returns: list[float]  # NaN where the episode diverged
    posterior: list[list[float]] | None  # the observer's, over the tasks, after each task's episode
    descriptions: dict[str, str] = field(default_factory=dict)  # of the tasks that have one
    terms: list[tuple[str, str]] = field(default_factory=list)  # each described term's name and description


@dataclass(frozen=True)
class Bisected:
    """One pair's bisection."""

    wanted: str
    unwanted: str
    trace: Trace


@dataclass(frozen=True)
class Ablated:
    """What a guarded search that lacks some of its parts chose."""

    vector: Array
    rollouts: int


@dataclass(frozen=True)
class Guarded:
    """One pair's guarded search."""

    wanted: str
    unwanted: str
    base: Array
    finding: GuardedResult
    ablation: dict[str, Ablated]


@dataclass(frozen=True)
class Evaluated:
    """One pair on one evaluation seed: by method, its episodes before and after the edit. None has diverged."""

    wanted: str
    unwanted: str
    seed: int
    accounts: dict[str, tuple[Account | None, Account | None]]  # for bisection and guarded
    scales: dict[str, str] = field(default_factory=dict)  # how each reward function that leaves [0, 1] is scored
    spreads: dict[str, float] = field(default_factory=dict)  # of the body's plain measures, over the inference states
    descriptions: dict[str, str] = field(default_factory=dict)  # of the two goals, in plain words
