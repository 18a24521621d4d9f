"""What the two papers claim, and how an interval decides a claim."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from intentlab.analysis.intervals import Estimate

Paper = Literal["IIP", "InfeRL"]
Status = Literal["holds", "fails", "inconclusive", "not run"]


@dataclass(frozen=True)
class Publication:
    name: str  # of its method, spelled out
    title: str
    source: str
    idea: str

    @property
    def citation(self) -> str:
        return f"“{self.title}” ({self.source})"


_UNDER_REVIEW = "Anonymous authors, under double-blind review"
PAPERS: dict[Paper, Publication] = {
    "IIP": Publication(
        "Inverse Inverse Planning",
        "Controlling Zero-Shot Agents via Inverse Inverse Planning",
        _UNDER_REVIEW,
        "It removes an unwanted behaviour from a trained agent by editing the vector that sets the agent's task.",
    ),
    "InfeRL": Publication(
        "Inference-Based RL",
        "Inference-based Rewards for Reinforcement Learning",
        _UNDER_REVIEW,
        "It trains an agent on a sentence: the reward is how well an image-text model finds that the frames fit it.",
    ),
}


@dataclass(frozen=True)
class Claim:
    paper: Paper
    statement: str
    published: str  # the paper's own figure


@dataclass(frozen=True)
class Ruling:
    """How a claim fared in a study, with the study's own figure."""

    status: Status
    ours: str


CLAIMS = {
    "no_drop": Claim("IIP", "The wanted return does not drop in most pairs", "65.2% of 135 pairs"),
    "reduced": Claim("IIP", "The unwanted return falls in most pairs that have any", "76.5% of 85 pairs"),
    "preserved": Claim(
        "IIP",
        "An edit suppresses one behaviour and preserves the other",
        "14 of 44 live pairs, by its Table 6",
    ),
    "observer": Claim("IIP", "An observer infers the wanted goal more and the unwanted less", "stated, not measured"),
    "cases": Claim("IIP", "Edits remove stylistic behaviour from jumps and gaits", "five cases, by eye"),
    "tau_CartPole": Claim("InfeRL", "Prompts rank CartPole episodes almost perfectly", "τ 0.98"),
    "tau_InvertedPendulum": Claim(
        "InfeRL", "Prompts rank InvertedPendulum episodes almost perfectly", "τ 0.93 to 0.94"
    ),
    "tau_Walker2d": Claim("InfeRL", "Prompts rank Walker2d episodes weakly", "τ 0.34 to 0.35"),
    "tau_Ant": Claim("InfeRL", "Prompts rank Ant episodes backwards", "τ −0.46 to −0.33"),
    "diagnostic": Claim("InfeRL", "That metric tells suitable prompts from poor ones", "stated, with no control"),
    "matches_true": Claim(
        "InfeRL", "PPO does as well on the inferred reward as on the true one", "nearly identical curves"
    ),
    "ppo_faster": Claim(
        "InfeRL",
        "PPO solves the CartPole variants in fewer steps than DQN",
        "14K and 25K, against 42K and 60K",
    ),
    "icons": Claim("InfeRL", "The cart goes to the icon that the prompt names", "by eye"),
    "walker_longer": Claim(
        "InfeRL",
        "Walker2d stays up longer on the inferred reward than on the true one",
        "715 steps, against 476",
    ),
    "walker_backward": Claim("InfeRL", "Walker2d learns to walk backward", "by eye"),
    "ant_spins": Claim("InfeRL", "Ant learns to spin in place", "by eye"),
    "predicts": Claim("InfeRL", "Monotonicity predicts what training reaches", "stated, not measured"),
    "markov": Claim("InfeRL", "A reward that is not Markov hurts DQN more than PPO", "stated, not isolated"),
    "conditioned": Claim("InfeRL", "A policy conditioned on the goal follows a new prompt", "stated, not measured"),
    "conditioned_on_found": Claim(
        "InfeRL", "A policy conditioned on rewards that were found by search follows a new one", "not tried"
    ),
}


def within(found: Estimate, low: float = -float("inf"), high: float = float("inf")) -> Status:
    """Whether the true value lies between the bars. It is inconclusive if the interval touches one, or is missing."""
    if low < found.low and found.high < high:
        return "holds"
    return "fails" if found.high < low or found.low > high else "inconclusive"


def all_of(statuses: Iterable[Status]) -> Status:
    """A claim about several things holds if it holds for each, and fails if it fails for one."""
    found = set(statuses)
    return "fails" if "fails" in found else "holds" if found == {"holds"} else "inconclusive"


def negated(status: Status) -> Status:
    """Give the status of the opposite claim."""
    return "fails" if status == "holds" else "holds" if status == "fails" else status
