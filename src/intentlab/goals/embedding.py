"""Equation 3 of the IIP paper: from a reward to a task vector."""

from collections.abc import Sequence

import numpy as np

from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.settings.editing import Embedding
from intentlab.tasks.task import Task

SOFTMAX_SHARPNESS = 10
LEAST_SHARE = 1 / 400  # of the inference states, over which the weights of a vector that is played are spread


def softmax_weights(reward: Array, sharpness: float = SOFTMAX_SHARPNESS) -> Array:
    """Meta Motivo's weight r·softmax(sharpness·r) for each state, along the last axis. Its own sharpness is 10."""
    emphasis = np.exp(sharpness * (reward - reward.max(axis=-1, keepdims=True)))
    return reward * emphasis / emphasis.sum(axis=-1, keepdims=True)


def spread_weights(reward: Array) -> Array:
    """Soften the softmax of a reward (n,) until enough states count, by Kish's effective sample size.

    The few states that earn most of a hard reward tend to be moments of a fall, which no policy can keep up.
    """
    for sharpness in range(SOFTMAX_SHARPNESS, -1, -1):
        weights = softmax_weights(reward, sharpness)
        if weights.sum() ** 2 >= LEAST_SHARE * len(reward) * (weights @ weights):
            break
    return weights


class Embedder:
    """One draw of inference states, and one pass of B over them, serve every task."""

    def __init__(self, agent: Agent, settings: Embedding | None = None) -> None:
        self.agent, self._settings = agent, settings or Embedding()
        inference = agent.drawn(self._settings.samples, self._settings.seed)
        self.states, self.backward = inference.states, inference.backward.astype(np.float64)
        self._one_way = inference.one_way

    def rewards(self, tasks: Sequence[Task]) -> Array:
        """(states, tasks)."""
        return self.agent.body.score(tasks, self.states)

    def _weights(self, reward: Array, played: bool) -> Array:
        if self._settings.weighting == "plain":
            return reward / len(reward)
        if played and self._one_way:
            return self._one_way(spread_weights(reward))
        return softmax_weights(reward)

    def embed(self, reward: Array, played: bool = True) -> Array:
        """z = E[r·B(s)], or with Meta Motivo's weights softmax(10 r): (states, n) to (n, z).

        For an agent from `pretrain`, a vector that is to be `played` as it is stands for one way of earning the reward.
        """
        weights = np.array([self._weights(np.ascontiguousarray(column), played) for column in reward.T])
        return self.agent.project(weights.reshape(-1, len(reward)) @ self.backward)


def require_reward(names: Sequence[str], reward: Array) -> None:
    for name, column in zip(names, reward.T, strict=True):
        if not np.isfinite(column).all():
            raise InputError(f"the reward of {name!r} is not a number on some states")
        if not column.any():
            raise InputError(f"{name!r} pays nothing on any inference state, so the agent has no vector for it")
