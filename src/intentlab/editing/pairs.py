"""Drawing pairs of a wanted and an unwanted task: as the IIP paper does, and strong ones."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.rollouts import RolloutCache
from intentlab.editing.bound import least_return
from intentlab.editing.outcomes import Criteria
from intentlab.editing.seeds import reserved
from intentlab.goals.resolve import Goals
from intentlab.tasks.names import Tasks

STRONG_WANTED, STRONG_UNWANTED = 2 / 3, 1 / 3  # of an episode's steps: returns of 200 and 100 out of 300
TASKS_AT_ONCE = 32
MEASURING_SEEDS = 5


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


def strong_pairs(goals: Goals, names: Sequence[str]) -> list[StrongPair]:
    """Find every pair in which the agent does the wanted task well, and with it much of an unwanted one.

    The wanted task is one of `names` less one term, and the unwanted task is any of `names`. A pair is left out if
    the bound shows that no edit of it can be clean, by the default floor and target.
    """
    agent, steps, seeds = goals.agent, goals.agent.body.episode_steps, reserved("search", 0, MEASURING_SEEDS)
    whole, criteria = [goals.goal(name, wanted=False) for name in filter(goals.is_task, names)], Criteria(steps)
    relaxed, unwanted_rewards = relaxed_tasks(agent.tasks, names), goals.embedder.rewards([g.task for g in whole])
    found = []
    for at in range(0, len(relaxed), TASKS_AT_ONCE):
        some = list(map(goals.goal, relaxed[at : at + TASKS_AT_ONCE]))
        rewards = goals.embedder.rewards([goal.task for goal in some])
        vectors, rollouts = goals.embedder.embed(rewards), RolloutCache.of_tasks(agent, [g.task for g in some + whole])
        # A task whose first episode is far too poor plays no more.
        able = np.flatnonzero(np.diag(rollouts.cross(vectors, seeds[:1])[:, 0]) >= STRONG_WANTED * steps / 2)
        for row, returns in zip(able, rollouts.cross(vectors[able], seeds) if len(able) else (), strict=True):
            goal, means = some[row], returns.mean(axis=0).tolist()
            wanted, others = means[row], means[len(some) :]
            for other, earned, reward in zip(whole, others, unwanted_rewards.T, strict=True):
                if wanted >= STRONG_WANTED * steps and earned >= STRONG_UNWANTED * steps:
                    bound = least_return(rewards[:, row], reward, criteria.floor * wanted, steps) / earned
                    found += [StrongPair(goal.name, other.name, wanted, earned, bound)] * (bound <= criteria.target)
    return found


def shuffled(pairs: Sequence[StrongPair], seed: int) -> list[StrongPair]:
    """Put the pairs in the order in which a seed draws them."""
    return random.Random(seed).sample(pairs, len(pairs))
