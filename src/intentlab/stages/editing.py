"""Search, evaluate and film."""

from typing import Any

import numpy as np

from intentlab import files
from intentlab.agents.rollouts import roll_distinct
from intentlab.arrays import Array
from intentlab.editing import bisection
from intentlab.editing.audience import audience
from intentlab.editing.edit import Guarding, make_edit
from intentlab.editing.explain import accounts
from intentlab.editing.guarded import PARTS
from intentlab.goals.embedding import require_reward
from intentlab.reporting.films import Projector, write_edit
from intentlab.settings.editing import Bisection, Guard
from intentlab.stages.agents import agent_for, goals_for, plans_for, read_vectors
from intentlab.stages.context import Context


def _pair_vectors(job: Context) -> tuple[Array, Array]:
    """Wanted and unwanted, each (pairs, embeddings, z)."""
    found = []
    for role, names in zip(("wanted", "unwanted"), map(list, zip(*job.params["pairs"], strict=True)), strict=True):
        found.append(np.stack([read_vectors(folder, role, names) for folder in job.inputs["vectors"]], axis=1))
        require_reward(names, np.abs(found[-1]).sum(axis=2).min(axis=1)[None])
    return found[0], found[1]


def bisect(job: Context) -> None:
    goals, seeds = goals_for(job), job.params["seeds"]
    wanted, unwanted = _pair_vectors(job)
    tasks = [[goal.task for goal in goals.pair(*pair)] for pair in job.params["pairs"]]
    found = bisection.bisect_pairs(goals.agent, tasks, wanted, unwanted, seeds, Bisection(**job.params["settings"]))
    job.save([{"pair": pair} | vars(one) for pair, one in zip(job.params["pairs"], found, strict=True)])


def guard(job: Context) -> None:
    goals, settings, plans, results = goals_for(job), Guard(**job.params["guard"]), plans_for(job), []
    for names in job.params["pairs"]:
        pair = goals.pair(*names)
        guarding = Guarding(goals, pair, settings, None if plans is None else audience(goals, plans, pair))
        finding = guarding.search()
        lesser = {PARTS[count - 1]: guarding.search(PARTS[:count]) for count in range(1, len(PARTS))}
        ablation = {f"up to {part}": {"vector": one.vector, "rollouts": one.rollouts} for part, one in lesser.items()}
        ablation["unconfirmed"] = {"vector": finding.unconfirmed, "rollouts": finding.search_rollouts}
        results.append({"pair": names, "base": guarding.proposals.base, "finding": finding, "ablation": ablation})
    job.save(results)


def _variants(job: Context) -> list[dict[str, Array]]:
    """Each pair's vectors by name. Bisection's λ is applied to this seed's own embeddings."""
    wanted, unwanted = _pair_vectors(job)
    guarded = {tuple(one["pair"]): one for results in job.results("guarded") for one in results}
    variants = []
    for z1, z2, searched in zip(wanted[:, 0], unwanted[:, 0], job.results("held_out")[0], strict=True):
        vectors = {"base": z1, "bisection": bisection.edited(z1, z2, (searched["trace"]["lambdas"] or [0])[-1])}
        if found := guarded.get(tuple(searched["pair"])):
            vectors |= {"guarded base": found["base"], "guarded": found["finding"]["vector"]}
            vectors |= {name: lesser["vector"] for name, lesser in found["ablation"].items()}
        variants.append({name: np.array(vector, np.float32) for name, vector in vectors.items()})
    return variants


def evaluate(job: Context) -> None:
    goals, plans, variants = goals_for(job), plans_for(job), _variants(job)
    vectors = np.array([vector for named in variants for vector in named.values()])
    episodes, rows = roll_distinct(goals.agent, vectors, [job.params["seed"]])
    results: list[dict[str, Any]] = []
    usual = None if plans is None else audience(goals, plans)
    for names, named, own in zip(job.params["pairs"], variants, rows.reshape(len(variants), -1), strict=True):
        pair, (distinct, which) = goals.pair(*names), np.unique(own, return_inverse=True)
        watching = usual
        if usual and plans is not None and any(goal.task not in usual.hypotheses for goal in pair):
            watching = audience(goals, plans, pair)
        told = accounts(episodes[distinct], pair, goals.standard, watching)
        results.append({"pair": names, "accounts": told, "variants": dict(zip(named, which, strict=True))})
    job.save(results)


def film(job: Context) -> None:
    agent = agent_for(job)
    shown = [
        {name: named[name] for name in ("base", "bisection", "guarded") if name in named} for named in _variants(job)
    ]
    episodes, rows = roll_distinct(
        agent, np.array([z for named in shown for z in named.values()]), [job.params["seed"]]
    )
    projector = Projector(agent.body, **job.params["video"])
    for number, (named, own) in enumerate(zip(shown, rows.reshape(len(shown), -1), strict=True)):
        projector.video(
            job.out / f"{number}.mp4", {name: episodes[[row]] for name, row in zip(named, own, strict=True)}
        )
    job.save(job.params["pairs"])


def case(job: Context) -> None:
    goals, p = goals_for(job), job.params
    if "guard" in p:
        edit = make_edit(goals, p["wanted"], p["avoid"], Guard(**p["guard"]), p["seeds"], plans_for(job))
    else:
        settings = Bisection(**p["bisection"])
        edit = make_edit(goals, p["wanted"], p["avoid"], settings, p["seeds"], plans_for(job))
    write_edit(edit, goals, job.out, Projector(goals.agent.body, **p["video"]), animation=True)
    job.save(files.plain(edit) | {"step": goals.agent.body.control_step})
