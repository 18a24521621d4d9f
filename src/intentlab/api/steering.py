"""Roll out, embed, edit and tune."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.agents.episodes import Episodes
from intentlab.agents.load import as_agent
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.api import folders, workbench
from intentlab.arrays import Array
from intentlab.editing.edit import Edit, make_edit, make_tuned
from intentlab.editing.performance import perform, replay, stage_vectors
from intentlab.editing.saved import SavedEdit, read_edit, read_replay, save_rollout, shipped_author
from intentlab.errors import InputError, unknown
from intentlab.goals.names import GivenGoal, check_distinct, goal_name, is_visual
from intentlab.goals.resolve import Goals
from intentlab.goals.scales import Scale, scales
from intentlab.goals.understanding import Understanding
from intentlab.reporting.films import Projector, write_edit, write_understood
from intentlab.settings.editing import (
    Bisection,
    Embedding,
    Evaluation,
    Guard,
    Method,
    SearchObjective,
    Tuning,
    Weighting,
)
from intentlab.settings.encoders import STEERING_MODEL
from intentlab.tasks.task import Task, numbered
from intentlab.vision.protocol import Encoder


@dataclass(frozen=True)
class Rollout:
    goal: str
    did: str  # what the agent did, in plain words
    achieved: bool | None  # whether that is what was asked; None for a replay whose goal can no longer be scored
    shortfalls: list[str]  # why it is not
    seeds: list[int]
    returns: dict[str, float]  # means over the episodes that did not diverge
    diverged: int
    understood: dict[str, Understanding]
    scales: list[Scale]  # of the reward functions that leave [0, 1]
    steps: float  # the mean length of an episode
    notes: list[str]  # of a replay: how the environment differs from the one that the file was made on
    vector: Array = field(repr=False, compare=False)  # (z,), or (stages, z) for a sequence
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


def _listed(goals: GivenGoal | Sequence[GivenGoal]) -> list[GivenGoal]:
    return [goals] if isinstance(goals, str | Task) or callable(goals) else list(goals)


def _squeezed(vectors: Array) -> Array:
    return vectors[0] if len(vectors) == 1 else vectors


def embed(
    goal: GivenGoal,
    *,
    agent: str | Path | Agent = "walker",
    clip: str | Encoder = STEERING_MODEL,
    weighting: Weighting = Embedding.weighting,
) -> Array:
    """The task vector (z,) of a goal: a task name, a reward function, a sentence or an image.

    A sequence has one for each of its stages: (stages, z). A goal that was not wholly understood gives a warning.
    """
    goals = _goals(agent, clip, weighting)
    if (request := goals.request(goal)).doubts:
        warnings.warn(str(request.understanding), stacklevel=2)
    return _squeezed(stage_vectors(goals, request))


def load_edit(path: str | Path, agent: str | Path | Agent = "walker") -> SavedEdit:
    """A saved edit, which must have been made for `agent`. The default stands for whichever built-in one made it."""
    return read_edit(Path(path), as_agent(shipped_author(Path(path)) or agent if agent == "walker" else agent))


def rollout(
    goal: GivenGoal | Path,
    *,
    agent: str | Path | Agent = "walker",
    seeds: Sequence[int] = Evaluation.seeds,
    score: GivenGoal | Sequence[GivenGoal] = (),
    clip: str | Encoder = STEERING_MODEL,
    weighting: Weighting = Embedding.weighting,
    out: str | Path | None = None,
    video: bool = True,
) -> Rollout:
    """Run a goal, or replay a saved edit or rollout (a `.json` path). With `out`, the result and a video go there.

    The returns are those of the goal, the standard tasks, and any tasks or reward functions in `score`.
    """
    seeds = Evaluation(tuple(seeds)).seeds
    given = str(goal) if isinstance(goal, Path) else goal
    saved = Path(given) if isinstance(given, str) and given.lower().endswith(".json") and not is_visual(given) else None
    if saved and (loaded := as_agent(agent)).name == "walker" and (author := shipped_author(saved)):
        agent = loaded if author == loaded.name else author
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    projector = _projector(goals.agent, stride=2) if folder and video else None
    extra, notes = [goals.goal(one) for one in _listed(score)], list[str]()
    if saved:
        plan, vectors, notes = read_replay(saved, goals.agent)
        done = replay(goals, plan, vectors, seeds, extra)
    else:
        done = perform(goals, given, seeds)
    episodes, understanding = done.episodes, done.request.understanding
    episodes.require_sound(goal_name(given))
    asked = [*(g for stage in done.request.stages for g in stage if not g.reading), *extra]
    asked = list({(g.name, g.task): g for g in asked}.values())
    asked = [replace(g, name=name) for g, name in zip(asked, numbered([g.name for g in asked]), strict=True)]
    scored = [*goals.standard, *asked]
    means = episodes.returns([g.task for g in scored])[~episodes.failed].mean(axis=0)
    understood = {goal_name(given): understanding} if understanding else {}
    result = Rollout(
        goal=goal_name(given),
        **vars(done.verdict),
        seeds=list(seeds),
        returns=dict(zip((g.name for g in scored), means.tolist(), strict=True)),
        diverged=int(episodes.failed.sum()),
        understood=understood,
        scales=scales(scored, {"": episodes}),
        steps=float(episodes.lengths.mean()),
        notes=notes,
        vector=_squeezed(done.vectors),
        episodes=episodes,
    )
    if folder:
        save_rollout(files.plain(result), done.plan, goals.agent, folder / "rollout.json")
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
    target: float | None = None,
    aim: float | None = None,
    rounds: int = Guard.rounds,
    objective: SearchObjective = Guard.objective,
    search_seed: int = Guard.seed,
    observer: bool = True,
    clip: str | Encoder = STEERING_MODEL,
    weighting: Weighting = Embedding.weighting,
    out: str | Path | None = None,
    video: bool = True,
) -> Edit:
    """Remove `avoid` from `wanted`, and evaluate on `seeds`. With `out`, the edit and a video are left there.

    An edit succeeds if it leaves at most `target` of the unwanted return, by default a half. The search goes on until
    it leaves `aim`, which is the target if one is given, and otherwise 0.15.
    """
    if method not in ("guarded", "bisection"):
        raise unknown("method", method, ["guarded", "bisection"])
    seeds = Evaluation(tuple(seeds)).seeds
    usual = Guard() if target is None else Guard(target=target, aim=target)
    guard = Guard(
        floor, usual.target, rounds, seed=search_seed, objective=objective, aim=usual.aim if aim is None else aim
    )
    unwanted = _listed(avoid)
    if method == "bisection" and (len(unwanted) > 1 or guard != usual):
        raise InputError(
            "bisection avoids one goal and takes only a target; the other settings are the guarded method's"
        )
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    check_distinct(goals.agent.tasks, wanted, unwanted)
    goals.rewards(goals.pair(wanted, *unwanted))  # a goal with no reward is refused before the observer's work
    projector = _projector(goals.agent, stride=3) if folder and video else None
    settings = guard if method == "guarded" else Bisection(target=guard.target)
    plans = workbench.observer_plans(goals, thorough=objective == "observer") if observer else None
    result = make_edit(goals, wanted, unwanted, settings, seeds, plans)
    if folder:
        write_edit(result, goals, folder, projector)
    return result


def tune(
    goal: GivenGoal,
    *,
    agent: str | Path | Agent = "walker",
    seeds: Sequence[int] = Evaluation.seeds,
    rounds: int = Tuning.rounds,
    search_seed: int = Tuning.seed,
    clip: str | Encoder = STEERING_MODEL,
    weighting: Weighting = Embedding.weighting,
    out: str | Path | None = None,
    video: bool = True,
) -> Edit:
    """Search for a vector that earns more of `goal`'s reward than its own does, and evaluate it on `seeds`.

    The result is an edit with no unwanted goals, and is never worse on `seeds` than the goal's own vector. With `out`,
    it and a video are left there.
    """
    seeds, settings = Evaluation(tuple(seeds)).seeds, Tuning(rounds=rounds, seed=search_seed)
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    projector = _projector(goals.agent, stride=3) if folder and video else None
    result = make_tuned(goals, goal, settings, seeds)
    if folder:
        write_edit(result, goals, folder, projector)
    return result
