"""A lower bound on the unwanted return of any behaviour that keeps the wanted one."""

import numpy as np

from intentlab.arrays import Array

MAX_MULTIPLIER, HALVINGS = 1e3, 40


def least_return(wanted: Array, unwanted: Array, floor: float, steps: int) -> float:
    """Bound the unwanted return of episodes of at most `steps` whose mean wanted return is `floor` or more.

    `wanted` and `unwanted` are the rewards r₁ and r₂ of some states, and the bound holds for any behaviour that
    passes through those states alone. For every λ ≥ 0, the mean of r₂ is at least the minimum over states of
    r₂ − λ(r₁ − floor / steps). That is concave in λ, so its maximum is found by bisecting on its slope.
    """
    # The added state stands for the steps after an episode's end, which earn nothing.
    surplus, unwanted = np.append(wanted, 0) - floor / steps, np.append(unwanted, 0)
    low, high = 0.0, MAX_MULTIPLIER
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if surplus[np.argmin(unwanted - middle * surplus)] < 0 else (low, middle)
    return steps * float((unwanted - low * surplus).min())
