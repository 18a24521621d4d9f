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
    """The episodes of one goal, their returns, and the verdict on them.

    Attributes:
        did: What the agent did, in plain words.
        achieved: Whether that is what was asked. It is None for a replay whose goal can no longer be scored.
        shortfalls: The reasons why it is not.
        returns: The mean return under each task, over the episodes that did not diverge.
        diverged: The number of episodes whose simulation broke down.
        understood: How each sentence or image was read.
        scales: How any reward function that leaves [0, 1] was rescaled.
        steps: The mean length of an episode.
        notes: For a replay, how the environment differs from the one that the file was made on.
        vector: The task vector, of shape (z,), or (stages, z) for a sequence.
        asked: The names in `returns` of the goals that were wanted, avoided or given to score.
    """

    goal: str
    did: str
    achieved: bool | None
    shortfalls: list[str]
    seeds: list[int]
    returns: dict[str, float]
    diverged: int
    understood: dict[str, Understanding]
    scales: list[Scale]
    steps: float
    notes: list[str]
    vector: Array = field(repr=False, compare=False)
    episodes: Episodes = field(repr=False, compare=False, metadata={"stored": False})
    asked: list[str] = field(repr=False, metadata={"stored": False})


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
    """Return a goal's task vector, as an array of shape (z,).

    A sequence has one vector for each of its stages, in the shape (stages, z). A goal that was not wholly understood
    gives a warning. If there are separate ways to earn the reward, such as running forward and backward, an agent
    from `pretrain` gets the vector of one of them.

    Args:
        goal: A task name, a `text:` or `looks:` sentence, an `image:` path, a reward function or a `Task`.
        agent: A name or folder as `load_agent` takes it, or an agent that is already loaded.
        clip: The image-text model for goals that go by pictures, as a name or an `Encoder`.
        weighting: How the inference states count in a task vector: `softmax` favours those with a high reward, as Meta
            Motivo does, and `plain` counts all alike.
    """
    goals = _goals(agent, clip, weighting)
    if (request := goals.request(goal)).doubts:
        warnings.warn(str(request.understanding), stacklevel=2)
    return _squeezed(stage_vectors(goals, request))


def load_edit(path: str | Path, agent: str | Path | Agent = "walker") -> SavedEdit:
    """Read an edit that was saved for `agent`, and refuse one that was made for another.

    The default agent stands for whichever built-in one made the edit.
    """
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
    """Play one episode of a goal on each seed, score the episodes, and judge whether the goal was achieved.

    Args:
        goal: A task name, a `text:` or `looks:` sentence, an `image:` path, a reward function or a `Task`. The path of
            a saved edit's or rollout's `.json` file replays it.
        agent: A name or folder as `load_agent` takes it, or an agent that is already loaded.
        seeds: The seeds of the episodes.
        score: Tasks or reward functions to score, beside the goal and the standard tasks.
        clip: The image-text model for goals that go by pictures, as a name or an `Encoder`.
        weighting: How the inference states count in a task vector: `softmax` favours those with a high reward, as Meta
            Motivo does, and `plain` counts all alike.
        out: An empty folder in which to save the result. Without it nothing is written.
        video: Whether `out` also gets a video.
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
        asked=[g.name for g in asked],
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
    """Search for a task vector that keeps the `wanted` behaviour and loses those in `avoid`. Nothing is trained.

    Args:
        wanted: A task name, a `text:` or `looks:` sentence, an `image:` path, a reward function or a `Task`.
        avoid: The unwanted goal in any of those forms, or a list of them.
        agent: A name or folder as `load_agent` takes it, or an agent that is already loaded.
        method: `guarded`, or the IIP paper's `bisection`, which avoids one goal and takes only a `target`.
        seeds: The seeds of the episodes on which the result is evaluated. The search uses others.
        floor: The share of the wanted return that has to be kept.
        target: The share of the unwanted return that a successful edit may leave. By default it is a half.
        aim: The share of the unwanted return at which the search stops. By default it is `target` if that is given, and
            otherwise 0.15.
        rounds: The most rounds of local search.
        objective: What the search lowers: the unwanted `return`, or the `observer`'s belief in the unwanted goal.
        search_seed: The seed of the search. The same one gives the same edit.
        observer: Whether to report what an observer believes the agent's goal to be, before and after.
        clip: The image-text model for goals that go by pictures, as a name or an `Encoder`.
        weighting: How the inference states count in a task vector: `softmax` favours those with a high reward, as Meta
            Motivo does, and `plain` counts all alike.
        out: An empty folder in which to save the edit. Without it nothing is written.
        video: Whether `out` also gets a video.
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
    """Search for a task vector that earns more of a goal's reward than the goal's own vector does.

    The result is an edit with no unwanted goals. It is never worse on `seeds` than the goal's own vector.

    Args:
        goal: A task name, a `text:` or `looks:` sentence, an `image:` path, a reward function or a `Task`.
        agent: A name or folder as `load_agent` takes it, or an agent that is already loaded.
        seeds: The seeds of the episodes on which the result is evaluated. The search uses others.
        rounds: The rounds of local search.
        search_seed: The seed of the search.
        clip: The image-text model for goals that go by pictures, as a name or an `Encoder`.
        weighting: How the inference states count in a task vector: `softmax` favours those with a high reward, as Meta
            Motivo does, and `plain` counts all alike.
        out: An empty folder in which to save the result. Without it nothing is written.
        video: Whether `out` also gets a video.
    """
    seeds, settings = Evaluation(tuple(seeds)).seeds, Tuning(rounds=rounds, seed=search_seed)
    goals, folder = _goals(agent, clip, weighting), folders.empty_folder(out) if out else None
    projector = _projector(goals.agent, stride=3) if folder and video else None
    result = make_tuned(goals, goal, settings, seeds)
    if folder:
        write_edit(result, goals, folder, projector)
    return result
