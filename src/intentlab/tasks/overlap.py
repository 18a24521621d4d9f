"""How tasks compare on a sample of states. Some give a fair reward to almost anything, and others to little."""

import numpy as np

from intentlab.arrays import Array

NEARLY_BEST = 0.85  # of a task's best reward


def compatible(rewards: Array) -> bool:
    """Whether some state satisfies all of the tasks at once, from their `rewards` (states, tasks)."""
    return bool(rewards.prod(axis=1).max() >= NEARLY_BEST * rewards.max(axis=0).prod())


def specificity(levels: Array, rewards: Array) -> Array:
    """How much the mean rewards `levels` (tasks,) say: each times the surprisal of nearly as much in `rewards`."""
    return levels * -np.log(((rewards >= NEARLY_BEST * levels).sum(axis=0) + 1) / (len(rewards) + 1))
