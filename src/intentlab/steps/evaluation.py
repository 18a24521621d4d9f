"""Score the edits on seeds that no search saw, film them, and gather their returns."""

from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import roll, roll_distinct
from intentlab.analysis.results import Bisected, Evaluated, Guarded, Survey
from intentlab.arrays import Array
from intentlab.editing.bisection import edited
from intentlab.editing.explain import accounts
from intentlab.editing.recognition import fit_recogniser
from intentlab.editing.side_effects import spreads
from intentlab.goals.scales import scales
from intentlab.reporting.films import Projector
from intentlab.settings.editing import Embedding, Video
from intentlab.steps.agents import open_goals, read_plans, reopen
from intentlab.steps.editing import pair_vectors
from intentlab.steps.pair_files import write_returns

EXPLAINED = ("bisection", "guarded")  # the ablations get only their returns
PANELS = "panels.json"  # beside the episodes: for each pair, the row of each panel of its video


def _edits(bisected: Bisected, wanted: Array, unwanted: Array, found: Guarded | None) -> dict[str, list[Array]]:
    """By method, a pair's vectors before and after. Bisection's λ is applied to this seed's own embeddings."""
    edits = {"bisection": [wanted, edited(wanted, unwanted, bisected.trace.strength)]}
    if found:
        edits["guarded"] = [found.base, found.finding.vector]
        edits |= {name: [found.base, lesser.vector] for name, lesser in found.ablation.items()}
    return edits


def evaluate(
    agent: Path,
    pose_index: Path | None,
    plans: Path | None,
    vectors: Path,
    held_out: Path,
    guarded: list[Path],
    returns: Path,
    explained: Path,
    episodes: Path,
    embedding: Embedding,
    seed: int,
) -> None:
    goals, planned = open_goals(agent, pose_index, embedding), read_plans(plans)
    bisected = files.read_as(held_out, list[Bisected])
    searched = [one for path in guarded for one in files.read_as(path, list[Guarded])]
    pairs = [(one.wanted, one.unwanted) for one in bisected]
    edits = list(map(_edits, bisected, *(z[:, 0] for z in pair_vectors([vectors], pairs)), searched or repeat(None)))
    z, methods = np.array([list(own.values()) for own in edits], np.float32), list(edits[0])
    played, rows = roll_distinct(goals.agent, z.reshape(-1, z.shape[3]), [seed])
    rows, usual = rows.reshape(z.shape[:3]), None if planned is None else fit_recogniser(goals, planned)
    scored, results, spread = [], [], spreads(goals)
    for names, own in zip(pairs, rows, strict=True):
        pair, distinct, recogniser = goals.pair(*names), np.unique(own), usual
        if usual and planned is not None and any(goal.task not in usual.hypotheses for goal in pair):
            recogniser = fit_recogniser(goals, planned, pair)
        told = dict(zip(distinct, accounts(played[distinct], pair, goals.standard, recogniser), strict=True))
        both = {method: (told[before], told[after]) for method, (before, after) in zip(methods, own, strict=True)}
        scored += [(names, method, (a.returns, b.returns) if a and b else None) for method, (a, b) in both.items()]
        formulas = {scale.name: scale.formula for scale in scales(pair, {"": played[distinct]})}
        kept_accounts = {method: both[method] for method in methods if method in EXPLAINED}
        described = dict(zip(names, map(goals.describe, pair), strict=True))
        results.append(Evaluated(*names, seed, kept_accounts, formulas, spread, described))
    write_returns(returns, scored, seed)
    files.write_json(explained, results)
    labels = ["base", *(method for method in methods if method in EXPLAINED)]
    kept, places = np.unique(np.column_stack([rows[:, 0, 0], rows[:, : len(labels) - 1, 1]]), return_inverse=True)
    played[kept].save(episodes)
    panels = [dict(zip(labels, own, strict=True)) for own in places.reshape(len(pairs), -1)]
    files.write_json(episodes.with_name(PANELS), list(zip(pairs, panels, strict=True)))


def film(agent: Path, episodes: Path, videos: Path, video: Video) -> None:
    """`videos` lists each pair with the name of its video. A body that cannot render has none."""
    body, made = reopen(agent).body, []
    played, projector = Episodes.load(body, episodes), Projector(body, video.size, video.stride)
    for number, (pair, panels) in enumerate(files.read_json(episodes.with_name(PANELS)) if body.renders else []):
        projector.video(videos.with_name(f"{number}.mp4"), {label: played[[row]] for label, row in panels.items()})
        made.append([*pair, f"{number}.mp4"])
    files.write_json(videos, made)


def survey(agent: Path, plans: Path | None, returns: Path, embedding: Embedding, seed: int) -> None:
    goals, planned = open_goals(agent, None, replace(embedding, seed=seed)), read_plans(plans)
    tasks, names = goals.agent.tasks, [goal.name for goal in goals.standard]
    played = roll(goals.agent, goals.vectors_or_zero(goals.standard), [seed] * len(names))
    earned = np.diag(played.returns([goal.task for goal in goals.standard])).tolist()
    posterior = None if planned is None else fit_recogniser(goals, planned).watch(played)[:, -1].tolist()
    files.write_json(returns, Survey(seed, names, earned, posterior, tasks.descriptions, tasks.term_descriptions))
