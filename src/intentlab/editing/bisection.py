"""Algorithm 1 of the IIP paper, for many searches in step."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab import progress
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import RolloutCache
from intentlab.arrays import Array
from intentlab.settings.editing import Bisection
from intentlab.tasks.task import Task


@dataclass(frozen=True)
class BisectionProblem:
    """The return of a vector is the mean over `seeds`. Row i of the vectors (seeds, z) goes with seed i."""

    wanted: Array
    unwanted: Array
    seeds: Sequence[int]
    column: int  # of the unwanted return, in the rollouts' scores


@dataclass(frozen=True)
class Trace:
    """`stalled`: the interval no longer changed z, so the remaining steps would all have repeated the last."""

    base: float
    target: float
    lambdas: list[float]
    returns: list[float]
    stop: Literal["tolerance", "stalled", "max_steps", "diverged"]
    rollouts: int

    @property
    def strength(self) -> float:
        return self.lambdas[-1] if self.lambdas else 0.0


def edited(wanted: Array, unwanted: Array, strength: float) -> Array:
    """Line 6, in float32 as torch computes it, and not renormalised."""
    return wanted.astype(np.float32) - np.float32(strength) * unwanted.astype(np.float32)


def algorithm_1(problem: BisectionProblem, settings: Bisection) -> Generator[Array, float, Trace]:
    """Yields each z to roll out, and is sent its unwanted return."""
    z1, z2, low, high = problem.wanted, problem.unwanted, settings.lower, settings.upper
    base = yield edited(z1, z2, 0)
    target, seen = settings.target * base, {edited(z1, z2, 0).tobytes(): base}
    lambdas: list[float] = []
    returns: list[float] = []

    def trace(stop: Literal["tolerance", "stalled", "max_steps", "diverged"]) -> Trace:
        return Trace(base, target, lambdas, returns, stop, len(seen) * len(problem.seeds))

    if np.isnan(base):
        return trace("diverged")
    for _ in range(settings.max_steps):
        strength = (low + high) / 2
        z = edited(z1, z2, strength)
        if z.tobytes() not in seen:
            seen[z.tobytes()] = yield z
        achieved = seen[z.tobytes()]
        lambdas.append(strength)
        returns.append(achieved)
        if np.isnan(achieved):
            return trace("diverged")
        if abs(achieved - target) < settings.tolerance:
            return trace("tolerance")
        if strength in (low, high) or np.array_equal(edited(z1, z2, low), edited(z1, z2, high)):
            return trace("stalled")
        if achieved > target:
            low = strength
        else:
            high = strength
    return trace("max_steps")


def bisect(rollouts: RolloutCache, problems: Sequence[BisectionProblem], settings: Bisection) -> list[Trace]:
    """Each round rolls out the next vector of every unfinished search in one batch."""
    searches = [algorithm_1(problem, settings) for problem in problems]
    waiting, traces = {i: next(search) for i, search in enumerate(searches)}, {}
    for _ in progress.shown(range(settings.max_steps + 1), "bisecting"):
        if not waiting:
            break
        scores = rollouts(np.concatenate(list(waiting.values())), [seed for i in waiting for seed in problems[i].seeds])
        ends = np.cumsum([len(problems[i].seeds) for i in waiting])
        for i, rows in zip(list(waiting), np.split(scores, ends[:-1]), strict=True):
            try:
                waiting[i] = searches[i].send(float(rows[:, problems[i].column].mean()))
            except StopIteration as finished:
                traces[i] = finished.value
                del waiting[i]
    return [traces[i] for i in range(len(problems))]


@dataclass(frozen=True)
class BisectionResult:
    """A search, and the wanted and unwanted returns on its own seeds, before and after its edit."""

    trace: Trace
    base: Array
    edited: Array
    steps: float  # the mean length of the unedited episodes


def bisect_pairs(
    agent: Agent,
    tasks: Sequence[Sequence[Task]],
    wanted: Array,
    unwanted: Array,
    seeds: Sequence[int],
    settings: Bisection,
) -> list[BisectionResult]:
    """Bisect each pair of `tasks`. Its vectors are (pairs, z), or (pairs, seeds, z) where each seed has its own."""
    distinct = list(dict.fromkeys(task for pair in tasks for task in pair))
    rollouts, shape = RolloutCache.of_tasks(agent, distinct), (len(tasks), len(seeds), wanted.shape[-1])
    z1, z2 = (np.broadcast_to(z.reshape(len(tasks), -1, shape[2]), shape) for z in (wanted, unwanted))
    columns = [[distinct.index(task) for task in pair] for pair in tasks]
    problems = [BisectionProblem(z1[at], z2[at], seeds, own[1]) for at, own in enumerate(columns)]
    results = []
    for problem, own, trace in zip(problems, columns, bisect(rollouts, problems, settings), strict=True):
        ends = (edited(problem.wanted, problem.unwanted, strength) for strength in (0, trace.strength))
        before, after = (rollouts(z, seeds)[:, own].mean(axis=0) for z in ends)
        steps = np.mean([rollouts.mean_length(z, [seed]) for z, seed in zip(problem.wanted, seeds, strict=True)])
        results.append(BisectionResult(trace, before, after, float(steps)))
    return results
