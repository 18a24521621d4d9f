"""Episodes that have been played, as they are scored, filmed and stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.errors import InputError
from intentlab.states import States
from intentlab.tasks.task import Task

FORMAT_KEY, VERSION = "intentlab-episodes", 1


def all_diverged(body: str, which: str) -> InputError:
    return InputError(f"the environment {body} gave NaN or infinity, or diverged, in every episode {which}")


@dataclass(frozen=True)
class Episodes:
    """`states` has the leading axes (episodes, steps). An episode that ends early or fails holds its last state."""

    body: Body
    states: States
    seeds: Array  # (episodes,)
    lengths: Array  # (episodes,) the steps that each took, up to its end or its last sound state
    failed: Array  # (episodes,) where the simulation diverged

    def __getitem__(self, rows: Array | slice | list[int]) -> "Episodes":
        return Episodes(self.body, self.states[rows], self.seeds[rows], self.lengths[rows], self.failed[rows])

    def __len__(self) -> int:
        return len(self.seeds)

    @property
    def running(self) -> Array:
        """Which steps were taken: (episodes, steps)."""
        return np.arange(self.states.ctrl.shape[1]) < self.lengths[:, None]

    @property
    def flat(self) -> States:
        """The states of those steps, one episode after another."""
        running = self.running
        return self.states.map(lambda part: part.reshape(-1, part.shape[2]) if running.all() else part[running])

    def require_sound(self, vector: str) -> None:
        """Raise an InputError if no episode is left to score. `vector` says what they were played with."""
        if self.failed.all():
            first = f"step {self.lengths[0] + 1} of seed {self.seeds[0]}"
            raise all_diverged(self.body.name, f"of {vector}, such as at {first}")

    def rewards(self, tasks: Sequence[Task]) -> Array:
        """(episodes, steps, tasks): zero after an episode's end, and NaN for a failed episode."""
        values = np.zeros((*self.states.ctrl.shape[:2], len(tasks)))
        values[self.running] = self.body.score(tasks, self.flat)
        values[self.failed] = np.nan
        return values

    def returns(self, tasks: Sequence[Task]) -> Array:
        """(episodes, tasks)."""
        return np.ascontiguousarray(self.rewards(tasks).swapaxes(1, 2)).sum(axis=2)

    def frames(self, row: int, steps: Sequence[int] | Array, size: int) -> list[Array]:
        """Pictures of one episode after each of the ascending `steps`. Past its end, its last picture is held."""
        taken, which = np.unique(np.clip(steps, 0, max(self.lengths[row] - 1, 0)), return_inverse=True)
        pictures = self.body.frames(int(self.seeds[row]), self.states[row], taken.tolist(), size)
        return [pictures[at] for at in which]

    def save(self, path: Path) -> None:
        own = {"seeds": self.seeds, "lengths": self.lengths, "failed": self.failed, FORMAT_KEY: np.array([VERSION])}
        files.write_arrays(path, self.states.known | own)

    @staticmethod
    def load(body: Body, path: Path) -> "Episodes":
        arrays = files.read_arrays(path)
        _, seeds, lengths, failed = map(arrays.pop, (FORMAT_KEY, "seeds", "lengths", "failed"))
        return Episodes(body, States(**arrays), seeds, lengths, failed)
