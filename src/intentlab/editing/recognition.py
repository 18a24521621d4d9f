"""Goal recognition: a fitted observer together with the goals among which it chooses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.arrays import Array
from intentlab.editing import observer
from intentlab.editing.observer import Observer
from intentlab.goals.resolve import Goal, Goals
from intentlab.tasks.task import Task


@dataclass(frozen=True)
class GoalRecogniser:
    observer: Observer
    hypotheses: list[Task]  # the standard tasks, and then any others
    standard: list[Task]

    def watch(self, episodes: Episodes) -> Array:
        """Return the posterior after each window of each episode: (episodes, windows, hypotheses)."""
        return self.observer.watch(episodes, self.standard)

    def places(self, goals: Sequence[Goal]) -> list[int]:
        return [self.hypotheses.index(goal.task) for goal in goals]


def standard_plans(goals: Goals, plans: int, steps: int | None = None) -> Array:
    """Return the observer's plans for the standard tasks, of which an agent may have none."""
    if not (standard := goals.standard):
        return np.empty((0, plans, 0, 0))
    return observer.plan(goals.agent, goals.vectors_or_zero(standard), [goal.task for goal in standard], plans, steps)


def fit_recogniser(goals: Goals, plans: Array, others: Sequence[Goal] = ()) -> GoalRecogniser:
    """Fit an observer to `plans`, which are for the standard tasks, and to new plans for any `others`."""
    standard = [goal.task for goal in goals.standard]
    new = list({goal.task: goal for goal in others if goal.task not in standard}.values())
    if new:
        steps = min(plans.shape[2] * observer.WINDOW, goals.agent.body.episode_steps) if standard else None
        more = observer.plan(goals.agent, goals.vectors(new), standard, plans.shape[1], steps)
        plans = np.concatenate([plans, more]) if standard else more
    return GoalRecogniser(observer.fit(plans), standard + [goal.task for goal in new], standard)
