"""`rollout` and `edit`."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from intentlab import files
from intentlab.agents.load import load_agent
from intentlab.api import steering
from intentlab.api.folders import new_folder
from intentlab.cli.answer import Answer, grid
from intentlab.cli.arguments import given
from intentlab.goals.scales import ScaleWarning
from intentlab.goals.understanding import Understanding
from intentlab.reporting.tables import Table

SHOWN = 6


def _settings(options: Namespace) -> dict[str, Any]:
    warnings.simplefilter("ignore", ScaleWarning)  # the answer says so itself
    agent = load_agent(options.agent, **given(options, "buffer", "xml", "start", "revision"))
    out = Path(options.out or new_folder(options.command))
    return {"agent": agent, "out": out} | given(options, "seeds", "weighting", "clip", "video")


def _understood(understood: dict[str, Understanding]) -> list[str]:
    return [f"{name}: {found}" if len(understood) > 1 else str(found) for name, found in understood.items()]


def _left_behind(out: Path, diverged: int) -> tuple[dict[str, Any], list[str]]:
    paths = sorted(out.iterdir())
    data = {"files": paths, "video": out / "video.mp4" if out / "video.mp4" in paths else None}
    lines = [f"The simulation diverged on {diverged} seeds, which are left out."] * bool(diverged)
    return data, [*lines, f"Wrote {', '.join(path.name for path in paths)} in {out}"]


def rollout(options: Namespace) -> Answer:
    settings = _settings(options)
    result = steering.rollout(options.goal, **settings)
    ranked = sorted(result.returns.items(), key=lambda item: (item[0] != result.goal, -item[1]))
    data, lines = _left_behind(settings["out"], result.diverged)
    table = grid(["task", f"return of {settings['agent'].body.episode_steps}"], ranked[: 2 * SHOWN])
    said = [note for found in result.understood.values() for note in found.notes]
    achieved = {True: "yes", False: "no", None: "unknown, since the goal is not a task name"}[result.achieved]
    reasons = [f"  {reason}" for reason in result.shortfalls if reason not in said]
    verdict = [*_understood(result.understood), f"Did: {result.did}", f"Achieved: {achieved}", *reasons]
    return Answer(files.plain(result) | data, [table, *map(str, result.scales), *verdict, *result.notes, *lines])


def edit(options: Namespace) -> Answer:
    settings = _settings(options)
    search = given(options, "method", "floor", "target", "rounds", "objective", "search_seed", "observer")
    result = steering.edit(options.goal, options.avoid, **settings, **search)
    goals = [result.wanted, *result.unwanted]
    beliefs = [f"{b.base[-1]:.2f} to {b.edited[-1]:.2f}" for b in result.beliefs] or [""] * len(goals)
    rows = [
        ["avoid" if at else "keep", g.name, g.base, g.edited, p]
        for at, (g, p) in enumerate(zip(goals, beliefs, strict=True))
    ]
    lines: list[str | Table] = [
        f"{result.status}: {result.reason}",
        grid(["role", "goal", "base", "edited", "observer's belief"], rows),
    ]
    moved = [
        [t.name, goal.name, t.base, t.edited]
        for goal, own in zip(goals, result.terms, strict=True)
        for t in own
        if abs(t.edited - t.base) > 0.05
    ]
    if moved:
        lines.append(grid(["term that moved", "of", "base", "edited"], moved, 2))
    if others := [[t.name, t.base, t.edited] for t in result.tasks[:SHOWN] if abs(t.edited - t.base) > 5]:
        lines.append(grid(["task that moved", "base", "edited"], others))
    lines += [f"By exact CLIP, {c.name} goes from {c.base.mean:.0f} to {c.edited.mean:.0f}." for c in result.exact]
    if result.steps and abs(result.steps.edited - result.steps.base) >= 1:
        lines.append(
            f"Episodes lasted {result.steps.base:.0f} steps before the edit, and {result.steps.edited:.0f} after."
        )
    lines += [*map(str, result.scales), *result.notes]
    data, closing = _left_behind(settings["out"], result.diverged)
    return Answer(
        files.plain(result) | data | {"edit": settings["out"] / "edit.json"},
        [*lines, *_understood(result.understood), *closing],
    )
