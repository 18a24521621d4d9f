"""What the two papers claim. Sections of the report say how each fared."""

from typing import Literal

Status = Literal["holds", "fails", "not run"]

# By name: the paper, the claim, and its published figure.
CLAIMS = {
    "no_drop": ("IIP", "The wanted return does not drop in most pairs", "65.2% of 135 pairs"),
    "reduced": ("IIP", "The unwanted return falls in most pairs that have any", "76.5% of 85 pairs"),
    "preserved": (
        "IIP",
        "An edit suppresses one behaviour and preserves the other",
        "14 of 44 live pairs, by its Table 6",
    ),
    "observer": ("IIP", "An observer infers the wanted goal more and the unwanted less", "stated, not measured"),
    "cases": ("IIP", "Edits remove stylistic behaviour from jumps and gaits", "five cases, by eye"),
    "tau_CartPole": ("InfeRL", "Prompts rank CartPole episodes almost perfectly", "τ 0.98"),
    "tau_InvertedPendulum": ("InfeRL", "Prompts rank InvertedPendulum episodes almost perfectly", "τ 0.93 to 0.94"),
    "tau_Walker2d": ("InfeRL", "Prompts rank Walker2d episodes weakly", "τ 0.34 to 0.35"),
    "tau_Ant": ("InfeRL", "Prompts rank Ant episodes backwards", "τ −0.46 to −0.33"),
    "diagnostic": ("InfeRL", "That metric tells suitable prompts from poor ones", "stated, with no control"),
    "matches_true": ("InfeRL", "PPO does as well on the inferred reward as on the true one", "nearly identical curves"),
    "ppo_faster": (
        "InfeRL",
        "PPO solves the CartPole variants in fewer steps than DQN",
        "14K and 25K, against 42K and 60K",
    ),
    "icons": ("InfeRL", "The cart goes to the icon that the prompt names", "by eye"),
    "walker_longer": (
        "InfeRL",
        "Walker2d stays up longer on the inferred reward than on the true one",
        "715 steps, against 476",
    ),
    "walker_backward": ("InfeRL", "Walker2d learns to walk backward", "by eye"),
    "ant_spins": ("InfeRL", "Ant learns to spin in place", "by eye"),
    "predicts": ("InfeRL", "Monotonicity predicts what training reaches", "stated, not measured"),
    "markov": ("InfeRL", "A reward that is not Markov hurts DQN more than PPO", "stated, not isolated"),
    "conditioned": ("InfeRL", "A policy conditioned on the goal follows a new prompt", "stated, not measured"),
}


def status(holds: bool) -> Status:
    return "holds" if holds else "fails"
