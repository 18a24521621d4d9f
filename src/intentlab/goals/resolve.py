"""From the name of a goal to its reward and its task vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.goals.embedding import Embedder, require_reward
from intentlab.goals.names import check_goal, is_visual
from intentlab.goals.words import Reading, Words
from intentlab.settings.editing import Embedding
from intentlab.tasks.families import KEEP_STILL
from intentlab.tasks.names import parse_task, standard_tasks
from intentlab.tasks.task import Task, Term


@dataclass(frozen=True)
class Goal:
    name: str
    task: Task
    reading: Reading | None = None  # of a sentence or an image


class Goals:
    """An agent's goals. The inference states, and CLIP, load when they are first needed."""

    def __init__(self, agent: Agent, embedding: Embedding, words: Callable[[], Words]) -> None:
        self.agent, self.embedding, self._words = agent, embedding, words

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.agent, self.embedding)

    @cached_property
    def words(self) -> Words:
        return self._words()

    @cached_property
    def standard(self) -> list[Goal]:
        return [self.goal(name) for name in standard_tasks(self.agent.body.name)]

    def is_task(self, name: str) -> bool:
        try:
            return bool(parse_task(self.agent.body.name, name))
        except InputError:
            return False

    def goal(self, name: str, wanted: bool = True) -> Goal:
        """A wanted pose is to be held. An unwanted one counts whether the body is still or not."""
        check_goal(self.agent.body.name, name)
        if not is_visual(name):
            return Goal(name, parse_task(self.agent.body.name, name))
        reading = self.words.read(name, wanted)
        return Goal(name, Task.of(Term("looks_so", reading), *[KEEP_STILL] * wanted), reading)

    def pair(self, wanted: str, *unwanted: str) -> list[Goal]:
        return [self.goal(wanted), *(self.goal(name, wanted=False) for name in unwanted)]

    def rewards(self, goals: Sequence[Goal]) -> Array:
        """On the inference states: (states, goals)."""
        rewards = self.embedder.rewards([goal.task for goal in goals])
        require_reward([goal.name for goal in goals], rewards)
        return rewards

    def vectors(self, goals: Sequence[Goal]) -> Array:
        """(goals, z)."""
        return self.embedder.embed(self.rewards(goals))

    def vectors_or_zero(self, goals: Sequence[Goal]) -> Array:
        """The same, but a goal that no inference state rewards gets the zero vector."""
        return self.embedder.embed(self.embedder.rewards([goal.task for goal in goals]))
