"""Carrying out a goal of any kind: a task vector for each of its steps, episodes, and a verdict on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.editing.searches import PairSearch
from intentlab.editing.seeds import reserved
from intentlab.goals.judge import Verdict, judge, progress, settled
from intentlab.goals.names import GivenGoal
from intentlab.goals.resolve import Goal, Goals, Request
from intentlab.settings.editing import Guard
from intentlab.tasks.plans import Plan, Step
from intentlab.user_code import LAMBDA

TRIAL_SEEDS = 2
NEGLIGIBLE = 0.05  # progress towards an unwanted goal that is not worth a search


@dataclass(frozen=True)
class Performance:
    plan: Plan  # what was asked, by name
    request: Request
    vectors: Array  # (stages, z)
    episodes: Episodes
    verdict: Verdict


def _vector(goals: Goals, stage: Sequence[Goal]) -> Array:
    """The wanted goal's vector, after a guarded edit if the agent does any of the unwanted ones under it."""
    base = goals.focused_vector(stage[0])
    if len(stage) == 1:
        return base
    trial = settled(roll(goals.agent, base, reserved("search", 0, TRIAL_SEEDS)))
    left = progress(goals, stage[1:], trial) if len(trial) else np.zeros(len(stage) - 1)
    present = [goal for goal, share in zip(stage[1:], left, strict=True) if share > NEGLIGIBLE]
    return PairSearch(goals, [stage[0], *present], Guard(), None).run().vector if present else base


def stage_vectors(goals: Goals, request: Request) -> Array:
    """(stages, z)."""
    return np.array([_vector(goals, stage) for stage in request.stages])


def perform(goals: Goals, given: GivenGoal, seeds: Sequence[int]) -> Performance:
    request = goals.request(given)
    steps = tuple(Step(wanted.name, tuple(goal.name for goal in unwanted)) for wanted, *unwanted in request.stages)
    episodes = roll(goals.agent, (vectors := stage_vectors(goals, request))[None], seeds)
    verdict = judge(goals, request.stages, episodes, request.doubts)
    return Performance(Plan(steps, tuple(request.doubts)), request, vectors, episodes, verdict)


def replay(goals: Goals, plan: Plan, vectors: Array, seeds: Sequence[int], given: Sequence[Goal]) -> Performance:
    """Play saved vectors. Goals are scored again if they are task names, or if one of `given` alone has their name.

    So no encoder is loaded.
    """
    names, counts = [(step.wanted, *step.unwanted) for step in plan.steps], Counter(goal.name for goal in given)
    found = {name: goals.goal(name) for own in names for name in own if goals.is_task(name)}
    found |= {goal.name: goal for goal in given if counts[goal.name] == 1 and LAMBDA not in goal.name}
    known = [[found[name] for name in own if name in found] for own in names]
    whole = [stage if len(stage) == len(own) else [] for stage, own in zip(known, names, strict=True)]
    episodes = roll(goals.agent, vectors[None], seeds)
    return Performance(plan, Request(known), vectors, episodes, judge(goals, whole, episodes, plan.doubts))
