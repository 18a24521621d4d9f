"""The commands `rollout`, `edit` and `tune`."""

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
from intentlab.editing.edit import Edit
from intentlab.editing.side_effects import noticeable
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


def _left_behind(out: Path, diverged: int, result: str) -> tuple[dict[str, Any], list[str]]:
    """List the files in `out`. The last line names the video, or else the file `result`, as the one to open."""
    paths = sorted(out.iterdir())
    data = {"files": paths, "video": out / "video.mp4" if out / "video.mp4" in paths else None}
    lines = [f"The simulation diverged on {diverged} seeds, which are left out."] * bool(diverged)
    wrote = f"Wrote {', '.join(path.name for path in paths)}."
    return data, [*lines, f"{wrote} Open {data['video'] or out / result}"]


def rollout(options: Namespace) -> Answer:
    settings = _settings(options)
    result = steering.rollout(options.goal, **settings)
    ranked = sorted(result.returns.items(), key=lambda item: (item[0] not in (result.goal, *result.asked), -item[1]))
    data, lines = _left_behind(settings["out"], result.diverged, "rollout.json")
    table = grid(["task", f"return, out of {result.episodes.body.episode_steps}"], ranked[: 2 * SHOWN])
    said = [note for found in result.understood.values() for note in found.notes]
    achieved = {True: "yes", False: "no", None: "unknown, since the goal is not a task name"}[result.achieved]
    above = "The request may be misread, as the notes above say."
    reasons = list(dict.fromkeys(f"  {above if reason in said else reason}" for reason in result.shortfalls))
    if result.achieved is False and not result.understood and result.asked == [result.goal]:
        reasons.append("  `intentlab tune` searches for a task vector that does better.")
    verdict = [*_understood(result.understood), f"Did: {result.did}", f"Achieved: {achieved}", *reasons]
    return Answer(files.plain(result) | data, [table, *map(str, result.scales), *verdict, *result.notes, *lines])


def _returns(result: Edit) -> list[str | Table]:
    goals = [result.wanted, *result.unwanted]
    roles = ["keep" if result.unwanted else "raise", *["avoid"] * len(result.unwanted)]
    columns = ["role", "goal", "base return", "edited return"]
    rows = [[role, goal.name, goal.base, goal.edited] for role, goal in zip(roles, goals, strict=True)]
    if not result.beliefs:
        return [grid(columns, rows)]
    rows = [[*row, f"{b.base[-1]:.2f} → {b.edited[-1]:.2f}"] for row, b in zip(rows, result.beliefs, strict=True)]
    gloss = (
        "The belief is the probability that an observer of the episodes gives to that being the agent's goal. It also "
        "weighs the standard tasks, so an edit that looks like one of those lowers its belief in the goal that is kept."
    )
    return [grid([*columns, "observer's belief"], rows), gloss]


def _what_else_changed(result: Edit) -> list[str | Table]:
    terms = zip([result.wanted, *result.unwanted], result.terms, strict=True)
    tables: list[tuple[list[str], list[list[Any]], int]] = [
        (["what else changed"], [[e.name, e.base, e.edited] for e in noticeable(result.side_effects)], 2),
        (
            ["reward term that moved", "of"],
            [
                [t.name, goal.name, t.base, t.edited]
                for goal, own in terms
                for t in own
                if abs(t.edited - t.base) > 0.05
            ],
            2,
        ),
        (
            ["task whose return moved"],
            [[t.name, t.base, t.edited] for t in result.tasks[:SHOWN] if abs(t.edited - t.base) > 5],
            1,
        ),
    ]
    lines: list[str | Table] = [
        grid([*names, "base", "edited"], rows, digits) for names, rows, digits in tables if rows
    ]
    lines += [
        f"By exact CLIP, the return of {c.name} went {c.base.mean:.0f} → {c.edited.mean:.0f}." for c in result.exact
    ]
    if result.steps and abs(result.steps.edited - result.steps.base) >= 1:
        lines.append(
            f"Episodes lasted {result.steps.base:.0f} steps before the edit, and {result.steps.edited:.0f} after."
        )
    return lines


def _told(result: Edit, out: Path) -> Answer:
    data, closing = _left_behind(out, result.diverged, "edit.json")
    lines = [f"{result.status}: {result.reason}", *_returns(result), *map(str, result.showing)]
    lines += [*_what_else_changed(result), *map(str, result.scales), *result.notes, *_understood(result.understood)]
    if result.status not in ("edited", "partial"):
        lines.insert(1, "The vector is as it was, so before and after are the same episodes.")
    return Answer(files.plain(result) | data | {"edit": out / "edit.json"}, [*lines, *closing])


def edit(options: Namespace) -> Answer:
    settings = _settings(options)
    search = given(options, "method", "floor", "target", "aim", "rounds", "objective", "search_seed", "observer")
    return _told(steering.edit(options.goal, options.avoid, **settings, **search), settings["out"])


def tune(options: Namespace) -> Answer:
    settings = _settings(options)
    return _told(steering.tune(options.goal, **settings, **given(options, "rounds", "search_seed")), settings["out"])
