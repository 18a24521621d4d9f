"""From a goal, as a user gives it, to its reward and its task vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.goals.embedding import Embedder, require_reward
from intentlab.goals.names import (
    IMAGE,
    TEXT,
    GivenGoal,
    check_goal,
    goal_name,
    image_path,
    is_visual,
    not_single,
    sentence,
)
from intentlab.goals.photographs import read_photograph
from intentlab.goals.understanding import Route, Understanding
from intentlab.goals.words import BEST_FRAMES, Reading, Words
from intentlab.language.matching import Matcher
from intentlab.language.reader import read
from intentlab.settings.editing import Embedding
from intentlab.states import States
from intentlab.tasks.functions import Rescaled, RewardFunction, as_task
from intentlab.tasks.overlap import specificity
from intentlab.tasks.plans import LOOKS, Plan, Step, parse_plan
from intentlab.tasks.task import Task, Term

SAMPLE, REMEMBERED, NEAREST_TASKS = 20_000, 200, 3


@dataclass(frozen=True)
class Goal:
    name: str
    task: Task
    reading: Reading | None = None  # of a sentence or an image that goes by pictures
    understanding: Understanding | None = None  # of any sentence or image


@dataclass(frozen=True)
class Request:
    """All that a goal asks for. Each stage lists its wanted goal, and then its unwanted ones."""

    stages: list[list[Goal]]
    understanding: Understanding | None = None

    @property
    def doubts(self) -> list[str]:
        return self.understanding.notes if self.understanding else []


class Goals:
    """An agent's goals. The inference states and the encoders load when they are first needed."""

    def __init__(self, agent: Agent, embedding: Embedding, words: Callable[[], Words], described: bool = True) -> None:
        """Unless `described`, every sentence and image goes by pictures, whole."""
        self.agent, self.embedding, self._words, self.described = agent, embedding, words, described
        self._standard: dict[tuple[str, Task], Goal] = {}
        self._usual: dict[Task, Array] = {}
        self._matchers: dict[tuple[tuple[str, str], ...], Matcher] = {}

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(self.agent, self.embedding)

    @cached_property
    def words(self) -> Words:
        if not self.agent.body.renders:
            raise InputError(
                f"{self.agent.body.name} cannot render, so its goals cannot be images, "
                "or sentences that mean no described task"
            )
        return self._words()

    @property
    def standard(self) -> list[Goal]:
        tasks = self.agent.tasks
        keys = [(name, tasks.parse(name)) for name in tasks.standard]
        self._standard = {key: self._standard.get(key) or self.goal(key[0]) for key in keys}
        return list(self._standard.values())

    def is_task(self, name: str) -> bool:
        return self.agent.tasks.knows(name)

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

    @cached_property
    def sample(self) -> States:
        """Enough of the inference states to tell what is usual."""
        return self._scale_states[:: -(-len(self._scale_states) // SAMPLE)]

    def usual_rewards(self, goals: Sequence[Goal]) -> Array:
        """On the `sample`: (states, goals)."""
        new = [goal.task for goal in goals if goal.task not in self._usual]
        known = self._usual | dict(zip(new, self.agent.body.score(new, self.sample).T, strict=True) if new else ())
        self._usual = dict(list(known.items())[-REMEMBERED:])
        return np.column_stack([known[goal.task] for goal in goals])

    def _single(self, given: GivenGoal, wanted: bool = True) -> Goal:
        """A wanted pose is to be held. An unwanted one counts whether the body is still or not."""
        if isinstance(given, str) and is_visual(given):
            reading = self.words.read(given, wanted)
            return Goal(given, Task.of(Term("looks_so", reading), *self.agent.body.holding * wanted), reading)
        task = self.agent.tasks.parse(given) if isinstance(given, str) else as_task(given)
        return Goal(goal_name(given), task.map(self._rescaled))

    def _read(self, text: str, wanted: bool) -> Plan:
        tasks = self.agent.tasks
        if (key := tuple(tasks.descriptions.items())) not in self._matchers:
            self._matchers = {key: Matcher(tasks.vocabulary)}
        return read(text, self._matchers[key], lambda names: self.usual_rewards(list(map(self._single, names))), wanted)

    def plan(self, name: str, wanted: bool = True) -> Plan:
        """What a name is read as. It has no steps if it is declined."""
        if not name.startswith((TEXT, IMAGE)):
            return parse_plan(name, self.is_task)
        if not (path := image_path(name)):
            return self._read(sentence(name), wanted) if self.described else Plan((Step(LOOKS + sentence(name)),))
        if self.described and self.agent.tasks.vocabulary.photographed and not self.words.shows_the_body(path):
            return read_photograph(self.words, path)
        return Plan((Step(name),))

    def describe(self, goal: Goal) -> str:
        """A single goal in plain words."""
        if goal.reading:
            return "looking like the picture" if image_path(goal.name) else f"looking like “{sentence(goal.name)}”"
        return self.agent.tasks.describe(goal.name) if self.is_task(goal.name) else goal.task.description or goal.name

    def best_states(self, goal: Goal) -> States:
        """The few states that a single goal rewards most."""
        if goal.reading:
            return self.words.still.states[np.array(goal.reading.best_poses)]
        return self.sample[np.argsort(-self.usual_rewards([goal])[:, 0], kind="stable")[:BEST_FRAMES]]

    def _nearest_tasks(self, states: States) -> dict[str, float]:
        if not (standard := self.standard):
            return {}
        levels = self.agent.body.score([goal.task for goal in standard], states).mean(axis=0)
        order = np.argsort(-specificity(levels, self.usual_rewards(standard)), kind="stable")
        return {standard[at].name: float(levels[at]) for at in order[:NEAREST_TASKS]}

    def _understanding(self, name: str, plan: Plan, stages: list[list[Goal]]) -> Understanding:
        every = [goal for stage in stages for goal in stage]
        pictured = [goal.reading for goal in every if goal.reading]
        notes = [*plan.doubts, *(doubt for reading in pictured for doubt in reading.doubts)]
        route: Route = "photograph" if image_path(name) else "descriptions"
        if pictured:
            route = "pictures" if len(pictured) == len(every) else "both"
        return Understanding(
            matched=not notes,
            best_poses=pictured[0].best_poses if pictured else [],
            nearest_tasks=self._nearest_tasks(self.best_states(every[0])),
            notes=notes,
            reading=str(plan),
            meaning=", then ".join(", and not ".join(map(self.describe, stage)) for stage in stages),
            route=route if plan.steps else "declined",
        )

    def request(self, given: GivenGoal, wanted: bool = True) -> Request:
        """Any goal, with its sequence and negations. If all of it is declined, the body is asked to rest."""
        check_goal(self.agent.tasks, given)
        if not isinstance(given, str):
            return Request([[self._single(given)]])
        plan, resting = self.plan(given, wanted), self.agent.tasks.own_vocabulary.behaviours[:1]
        if not (steps := plan.steps or [Step(behaviour.name()) for behaviour in resting]):
            raise InputError(f"{given!r} cannot be a goal. {' '.join(plan.doubts)}")
        stages = [[self._single(s.wanted, wanted), *(self._single(n, False) for n in s.unwanted)] for s in steps]
        return Request(stages, self._understanding(given, plan, stages) if is_visual(given) else None)

    def goal(self, given: GivenGoal, wanted: bool = True) -> Goal:
        """A goal that is one reward, under the name that it was given."""
        request, name = self.request(given, wanted), goal_name(given)
        understanding = request.understanding
        if len(request.stages) > 1 or len(request.stages[0]) > 1:
            raise not_single(name, understanding.reading if understanding else name)
        if understanding and understanding.route == "declined":
            raise InputError(f"{name!r} cannot be a goal. {' '.join(understanding.notes)}")
        return replace(request.stages[0][0], name=name, understanding=understanding)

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

    def focused_vector(self, goal: Goal) -> Array:
        """Return the vector (z,) for a goal that is played as it is, with no edit.

        A sentence may fit unlike poses, such as sitting and lying, and the mean of their vectors leads to neither. So
        this one favours the best of them. An edit keeps them all, since it may have to choose another.
        """
        reward = self.rewards([goal])
        if goal.reading and goal.reading.focus:
            reward = reward * goal.reading.focus(self.agent.body.measures(self.embedder.states))[:, None]
        return self.embedder.embed(reward)[0]

    def vectors_or_zero(self, goals: Sequence[Goal]) -> Array:
        """The same, but a goal that no inference state rewards gets the zero vector."""
        return self.embedder.embed(self.embedder.rewards([goal.task for goal in goals]))
