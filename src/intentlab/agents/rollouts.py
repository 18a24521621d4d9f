"""Many episodes at once."""

from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from intentlab.agents.episodes import Episodes
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.states import States
from intentlab.tasks.task import Task

STEPS_IN_MEMORY = 256 * 300  # of all the episodes that are played before they are scored


def stage_starts(steps: int, stages: int) -> list[int]:
    """The first step of each of the stages that share an episode equally."""
    return [stage * steps // stages for stage in range(stages)]


def roll(agent: Agent, z: Array, seeds: Sequence[int], steps: int | None = None) -> Episodes:
    """One episode for each row of `z` (n, z) and seed, of at most `steps`. A single vector serves every seed.

    With `z` (n, stages, z) the agent is given each stage's vector in turn.
    """
    body, count, steps = agent.body, len(seeds), steps or agent.body.episode_steps
    z = z if z.ndim == 3 else z[..., None, :]
    z, actions = np.array(np.broadcast_to(z, (count, *z.shape[-2:])), np.float32), np.empty((count, body.action_size))
    stage = np.searchsorted(stage_starts(steps, z.shape[1]), np.arange(steps), side="right") - 1
    lengths, failed, kept = np.zeros(count, int), np.zeros(count, bool), {}
    with threadpool_limits(1, "blas"):  # idle BLAS threads spin, and would take the cores from the physics
        for first in range(0, count, body.batch_size):
            batch = seeds[first : first + body.batch_size]
            simulation, running = body.simulate(batch), np.arange(len(batch))
            with agent.playing():
                for step in range(steps):
                    rows = first + running
                    if step % agent.action_repeat == 0:
                        actions[rows] = agent.act(simulation.observe(running), z[rows, stage[step]])
                    states, diverged, ended = simulation.step(running, actions[rows])
                    over = diverged | ended
                    for name, part in states.known.items():
                        if name not in kept:
                            kept[name] = np.empty((count, steps, part.shape[1]))
                        kept[name][rows, step] = part
                        kept[name][rows[over], step:] = part[over, None]
                    lengths[rows], failed[rows] = step + 1 - diverged, diverged
                    if not len(running := running[~over]):
                        break
    return Episodes(body, States(**kept), np.array(seeds), lengths, failed)


def roll_distinct(agent: Agent, z: Array, seeds: Sequence[int]) -> tuple[Episodes, Array]:
    """Each distinct vector of `z` (n, z) on every seed, and which episodes (n, seeds) belong to each row."""
    distinct, which = np.unique(z, axis=0, return_inverse=True)
    episodes = roll(agent, np.repeat(distinct, len(seeds), axis=0), list(seeds) * len(distinct))
    return episodes, which.reshape(-1, 1) * len(seeds) + np.arange(len(seeds))


class RolloutCache:
    """Scores (vector, seed) pairs in batches, and never runs the same episode twice."""

    def __init__(self, agent: Agent, score: Callable[[Episodes], Array], steps: int | None = None) -> None:
        """`score` gives (episodes, columns). With `steps`, episodes are cut short after that many."""
        self.agent, self._score, self._steps = agent, score, steps or agent.body.episode_steps
        self._starts: dict[int, bytes] = {}
        self._known: dict[bytes, Array] = {}
        self._lengths: dict[bytes, int] = {}

    @staticmethod
    def of_tasks(agent: Agent, tasks: Sequence[Task]) -> "RolloutCache":
        return RolloutCache(agent, lambda episodes: episodes.returns(tasks))

    def _key(self, z: Array, seed: int) -> bytes:
        if seed not in self._starts:
            self._starts[seed] = self.agent.body.start_key(seed)
        return z.astype(np.float32).tobytes() + self._starts[seed]

    def add(self, z: Array, episodes: Episodes) -> None:
        """Score and remember `episodes`, each of which was played with its row of `z`."""
        keys = list(map(self._key, z, episodes.seeds.tolist()))
        self._known.update(zip(keys, self._score(episodes), strict=True))
        self._lengths.update(zip(keys, episodes.lengths, strict=True))

    def __call__(self, z: Array, seeds: Sequence[int]) -> Array:
        """(n, z) and n seeds to (n, columns)."""
        keys = [self._key(vector, seed) for vector, seed in zip(z, seeds, strict=True)]
        new = list({key: row for row, key in enumerate(keys) if key not in self._known}.values())
        batch = max(STEPS_IN_MEMORY // self._steps, 1)
        for at in range(0, len(new), batch):
            rows = new[at : at + batch]
            self.add(z[rows], roll(self.agent, z[rows], [seeds[row] for row in rows], self._steps))
        return np.array([self._known[key] for key in keys])

    def cross(self, z: Array, seeds: Sequence[int]) -> Array:
        """Every vector (n, z) on every seed: (n, seeds, columns)."""
        return self(np.repeat(z, len(seeds), axis=0), list(seeds) * len(z)).reshape(len(z), len(seeds), -1)

    def mean_length(self, z: Array, seeds: Sequence[int]) -> float:
        """How many steps the episodes of one vector (z,) last on those seeds."""
        self.cross(z[None], seeds)
        return float(np.mean([self._lengths[self._key(z, seed)] for seed in seeds]))
