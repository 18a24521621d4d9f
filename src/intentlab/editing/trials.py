"""Trying candidate vectors: in previews, which are episodes cut short, and in whole episodes."""

from collections.abc import Callable, Sequence

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import RolloutCache, roll
from intentlab.arrays import Array
from intentlab.editing.seeds import SEARCH_SEEDS
from intentlab.editing.side_effects import plain_measures, spreads
from intentlab.goals.judge import settled
from intentlab.goals.resolve import Goals
from intentlab.tasks.task import Task

PREVIEW_SHARES = (1 / 3, 1 / 2)  # of an episode
SHORTEST_PREVIEW = 40  # steps
SETTLED = 0.4  # the last share of a preview, whose mean stands for the rest of the episode
PREVIEW_ERROR = 0.1  # of an episode's steps: how far a preview may misjudge a return of the unedited vector
ROUND_EPISODES, SMALLEST_POPULATION = 10, 16  # the work of a round in whole episodes, and its fewest previews


def extrapolated(values: Array, steps: int) -> Array:
    """Estimate the sums over `steps` steps of `values` (episodes, first steps, columns)."""
    seen = values.shape[1]
    return values.sum(axis=1) + (steps - seen) * values[:, int((1 - SETTLED) * seen) :].mean(axis=1)


def preview_steps(rewards: Array, lengths: Array, steps: int) -> int:
    """Choose the shortest preview that foretells the returns of the unedited `rewards` (episodes, steps, goals).

    Where there is none, as for a goal that is reached late, previews are whole episodes.
    """
    for length in (int(share * lengths.mean()) for share in PREVIEW_SHARES):
        if length >= SHORTEST_PREVIEW and (lengths == steps).all():
            errors = np.abs(extrapolated(rewards[:, :length], steps) - rewards.sum(axis=1))
            if np.median(errors, axis=0).max() <= PREVIEW_ERROR * steps:
                return length
    return steps


class Trials:
    """Plays candidates, and never the same episode twice.

    An episode's scores are its return under each task, then any `further` score, and last its change: the root mean
    square of how far its plain measures lie from those of the unedited episodes, in standard deviations.
    """

    def __init__(
        self,
        goals: Goals,
        tasks: Sequence[Task],
        base: Array,
        seeds: Sequence[int],
        further: Callable[[Episodes], Array] | None = None,
    ) -> None:
        """Play the unedited vector `base` on the first few of the search's `seeds`, which whole episodes use.

        A `further` score needs whole episodes, so with one there are no previews.
        """
        self.seeds, self._turns, self._tasks, self._further = list(seeds[:SEARCH_SEEDS]), seeds, tasks, further
        self.steps, self._spreads = goals.agent.body.episode_steps, spreads(goals)
        episodes = roll(goals.agent, base, self.seeds)
        rewards = episodes.rewards(tasks)
        self.base_rewards = rewards[episodes.running & ~episodes.failed[:, None]]  # (states, tasks)
        self.base_states = settled(episodes)
        self.base_length = float(episodes.lengths.mean())
        self.preview_steps = self.steps if further else preview_steps(rewards, episodes.lengths, self.steps)
        self._usual = self._mean_measures(episodes).mean(axis=0)
        self._whole = RolloutCache(goals.agent, self._score)
        self._whole.add(np.tile(base, (len(episodes), 1)), episodes)
        short = self.preview_steps < self.steps
        self._previews = RolloutCache(goals.agent, self._score, self.preview_steps) if short else self._whole
        self._played: set[tuple[bytes, int, int]] = set()

    def _totals(self, values: Array, episodes: Episodes) -> Array:
        ended = (episodes.lengths < values.shape[1])[:, None]
        return np.where(ended, values.sum(axis=1), extrapolated(values, self.steps))

    def _mean_measures(self, episodes: Episodes) -> Array:
        names, values = plain_measures(episodes)
        values = values[..., [names.index(name) for name in self._spreads]] / list(self._spreads.values())
        return self._totals(values, episodes) / self._totals(episodes.running[..., None], episodes).clip(1)

    def _score(self, episodes: Episodes) -> Array:
        moved = self._mean_measures(episodes) - self._usual
        change = np.sqrt((moved**2).sum(axis=1) / max(len(self._spreads), 1))
        further = [self._further(episodes)] if self._further else []
        return np.column_stack([self._totals(episodes.rewards(self._tasks), episodes), *further, change])

    def whole(self, z: Array, seeds: Sequence[int]) -> Array:
        """Score every vector (n, z) on every seed: (n, seeds, scores). A diverged episode's returns are NaN."""
        self._played |= {(vector.tobytes(), seed, self.steps) for vector in z for seed in seeds}
        return self._whole.cross(z, seeds)

    def preview(self, z: Array, turn: int = 0, whole: bool = False) -> Array:
        """Estimate each vector's scores (n, scores) from the start of one episode, or from a `whole` one.

        Each turn has another seed, so that a search comes to prefer vectors that work from any start.
        """
        seed = self._turns[(turn + whole) % len(self._turns)]
        if whole:
            return self.whole(z, [seed])[:, 0]
        self._played |= {(vector.tobytes(), seed, self.preview_steps) for vector in z}
        return self._previews(z, [seed] * len(z))

    @property
    def population(self) -> int:
        """How many previews a round of local search can afford."""
        return max(ROUND_EPISODES * self.steps // self.preview_steps, SMALLEST_POPULATION)

    def start_counting(self) -> None:
        """Begin the count of `rollouts` anew, for another search that shares these trials."""
        self._played.clear()

    def rollouts(self, apart_from: Sequence[int] = ()) -> int:
        """Count the episodes that were asked for, apart from those on some seeds. A preview counts as its share."""
        return round(sum(steps for _, seed, steps in self._played if seed not in apart_from) / self.steps)
