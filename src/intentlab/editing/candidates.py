"""Vectors that might keep the wanted behaviour and lose the unwanted ones."""

from functools import cached_property

import numpy as np

from intentlab.arrays import Array
from intentlab.goals.embedding import Embedder

LINE = (-0.3, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
PROJECTIONS = (0.5, 1.0, 1.5)
POWERS = (1, 2, 4, 8, 16, 32)
STRETCHES = (0.5, 1.0, 2.0)
LOCAL_AXES = 24


class Proposals:
    """Each method gives vectors (n, z) at the agent's own length."""

    def __init__(self, embedder: Embedder, rewards: Array) -> None:
        """`rewards` (states, goals) has the wanted goal first."""
        self._embedder, self._project = embedder, embedder.agent.project
        self._wanted, self._unwanted = rewards[:, 0], rewards[:, 1:]
        vectors = embedder.embed(rewards)
        self.base, self._avoided = vectors[0], vectors[1:].astype(np.float64)

    def line(self) -> Array:
        """z₁ − λ·z₂."""
        return self._project(self.base - np.outer(LINE, self._avoided.mean(axis=0)))

    def projection(self) -> Array:
        """z₁ less a multiple of its projection on the unwanted vectors, as the paper's introduction has it."""
        shadow = self._avoided.T @ np.linalg.lstsq(self._avoided.T, self.base, rcond=1e-6)[0]
        return self._project(self.base - np.outer(PROJECTIONS, shadow))

    def products(self) -> Array:
        """Embeddings of r₁·(1 − r₂)ᵏ, and shorter and longer steps towards them."""
        spared = (1 - self._unwanted).clip(0, 1).prod(axis=1)
        rewards = self._wanted[:, None] * spared[:, None] ** np.array(POWERS)
        rewards = rewards[:, rewards.any(axis=0)]
        steps = self._embedder.embed(rewards * self._wanted.max() / rewards.max(axis=0)) - self.base
        return self._project(np.concatenate([self.base + stretch * steps for stretch in STRETCHES]))

    @cached_property
    def _axes(self) -> Array:
        """How B varies among states that do the wanted task fairly well: the ways there are of doing it."""
        weights = (self._wanted / self._wanted.max()) ** 3
        weights /= weights.sum()
        centred = self._embedder.backward - weights @ self._embedder.backward
        variances, axes = np.linalg.eigh((centred.T * weights) @ centred)
        scaled = (axes * variances.clip(0) ** 0.25).T[-LOCAL_AXES:]
        return scaled * np.linalg.norm(self.base) / max(np.linalg.norm(scaled), 1e-12)

    def nearby(self, best: Array, count: int, random: np.random.Generator) -> Array:
        """Steps of many sizes from the best vectors so far (n, z), along those axes and between the vectors."""
        parents = best[np.minimum(random.geometric(0.45, count), len(best)) - 1]
        sizes = np.exp(random.uniform(np.log(0.06), np.log(0.6), (count, 1)))
        noise = sizes * (random.normal(size=(count, len(self._axes))) @ self._axes)
        onward = random.uniform(-0.3, 0.6, (count, 1)) * (parents - best[random.integers(len(best), size=count)])
        return self._project(parents + noise + onward)

    def milder(self, z: Array) -> Array:
        return self._project(self.base + np.outer([0.7, 0.4], z - self.base))
