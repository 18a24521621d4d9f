"""What every body offers. A body is an environment as the editing sees it: episodes, measurements and pictures."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from intentlab.arrays import Array
from intentlab.states import Measures, States
from intentlab.tasks.names import Tasks
from intentlab.tasks.task import Task, Term, score

CHUNK = 8192  # states measured at a time


class Simulation(Protocol):
    """Episodes that advance together."""

    def observe(self, rows: Array) -> Array:
        """What the policy sees in those episodes: (rows, observation)."""

    def step(self, rows: Array, actions: Array) -> tuple[States, Array, Array]:
        """Take a control step in those episodes. Returns their new states, and where they diverged and ended.

        An episode that diverges keeps the state that it had.
        """


class Body(ABC):
    name: str
    control_step: float  # seconds
    observation_size: int
    action_size: int
    episode_steps = 300  # at most
    batch_size = 256  # episodes that can be simulated together
    own_tasks = Tasks()
    renders = True
    holding: tuple[Term, ...] = ()  # terms that ask it to hold a pose

    @property
    @abstractmethod
    def identity(self) -> str:
        """A hash of the model, the settings and the user's code that decide its episodes."""

    @abstractmethod
    def simulate(self, seeds: Sequence[int]) -> Simulation:
        """Start an episode from each seed."""

    @abstractmethod
    def start_key(self, seed: int) -> bytes:
        """Bytes that two seeds share only if they give the same episodes."""

    @abstractmethod
    def measures(self, states: States) -> Measures: ...

    @abstractmethod
    def frames(self, seed: int, episode: States, steps: Sequence[int], size: int) -> list[Array]:
        """Pictures, `size` pixels high, of a stored episode after each of the ascending `steps`."""

    def states_from(self, observations: Array) -> States:
        """As much of the states as their observations reveal."""
        return States(observation=observations)

    def shortfall(self, task: Task, states: States) -> str:
        """Say how `states` miss the point of a task whose reward is too lenient to show it, if they do."""
        return ""

    @property
    def named_tasks(self) -> Tasks:
        return self.own_tasks.also_of(self.name)

    @property
    def tasks(self) -> tuple[str, ...]:
        """The names of its standard tasks."""
        return self.named_tasks.standard

    def task(self, name: str) -> Task:
        return self.named_tasks.parse(name)

    def score(self, tasks: Sequence[Task], states: States) -> Array:
        """Rewards (states, tasks), from one pass of kinematics."""
        chunks = (states[at : at + CHUNK] for at in range(0, len(states), CHUNK))
        return np.concatenate([np.empty((0, len(tasks))), *(score(tasks, self.measures(chunk)) for chunk in chunks)])
