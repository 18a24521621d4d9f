"""Roll out, embed and edit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.agents.episodes import Episodes
from intentlab.agents.load import as_agent
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.api import folders, workbench
from intentlab.arrays import Array
from intentlab.editing.edit import Edit, make_edit
from intentlab.editing.saved import SavedEdit, read_edit
from intentlab.errors import InputError, unknown
from intentlab.goals.names import GivenGoal, check_distinct, goal_name, is_visual
from intentlab.goals.resolve import Goals
from intentlab.goals.scales import Scale, scales
from intentlab.goals.words import Understanding
from intentlab.reporting.films import Projector, write_edit, write_understood
from intentlab.settings.editing import Bisection, Embedding, Evaluation, Guard, Method, Objective, Weighting
from intentlab.settings.rewards import DEFAULT_MODEL
from intentlab.tasks.task import Task
from intentlab.vision.protocol import Encoder


@dataclass(frozen=True)
class Rollout:
    goal: str
    seeds: list[int]
    returns: dict[str, float]  # means over the episodes that did not diverge
    diverged: int
    understood: dict[str, Understanding]
    scales: list[Scale]  # of the reward functions that leave [0, 1]
    steps: float  # the mean length of an episode
    vector: Array = field(repr=False, compare=False)
    episodes: Episodes = field(repr=False, compare=False, metadata={"stored": False})


def _goals(agent: str | Path | Agent, clip: str | Encoder, weighting: Weighting) -> Goals:
    return workbench.goals_of(as_agent(agent), clip, Embedding(weighting))


def _projector(agent: Agent, stride: int) -> Projector | None:
    """None for a body that cannot render. One frame is drawn, so that a machine that cannot says so at once."""
    if not agent.body.renders:
        return None
    projector = Projector(agent.body, stride=stride)
    roll(agent, agent.project(np.ones(agent.z_size)), [0], steps=1).frames(0, [0], projector.size)
    return projector


def embed(
    goal: GivenGoal,
    *,
    agent: str | Path | Agent = "walker",
    clip: str | Encoder = DEFAULT_MODEL,
    weighting: Weighting = Embedding.weighting,
) -> Array:
    """The task vector (z,) of a task name, a reward function, `text:SENTENCE` or `image:PATH`."""
    goals = _goals(agent, clip, weighting)
    return goals.vectors([goals.goal(goal)])[0]


def load_edit(path: str | Path, agent: str | Path | Agent = "walker") -> SavedEdit:
    """A saved edit, which must have been made for `agent`."""
    return read_edit(Path(path), as_agent(agent))


def rollout(
    goal: GivenGoal | Path,
    *,
    agent: str | Path | Agent = "walker",
    seeds: Sequence[int] = Evaluation.seeds,
    clip: str | Encoder = DEFAULT_MODEL,
    weighting: Weighting = Embedding.weighting,
    out: str | Path | None = None,
    video: bool = True,
) -> Rollout:
    """Run a goal, or replay a saved edit (a `.json` path). With `out`, the result and a video are left there."""
    seeds = Evaluation(tuple(seeds)).seeds
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    given = str(goal) if isinstance(goal, Path) else goal
    if isinstance(given, str) and given.lower().endswith(".json") and not is_visual(given):
        saved = read_edit(Path(given), goals.agent)
        vector, named = saved.vector, [goals.goal(n) for n in (saved.wanted, *saved.unwanted) if goals.is_task(n)]
    else:
        named = [goals.goal(given)]
        vector = goals.vectors(named)[0]
    projector = _projector(goals.agent, stride=2) if folder and video else None
    scored = [*goals.standard, *(g for g in named if not g.reading)]
    episodes = roll(goals.agent, vector, seeds)
    returns = episodes.returns([g.task for g in scored])[~episodes.failed]
    means = returns.mean(axis=0) if len(returns) else np.full(len(scored), np.nan)
    understood = {g.name: g.reading.understanding for g in named if g.reading}
    by_name = dict(zip((g.name for g in scored), means.tolist(), strict=True))
    rescaled, failed, steps = scales(scored, {"": episodes}), int(episodes.failed.sum()), float(episodes.lengths.mean())
    result = Rollout(goal_name(given), list(seeds), by_name, failed, understood, rescaled, steps, vector, episodes)
    if folder:
        files.write_json(folder / "rollout.json", {"format": "intentlab-rollout", "version": 1} | files.plain(result))
    if folder and projector:
        projector.video(folder / "video.mp4", {"": episodes})
        write_understood(goals, understood.values(), folder)
    return result


def edit(
    wanted: GivenGoal,
    avoid: GivenGoal | Sequence[GivenGoal],
    *,
    agent: str | Path | Agent = "walker",
    method: Method = "guarded",
    seeds: Sequence[int] = Evaluation.seeds,
    floor: float = Guard.floor,
    target: float = Guard.target,
    rounds: int = Guard.rounds,
    objective: Objective = Guard.objective,
    search_seed: int = Guard.seed,
    observer: bool = True,
    clip: str | Encoder = DEFAULT_MODEL,
    weighting: Weighting = Embedding.weighting,
    out: str | Path | None = None,
    video: bool = True,
) -> Edit:
    """Remove `avoid` from `wanted`, and evaluate on `seeds`. With `out`, the edit and a video are left there."""
    if method not in ("guarded", "bisection"):
        raise unknown("method", method, ["guarded", "bisection"])
    seeds = Evaluation(tuple(seeds)).seeds
    guard = Guard(floor=floor, target=target, rounds=rounds, seed=search_seed, objective=objective)
    unwanted = [avoid] if isinstance(avoid, str | Task) or callable(avoid) else list(avoid)
    if method == "bisection" and (len(unwanted) > 1 or guard != Guard(target=target)):
        raise InputError(
            "bisection avoids one goal and takes only a target; the other settings are the guarded method's"
        )
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    check_distinct(goals.agent.tasks, wanted, unwanted)
    goals.rewards(goals.pair(wanted, *unwanted))  # a goal with no reward is refused before the observer's work
    projector = _projector(goals.agent, stride=3) if folder and video else None
    settings = guard if method == "guarded" else Bisection(target=target)
    result = make_edit(goals, wanted, unwanted, settings, seeds, workbench.observer_plans(goals) if observer else None)
    if folder:
        write_edit(result, goals, folder, projector)
    return result
