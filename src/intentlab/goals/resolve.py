"""From a goal, as a user gives it, to its reward and its task vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.goals.embedding import Embedder, require_reward
from intentlab.goals.names import GivenGoal, check_goal, goal_name, is_visual
from intentlab.goals.words import Reading, Words
from intentlab.settings.editing import Embedding
from intentlab.states import States
from intentlab.tasks.functions import Rescaled, RewardFunction, as_task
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
        self._standard: dict[tuple[str, Task], Goal] = {}

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.agent, self.embedding)

    @cached_property
    def words(self) -> Words:
        if not self.agent.body.renders:
            raise InputError(f"{self.agent.body.name} cannot render, so its goals cannot be sentences or images")
        return self._words()

    @property
    def standard(self) -> list[Goal]:
        tasks = self.agent.tasks
        keys = [(name, tasks.parse(name)) for name in tasks.standard]
        self._standard = {key: self._standard.get(key) or self.goal(key[0]) for key in keys}
        return list(self._standard.values())

    def is_task(self, name: str) -> bool:
        try:
            return bool(self.agent.tasks.parse(name))
        except InputError:
            return False

    @cached_property
    def _scale_states(self) -> States:
        """The states on which reward functions are rescaled. They are the same for every embedding's draw."""
        if self.agent.state_count <= min(Embedding.samples or 0, self.embedding.samples or self.agent.state_count):
            return self.embedder.states
        return self.agent.drawn(Embedding.samples).states

    def _rescaled(self, factor: Term) -> Term:
        if not isinstance(factor.function, RewardFunction):
            return factor
        values = self.agent.body.score([Task.of(factor)], self._scale_states)
        return replace(factor, function=Rescaled.to_fit(factor.function, values))

    def goal(self, given: GivenGoal, wanted: bool = True) -> Goal:
        """A wanted pose is to be held. An unwanted one counts whether the body is still or not."""
        check_goal(self.agent.tasks, given)
        if isinstance(given, str) and is_visual(given):
            reading = self.words.read(given, wanted)
            return Goal(given, Task.of(Term("looks_so", reading), *self.agent.body.holding * wanted), reading)
        task = self.agent.tasks.parse(given) if isinstance(given, str) else as_task(given)
        return Goal(goal_name(given), task.map(self._rescaled))

    def pair(self, wanted: GivenGoal, *unwanted: GivenGoal) -> list[Goal]:
        return [self.goal(wanted), *(self.goal(given, wanted=False) for given in unwanted)]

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
