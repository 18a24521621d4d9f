"""Draw pairs of goals, embed them, and search for edits."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.analysis.results import Ablated, Bisected, Guarded, Pair
from intentlab.arrays import Array
from intentlab.editing import pairs as drawing
from intentlab.editing.bisection import BisectionResult, bisect_pairs
from intentlab.editing.guarded import PARTS
from intentlab.editing.recognition import fit_recogniser
from intentlab.editing.searches import PairSearch
from intentlab.editing.seeds import reserved
from intentlab.goals.embedding import require_reward
from intentlab.goals.names import check_distinct, is_visual
from intentlab.goals.resolve import Goals
from intentlab.settings.editing import Bisection, Embedding, Guard, Pairs
from intentlab.steps.agents import open_goals, read_plans
from intentlab.steps.pair_files import read_pairs, write_pairs, write_returns

ROLES = ("wanted", "unwanted")
ABLATIONS = ("projection", "products", "ways")  # the last part of each shortened search


def sample_pairs(agent: Path, drawn: Path, compared: Path, strong: Path, pairs: Pairs, embedding: Embedding) -> None:
    """Draw pairs by the paper's rule, and choose those on which the methods are compared.

    Those are the same pairs, unless strong ones are asked for. `strong` then lists the strong ones that were drawn,
    and the paper's pairs fill any places that they leave.
    """
    goals = open_goals(agent, None, embedding)
    names = pairs.tasks or goals.agent.tasks.standard
    found = drawing.sample_pairs(names, pairs.per_task, pairs.seed, pairs.sampling == "published")
    for wanted, unwanted in found:
        check_distinct(goals.agent.tasks, wanted, [unwanted])
    count = pairs.compared(len(found))
    chosen = drawing.shuffled(drawing.strong_pairs(goals, names), pairs.seed)[:count] if pairs.strong else []
    write_pairs(drawn, found)
    write_pairs(compared, list(dict.fromkeys([*((one.wanted, one.unwanted) for one in chosen), *found]))[:count])
    files.write_json(strong, chosen)


def embed(
    agent: Path,
    pose_index: Path | None,
    vectors: Path,
    embedding: Embedding,
    tasks: list[str] | None,
    strong: int | None,
    seed: int,
) -> None:
    """Give each goal a vector for each role. They differ for a sentence, since a wanted pose is also to be held."""
    goals = open_goals(agent, pose_index, replace(embedding, seed=seed))
    names = list(tasks or goals.agent.tasks.standard)
    wanted = dict(zip(names, goals.vectors_or_zero([goals.goal(name) for name in names]), strict=True))
    unwanted = wanted | {name: goals.vectors([goals.goal(name, wanted=False)])[0] for name in filter(is_visual, names)}
    if strong and (relaxed := drawing.relaxed_tasks(goals.agent.tasks, names)):
        wanted |= dict(zip(relaxed, goals.vectors_or_zero(list(map(goals.goal, relaxed))), strict=True))
    roles = zip(ROLES, (wanted, unwanted), strict=True)
    files.write_arrays(vectors, {f"{role} {name}": z for role, own in roles for name, z in own.items()})


def pair_vectors(vectors: Sequence[Path], pairs: Sequence[Pair]) -> list[Array]:
    """The wanted vectors and the unwanted ones, each (pairs, files, z)."""
    embeddings, found = list(map(files.read_arrays, vectors)), []
    for role, names in zip(ROLES, zip(*pairs, strict=True), strict=True):
        found.append(np.array([[one[f"{role} {name}"] for one in embeddings] for name in names]))
        require_reward(names, np.abs(found[-1]).sum(axis=2).min(axis=1)[None])
    return found


def _bisect(
    goals: Goals, pairs: list[Pair], vectors: list[Path], seeds: list[int], settings: Bisection, searches: Path
) -> list[BisectionResult]:
    tasks = [[goal.task for goal in goals.pair(*pair)] for pair in pairs]
    wanted, unwanted = pair_vectors(vectors, pairs)
    found = bisect_pairs(goals.agent, tasks, wanted, unwanted, seeds, settings)
    files.write_json(searches, [Bisected(*pair, one.trace) for pair, one in zip(pairs, found, strict=True)])
    return found


def bisect(
    agent: Path,
    pose_index: Path | None,
    pairs: Path,
    vectors: Path,
    returns: Path,
    searches: Path,
    bisection: Bisection,
    batch: str,
    seed: int,
) -> None:
    own = read_pairs(pairs, batch)
    found = _bisect(open_goals(agent, pose_index), own, [vectors], [seed], bisection, searches)
    ends = [None if one.trace.stop == "diverged" else (one.base, one.edited) for one in found]
    write_returns(returns, [(pair, "published", both) for pair, both in zip(own, ends, strict=True)], seed)


def bisect_held_out(
    agent: Path,
    pose_index: Path | None,
    pairs: Path,
    vectors: list[Path],
    searches: Path,
    bisection: Bisection,
    batch: str,
) -> None:
    seeds = reserved("search", 0, bisection.search_seeds)
    _bisect(open_goals(agent, pose_index), read_pairs(pairs, batch), vectors, seeds, bisection, searches)


def guard(
    agent: Path,
    pose_index: Path | None,
    pairs: Path,
    plans: Path | None,
    searches: Path,
    guarded: Guard,
    embedding: Embedding,
    batch: str,
) -> None:
    goals, planned, results = open_goals(agent, pose_index, embedding), read_plans(plans), []
    for names in read_pairs(pairs, batch):
        pair = goals.pair(*names)
        search = PairSearch(goals, pair, guarded, None if planned is None else fit_recogniser(goals, planned, pair))
        found = search.run()
        lesser = {f"up to {last}": search.run(PARTS[: PARTS.index(last) + 1]) for last in ABLATIONS}
        ablation = {name: Ablated(one.vector, one.rollouts) for name, one in lesser.items()}
        ablation["unconfirmed"] = Ablated(found.unconfirmed, found.search_rollouts)
        results.append(Guarded(*names, search.proposals.base, found, ablation))
    files.write_json(searches, results)
