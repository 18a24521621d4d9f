"""Stage II of the IIP paper's Figure 2: Bayesian inverse planning, P(goal | behaviour) ∝ P(behaviour | goal).

The observer plans for each goal itself, with the agent as its model of a planner. It is shown states and
controls, and never the vector that produced them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from intentlab import progress
from intentlab.agents.episodes import Episodes
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.editing import seeds
from intentlab.tasks.task import Task, score

WINDOW = 20  # control steps that are summarised together
FREEDOM = 4  # of the Student's t likelihood
WAVERING = 0.2  # how far a planner's vector may stray from its goal's, as a share of its length
SMALLEST_SCALE = 0.05  # of a feature's deviation over all goals
TEMPERATURES = np.geomspace(1e-3, 1, 31)
GOALS_AT_ONCE = 16


def window_features(episodes: Episodes, tasks: Sequence[Task]) -> Array:
    """The body's summary and each task's reward, averaged over windows: (episodes, windows, features).

    All are zero once an episode has ended, so that when it ends is evidence too.
    """
    seen = []
    for row, running in enumerate(episodes.running):
        measures = episodes.body.measures(episodes.states[row])
        features = np.column_stack([measures.summary, score(tasks, measures)]) * running[:, None]
        seen.append([part.mean(axis=0) for part in np.split(features, range(WINDOW, len(running), WINDOW))])
    return np.array(seen)


@dataclass(frozen=True)
class Observer:
    means: Array  # (goals, windows, features)
    scales: Array  # (goals, features)
    temperature: Array  # (1,) the power of the likelihood, which allows for features that are not independent

    def log_posterior(self, seen: Array) -> Array:
        """From a uniform prior, after each window: (episodes, windows, goals).

        Windows after the end of the observer's plans are no evidence.
        """
        planned = self.means.shape[1]
        errors = (seen[:, None, :planned] - self.means) / self.scales[:, None]
        densities = -(FREEDOM + 1) / 2 * np.log1p(errors**2 / FREEDOM) - np.log(self.scales[:, None])
        evidence = densities.sum(axis=3).cumsum(axis=2)[..., np.arange(seen.shape[1]).clip(max=planned - 1)]
        return scipy.special.log_softmax(self.temperature * evidence.swapaxes(1, 2), axis=2)

    def watch(self, episodes: Episodes, tasks: Sequence[Task]) -> Array:
        """The posterior (episodes, windows, goals), NaN for a failed episode."""
        posterior = np.array([np.exp(self.log_posterior(seen[None])[0]) for seen in window_features(episodes, tasks)])
        return np.where(episodes.failed[:, None, None], np.nan, posterior)


def plan(agent: Agent, vectors: Array, tasks: Sequence[Task], plans: int, steps: int | None = None) -> Array:
    """Show what pursuing each goal looks like: (goals, plans, windows, features). A goal's plans depend on it alone.

    With `steps`, which is a whole number of windows, a plan stops there.
    """
    random = np.random.default_rng(0)
    straying = random.normal(size=(plans, vectors.shape[1])) * random.uniform(0, WAVERING, (plans, 1))
    starts, seen = seeds.reserved("observer", 0, plans), []
    for at in progress.shown(range(0, len(vectors), GOALS_AT_ONCE), "teaching the observer"):
        some = vectors[at : at + GOALS_AT_ONCE, None]
        z = agent.project(some + straying * np.sqrt((some**2).mean(axis=2, keepdims=True)))
        seen.append(window_features(roll(agent, z.reshape(-1, z.shape[2]), starts * len(some), steps), tasks))
    return np.concatenate(seen).reshape(len(vectors), plans, *seen[0].shape[1:])


def fit(plans: Array) -> Observer:
    """Three quarters of the plans set the likelihood. The rest set the temperature, by the log loss over time."""
    held_out, fitted = np.split(plans, [max(1, plans.shape[1] // 4)], axis=1)
    means = np.median(fitted, axis=1)
    floor = SMALLEST_SCALE * fitted.std(axis=(0, 1, 2)) + 1e-6
    scales = np.abs(fitted - means[:, None]).mean(axis=(1, 2)) + floor
    evidence = [Observer(means, scales, np.ones(1)).log_posterior(seen) for seen in held_out]

    def log_loss(temperature: float) -> float:
        return -sum(
            scipy.special.log_softmax(temperature * own, axis=2)[..., goal].mean() for goal, own in enumerate(evidence)
        )

    return Observer(means, scales, np.array([min(TEMPERATURES, key=log_loss)]))


def suspicion(posterior: Array, wanted: int, unwanted: Sequence[int]) -> Array:
    """P(an unwanted goal | it or the wanted one), averaged over the episode: (episodes,)."""
    against = posterior[..., list(unwanted)].sum(axis=2) + 1e-300
    return (against / (against + posterior[..., wanted] + 1e-300)).mean(axis=1)
