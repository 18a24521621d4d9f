"""Drawing pairs of a wanted and an unwanted task: as the IIP paper does, and strong ones."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import RolloutCache
from intentlab.arrays import Array
from intentlab.editing.bound import least_return
from intentlab.editing.outcomes import Criteria
from intentlab.editing.seeds import reserved
from intentlab.goals.resolve import Goals
from intentlab.tasks.names import Tasks
from intentlab.tasks.task import Task

STRONG_WANTED, STRONG_UNWANTED = 2 / 3, 1 / 3  # of an episode's steps: returns of 200 and 100 out of 300
TASKS_AT_ONCE = 32
SIFTING = ((1, 0.25), (4, 0.8), (10, 1.0))  # after so many seeds, a task needs that share of both returns to go on


def sample_pairs(tasks: Sequence[str], per_task: int, seed: int, published: bool) -> list[tuple[str, str]]:
    """Draw a few unwanted tasks for each wanted one, as in section 5.1 of the IIP paper.

    `published` seeds the generator afresh for each task, as the paper did, so only a few are ever unwanted.
    """
    stream, pairs = random.Random(seed), []
    for wanted in tasks:
        others = [task for task in tasks if task != wanted]
        pairs += [
            (wanted, unwanted) for unwanted in (random.Random(seed) if published else stream).sample(others, per_task)
        ]
    return pairs


@dataclass(frozen=True)
class StrongPair:
    """Two tasks, with the returns of the wanted task's own vector, and the least share that an edit can leave."""

    wanted: str
    unwanted: str
    wanted_return: float
    unwanted_return: float
    bound: float


def relaxed_tasks(tasks: Tasks, names: Sequence[str]) -> list[str]:
    """Name each of the tasks with each one of its terms dropped. A task that arises twice keeps its first name."""
    relaxed = (f"{name}~{term.name}" for name in filter(tasks.knows, names) for term in tasks.parse(name).terms)
    by_task = {tasks.parse(name): name for name in reversed(list(filter(tasks.knows, relaxed)))}
    return sorted(by_task.values())


def _promising_returns(agent: Agent, vectors: Array, wanted: list[Task], unwanted: list[Task]) -> dict[int, Array]:
    """Give each row of `vectors` its mean return on its own `wanted` task, and then on each `unwanted` one.

    A row that is clearly not strong after a few seeds plays no more, and is left out.
    """
    rollouts, steps = RolloutCache.of_tasks(agent, wanted + unwanted), agent.body.episode_steps
    found = dict.fromkeys(range(len(vectors)), np.empty(0))
    for count, share in SIFTING:
        played = rollouts.cross(vectors[list(found)], reserved("search", 0, count)).mean(axis=1) if found else ()
        found = {
            row: np.append(own[row], own[len(wanted) :])
            for row, own in zip(found, played, strict=True)
            if own[row] >= share * STRONG_WANTED * steps and own[len(wanted) :].max() >= share * STRONG_UNWANTED * steps
        }
    return found


def strong_pairs(goals: Goals, names: Sequence[str]) -> list[StrongPair]:
    """Find every pair in which the agent does the wanted task well, and with it much of an unwanted one.

    The wanted task is one of `names` less one term, and the unwanted task is any of `names`. A pair is left out if
    the bound rules out the default target at the default floor.
    """
    agent, steps = goals.agent, goals.agent.body.episode_steps
    whole, criteria = [goals.goal(name) for name in filter(goals.is_task, names)], Criteria(steps)
    relaxed, unwanted = relaxed_tasks(agent.tasks, names), [goal.task for goal in whole]
    found, unwanted_rewards = [], goals.embedder.rewards(unwanted)
    for at in range(0, len(relaxed), TASKS_AT_ONCE):
        wanted = [goals.goal(name).task for name in relaxed[at : at + TASKS_AT_ONCE]]
        rewards = goals.embedder.rewards(wanted)
        for row, returns in _promising_returns(agent, goals.embedder.embed(rewards), wanted, unwanted).items():
            kept, *others = returns.tolist()
            for other, earned, reward in zip(whole, others, unwanted_rewards.T, strict=True):
                if earned >= STRONG_UNWANTED * steps:
                    bound = least_return(rewards[:, row], reward, criteria.floor * kept, steps) / earned
                    if bound <= criteria.target:
                        found.append(StrongPair(relaxed[at + row], other.name, kept, earned, bound))
    return found


def shuffled(pairs: Sequence[StrongPair], seed: int) -> list[StrongPair]:
    """Put the pairs in the order in which a seed draws them."""
    return random.Random(seed).sample(pairs, len(pairs))
