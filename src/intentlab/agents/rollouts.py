"""Many episodes at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.bodies.base import Body, States
from intentlab.tasks.suite import rewards
from intentlab.tasks.task import Task

EPISODE_STEPS = 300
BATCH = 256


@dataclass(frozen=True)
class Episodes:
    """`states` has the leading axes (episodes, steps). A failed episode holds its last sound state to the end."""

    body: Body
    states: States
    failed: Array  # (episodes,) where the simulation diverged

    def __getitem__(self, rows: Array | slice) -> "Episodes":
        return Episodes(self.body, self.states[rows], self.failed[rows])

    @property
    def flat(self) -> States:
        return States(*(array.reshape(-1, array.shape[2]) for array in vars(self.states).values()))

    def rewards(self, tasks: Sequence[Task]) -> Array:
        """(episodes, steps, tasks), NaN for a failed episode."""
        values = rewards(self.body, tasks, self.flat).reshape(len(self.failed), -1, len(tasks))
        return np.where(self.failed[:, None, None], np.nan, values)

    def returns(self, tasks: Sequence[Task]) -> Array:
        """(episodes, tasks)."""
        return np.ascontiguousarray(self.rewards(tasks).swapaxes(1, 2)).sum(axis=2)


def roll(agent: Agent, z: Array, seeds: Sequence[int], steps: int = EPISODE_STEPS) -> Episodes:
    """One episode for each row of `z` (n, z) and seed. A single vector serves every seed."""
    body, z = agent.body, np.array(np.broadcast_to(z, (len(seeds), z.shape[-1])), dtype=np.float32)
    qpos, qvel = body.start(seeds)
    kept = States(*(np.empty((len(z), steps, width)) for width in (body.model.nq, body.model.nv, body.model.nu)))
    failed = np.zeros(len(z), dtype=bool)
    with threadpool_limits(1, "blas"):  # idle BLAS threads spin, and would take the cores from the physics
        for step in range(steps):
            if step % agent.action_repeat == 0:
                ctrl = agent.act(body.observe(qpos, qvel), z)
            next_qpos, next_qvel = body.step(qpos, qvel, ctrl)
            failed |= np.isnan(next_qpos[:, 0])
            if failed.any():
                next_qpos[failed], next_qvel[failed] = qpos[failed], qvel[failed]
            qpos, qvel = next_qpos, next_qvel
            kept.qpos[:, step], kept.qvel[:, step], kept.ctrl[:, step] = qpos, qvel, ctrl
    return Episodes(body, kept, failed)


def roll_distinct(agent: Agent, z: Array, seeds: Sequence[int]) -> tuple[Episodes, Array]:
    """Each distinct vector of `z` (n, z) on every seed, and which episodes (n, seeds) belong to each row."""
    distinct, which = np.unique(z, axis=0, return_inverse=True)
    episodes = roll(agent, np.repeat(distinct, len(seeds), axis=0), list(seeds) * len(distinct))
    return episodes, which.reshape(-1, 1) * len(seeds) + np.arange(len(seeds))


class Arena:
    """Scores (vector, seed) pairs in batches, and never runs the same episode twice."""

    def __init__(self, agent: Agent, score: Callable[[Episodes], Array]) -> None:
        """`score` gives (episodes, columns)."""
        self.agent, self._score = agent, score
        self._starts: dict[int, bytes] = {}
        self._known: dict[bytes, Array] = {}

    @staticmethod
    def of_tasks(agent: Agent, tasks: Sequence[Task]) -> "Arena":
        return Arena(agent, lambda episodes: episodes.returns(tasks))

    def _key(self, z: Array, seed: int) -> bytes:
        if seed not in self._starts:
            self._starts[seed] = np.concatenate(self.agent.body.start([seed]), axis=1).tobytes()
        return z.astype(np.float32).tobytes() + self._starts[seed]

    def __call__(self, z: Array, seeds: Sequence[int]) -> Array:
        """(n, z) and n seeds to (n, columns)."""
        keys = [self._key(vector, seed) for vector, seed in zip(z, seeds, strict=True)]
        new = list({key: row for row, key in enumerate(keys) if key not in self._known}.values())
        for at in range(0, len(new), BATCH):
            rows = new[at : at + BATCH]
            scores = self._score(roll(self.agent, z[rows], [seeds[row] for row in rows]))
            self._known.update(zip((keys[row] for row in rows), scores, strict=True))
        return np.array([self._known[key] for key in keys])

    def cross(self, z: Array, seeds: Sequence[int]) -> Array:
        """Every vector (n, z) on every seed: (n, seeds, columns)."""
        return self(np.repeat(z, len(seeds), axis=0), list(seeds) * len(z)).reshape(len(z), len(seeds), -1)
