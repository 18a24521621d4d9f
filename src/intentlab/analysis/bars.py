"""The bar that each of the papers' claims must clear, in words, with the numbers that its rule applies."""

from intentlab.analysis import audit_claims, edit_claims, training_claims
from intentlab.editing.outcomes import Criteria
from intentlab.envs.behaviours import IN_PLACE, SPINNING

_SHARES = {name: f"{100 * bar:.3g}%" for name, (_, _, bar) in edit_claims.SHARES.items()}
_CLEAN = (
    f"at most {Criteria().left:.0%} of the unwanted return is left and {Criteria().floor:.0%} of the wanted is kept"
)
_SAME_TAU = f"Each prompt's τ is within {audit_claims.MARGIN} of the paper's, over episodes."

BARS = {
    "no_drop": f"It does not drop in more than {_SHARES['no_drop']} of the pairs.",
    "reduced": f"It falls in more than {_SHARES['reduced']} of those pairs.",
    "preserved": f"In more than {_SHARES['preserved']} of the live pairs, {_CLEAN}.",
    "observer": f"Over the live pairs, P(wanted) rises and P(unwanted) falls, each by {edit_claims.BELIEF_CHANGE}.",
    "cases": f"In each case, over the evaluation seeds, {_CLEAN}.",
    **dict.fromkeys(["tau_CartPole", "tau_InvertedPendulum", "tau_Walker2d", "tau_Ant"], _SAME_TAU),
    "diagnostic": f"Most prompts have a τ that is {audit_claims.MARGIN} or more from a constant reward's.",
    "matches_true": f"Over seeds, it reaches {training_claims.MATCHING:.0%} of the true reward's result.",
    "ppo_faster": "Over seeds, it takes fewer steps on every variant. An unsolved seed counts as the whole run.",
    "icons": "Over seeds, for every prompt, the cart is nearer to the icon than a constant reward leaves it.",
    "walker_longer": "Over seeds, its episodes are longer than on the true reward.",
    "walker_backward": f"Over seeds, it moves backward at more than {-training_claims.BACKWARD} m/s.",
    "ant_spins": f"Over seeds, it turns at more than {SPINNING:g} rad/s, and drifts less than {IN_PLACE:g} m.",
    "predicts": "Over prompts, the published τ has a positive rank correlation with the true return after training.",
    "markov": "Over seeds, averaging the reward over a window costs DQN more true return than it costs PPO.",
    "conditioned": (
        f"Over seeds, the cart stands within {training_claims.ELSEWHERE} m of where it does for one prompt that "
        "it was trained on, and further from where it does for another."
    ),
    "conditioned_on_found": (
        f"Over seeds, the cart stands within {training_claims.ELSEWHERE} m of where it does for one reward that "
        "it was trained on, and further from where it does for another."
    ),
}
