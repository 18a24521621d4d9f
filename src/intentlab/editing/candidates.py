"""Vectors that might do the wanted task well, and lose any unwanted behaviours."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from intentlab.arrays import Array
from intentlab.goals.embedding import Embedder
from intentlab.states import States
from intentlab.tasks.task import Task

LINE = (0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0)
PROJECTIONS = (0.5, 1.0, 1.5)
POWERS = (1, 2, 4, 16)
STRETCHES = (0.5, 1.0, 2.0)
CLUSTERS, CLUSTER_ROUNDS, NEAREST_TASKS = 14, 8, 6
DRAWN_STATES = 2000  # that are clustered, or whose variation gives the axes of a local search
RANKING_STATES = 10_000  # on which the standard tasks are ranked, or a reward is narrowed
AXES = 32
NARROWED, NARROW_FEATURES = 48, 5  # rewards, and the most features that one asks for
NARROW_WIDTH = 0.5  # standard deviations within which it asks for each
FLATTENINGS = (0.1, 0.5, 1.0)  # powers of the wanted reward in them
CORRECTIONS = (0.1, 0.2, 0.4, 0.8)  # as shares of a vector's length


@dataclass(frozen=True)
class Directions:
    """The directions in which a local search varies one vector."""

    axes: Array  # (axes, z) along which B varies most. Unit noise on all of them is as long as the vector.
    slopes: Array  # (features, z) how B changes with each one feature of the body, each as long as the vector

    def draw(self, count: int, random: np.random.Generator) -> Array:
        """Draw steps (count, z) as long as the vector. Half mix all the axes, and half change one feature."""
        mixed = random.normal(size=(count, len(self.axes))) @ self.axes
        single = random.choice([-1, 1], (count, 1)) * self.slopes[random.integers(len(self.slopes), size=count)]
        return np.where(random.random((count, 1)) < 0.5, mixed, single)


def _clusters(points: Array, count: int, random: np.random.Generator) -> list[Array]:
    """Return the rows of each cluster that k-means finds from a k-means++ start. Equal points are never split."""
    centres, nearest = list[Array](), np.full(len(points), np.inf)
    while len(centres) < count and nearest.max() > 1e-12:
        centres.append(points[random.choice(len(points), p=nearest / nearest.sum() if centres else None)])
        nearest = np.minimum(nearest, ((points - centres[-1]) ** 2).sum(axis=1))
    means = np.array(centres)
    for _ in range(CLUSTER_ROUNDS):
        labels = np.argmin((means**2).sum(axis=1) - 2 * points @ means.T, axis=1)
        members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        means = np.array([points[rows].mean(axis=0) for rows in members])
    return members


class Proposals:
    """Each method gives candidates (n, z) at the length that the agent was trained on."""

    def __init__(self, embedder: Embedder, rewards: Array, standard: Sequence[Task] = (), seed: int = 0) -> None:
        """`rewards` (states, goals) are on the embedder's states, and have the wanted goal first."""
        self._embedder, self.project, self._standard, self._seed = embedder, embedder.agent.project, standard, seed
        self._wanted, self._spared = rewards[:, 0].clip(0), (1 - rewards[:, 1:]).clip(0, 1).prod(axis=1)
        self.base = embedder.embed(rewards[:, :1])[0]
        self._avoided = embedder.embed(rewards[:, 1:], played=False).astype(np.float64)

    def _embedded(self, rewards: Array) -> Array:
        """Embed each reward (states, n) that is not zero everywhere, scaled to the wanted reward's maximum."""
        rewards = rewards[:, rewards.any(axis=0)]
        return self._embedder.embed(rewards * self._wanted.max() / rewards.max(axis=0))

    def line(self) -> Array:
        """Return z₁ − λ·z₂ for several λ."""
        return self.project(self.base - np.outer(LINE, self._avoided.mean(axis=0)))

    def projection(self) -> Array:
        """Return z₁ less multiples of its projection on the unwanted vectors, as the paper's introduction has it."""
        shadow = self._avoided.T @ np.linalg.lstsq(self._avoided.T, self.base, rcond=1e-6)[0]
        return self.project(self.base - np.outer(PROJECTIONS, shadow))

    def products(self) -> Array:
        """Return the embeddings of r₁·(1 − r₂)ᵏ, and shorter and longer steps towards them."""
        steps = self._embedded(self._wanted[:, None] * self._spared[:, None] ** np.array(POWERS)) - self.base
        return self.project(np.concatenate([self.base + stretch * steps for stretch in STRETCHES]))

    def emphases(self, task: Task) -> Array:
        """Return embeddings of the wanted `task` made flatter and sharper, and with each of its terms stressed."""
        wanted = self._wanted[:, None] / self._wanted.max()
        terms = self._embedder.rewards([Task.of(term) for term in task.terms]).clip(0, 1)
        rewards = np.column_stack([wanted ** np.array([0.25, 0.5, 2, 6]), wanted * terms**3])
        return self._embedder.embed(rewards, played=False)

    def _drawn(self, weights: Array) -> Array:
        """Draw rows of the inference states with replacement, in proportion to `weights`."""
        return np.random.default_rng(self._seed).choice(len(weights), DRAWN_STATES, p=weights / weights.sum())

    def _from_standard_tasks(self, suitable: Array) -> Array:
        """Embed the standard tasks whose best states are most `suitable`, alone and multiplied by that."""
        every = slice(None, None, -(-len(suitable) // RANKING_STATES))
        rewards = self._embedder.agent.body.score(self._standard, self._embedder.states[every])
        best = (rewards / rewards.max(axis=0).clip(1e-12)) ** 8
        order = np.argsort(-(suitable[every] @ best) / best.sum(axis=0).clip(1e-12), kind="stable")
        nearest = self._embedder.rewards([self._standard[at] for at in order[:NEAREST_TASKS]])
        return self._embedded(np.column_stack([nearest, nearest * suitable[:, None]]))

    @cached_property
    def _ways(self) -> Array:
        suitable = (self._wanted / self._wanted.max()) ** 2 * self._spared
        if not suitable.any():
            return np.empty((0, len(self.base)), np.float32)
        suitable /= suitable.max()
        points = self._embedder.backward[self._drawn(suitable**5)]
        clusters = _clusters(points, CLUSTERS, np.random.default_rng(self._seed))
        found = self.project(np.array([points[rows].mean(axis=0) for rows in clusters]))
        return np.concatenate([found, self._from_standard_tasks(suitable)]) if self._standard else found

    def ways(self) -> Array:
        """Return other ways of doing the task: clusters of the states that suit all goals, and kindred tasks."""
        return self._ways

    def _features(self, states: States) -> Array:
        """Return the body's summary of some states, or an even spread of its columns if it has many."""
        summary = self._embedder.agent.body.measures(states).summary
        return summary[:, :: -(-summary.shape[1] // AXES)]

    def narrowed(self) -> Array:
        """Return embeddings of the wanted reward, each also asking for a few features of one state that earns it.

        The vector of a reward that very different states earn is a blur of them all, which may lead to none.
        """
        random, best = np.random.default_rng(self._seed), np.argsort(-self._wanted, kind="stable")[:RANKING_STATES]
        wanted, features = self._wanted[best] / self._wanted.max(), self._features(self._embedder.states[best])
        features = features / (NARROW_WIDTH * features.std(axis=0).clip(1e-9))
        rewards = np.zeros((len(self._wanted), NARROWED))
        for column, model in enumerate(random.choice(features, NARROWED, p=wanted**6 / (wanted**6).sum())):
            asked = random.permutation(len(model))[: random.integers(1, NARROW_FEATURES + 1)]
            distance = ((features[:, asked] - model[asked]) ** 2).sum(axis=1)
            rewards[best, column] = wanted ** random.choice(FLATTENINGS) / (1 + distance)
        return self._embedder.embed(rewards / rewards.max(axis=0), played=False)

    def corrections(self, visited: States) -> Array:
        """Return the unedited vector pushed away from B of the states that it leads to, as a controller would.

        Those states are stood in for by the nearest inference states.
        """
        if not len(visited):
            return self.base[None]
        every = slice(None, None, -(-len(self._wanted) // RANKING_STATES))
        known, seen = self._features(self._embedder.states[every]), self._features(visited[:: -(-len(visited) // 50)])
        known, seen = (features / known.std(axis=0).clip(1e-9) for features in (known, seen))
        nearest = np.argmin((known**2).sum(axis=1) - 2 * seen @ known.T, axis=1)
        error = self.base - self.project(self._embedder.backward[every][nearest].mean(axis=0))
        step = error * np.linalg.norm(self.base) / max(float(np.linalg.norm(error)), 1e-12)
        return self.project(self.base + np.outer(CORRECTIONS, step))

    def directions(self, start: Array) -> Directions:
        """Find how to vary `start`, from the states that do the wanted task and those that `start` values most."""
        backward, length = self._embedder.backward, np.linalg.norm(start)
        valued = np.argsort(-(backward @ start), kind="stable")[: min(DRAWN_STATES, max(len(backward) // 10, 2))]
        samples = valued, self._drawn((self._wanted / self._wanted.max()) ** 3)
        variances, axes = np.linalg.eigh(np.atleast_2d(sum(np.cov(backward[rows].T) for rows in samples)))
        axes, rows = (axes * variances.clip(0) ** 0.25).T[-AXES:], np.concatenate(samples)
        features = self._features(self._embedder.states[rows])
        features = (features - features.mean(axis=0)) / features.std(axis=0).clip(1e-9)
        slopes = np.linalg.lstsq(features, backward[rows], rcond=1e-3)[0]
        return Directions(
            axes * length / max(np.linalg.norm(axes), 1e-12),
            slopes * length / np.linalg.norm(slopes, axis=1, keepdims=True).clip(1e-12),
        )

    def scaled(self, z: Array, shares: Sequence[float]) -> Array:
        """Return the vectors that lie those `shares` of the way from the unedited one to `z`."""
        return self.project(self.base + np.outer(shares, z - self.base))
