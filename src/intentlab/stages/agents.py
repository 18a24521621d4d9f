"""The agent, its task vectors, its pose index and its observer."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.agents.load import open_agent, source_of
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.editing.audience import audience, standard_plans
from intentlab.errors import InputError
from intentlab.goals.names import is_visual
from intentlab.goals.pose_index import load_index, pose_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.settings.editing import AgentSettings, Embedding
from intentlab.stages.context import Context, clip_for


def agent(job: Context) -> None:
    source = source_of(AgentSettings(**job.params["source"]))
    loaded, pinned = source.open(), source.pinned()
    described = {"name": loaded.name, "identity": loaded.identity, "revision": pinned.revision}
    job.models["agent"] = described = described | {"buffer": source.buffer_hash()}
    job.save({"source": asdict(pinned), "described": described, "body": loaded.body.name, "papers": source.is_papers})


def agent_for(job: Context) -> Agent:
    """At the revision that the `agent` rule found, and only with the weights that it hashed."""
    (found,) = job.results("agent")
    loaded = open_agent(AgentSettings(**found["source"]))
    if loaded.identity != found["described"]["identity"]:
        raise InputError(f"the weights of {loaded.name} changed while the workflow was running; run it again")
    job.models["agent"] = found["described"]
    return loaded


def goals_for(job: Context) -> Goals:
    loaded = agent_for(job)

    def words() -> Words:
        clip = clip_for(job)
        return Words(
            loaded,
            clip,
            load_index(folder, loaded, clip) if (folder := job.folder("index")) else pose_index(loaded, clip),
        )

    return Goals(loaded, Embedding(**job.params.get("embedding", {})), words)


def plans_for(job: Context) -> Array | None:
    folder = job.folder("observer")
    return files.read_arrays(folder / "plans.safetensors")["plans"] if folder else None


def read_vectors(folder: Path, role: str, names: list[str]) -> Array:
    """The vectors (names, z) that `embed` left for goals in the role `wanted` or `unwanted`."""
    known, vectors = files.read_json(folder / "result.json")["goals"], files.read_arrays(folder / "z.safetensors")
    return vectors[role][[known.index(name) for name in names]]


def embed(job: Context) -> None:
    goals, names = goals_for(job), job.params["goals"]
    wanted = goals.vectors_or_zero([goals.goal(name) for name in names])
    unwanted = wanted.copy()
    if rows := [row for row, name in enumerate(names) if is_visual(name)]:
        unwanted[rows] = goals.vectors([goals.goal(names[row], wanted=False) for row in rows])
    files.write_arrays(job.out / "z.safetensors", {"wanted": wanted, "unwanted": unwanted})
    job.save({"goals": names})


def index_poses(job: Context) -> None:
    pose_index(agent_for(job), clip_for(job), job.params["poses"]).save(job.out)


def fit_observer(job: Context) -> None:
    files.write_arrays(job.out / "plans.safetensors", {"plans": standard_plans(goals_for(job), job.params["plans"])})


def survey(job: Context) -> None:
    goals, plans = goals_for(job), plans_for(job)
    names = [goal.name for goal in goals.standard]
    vectors = read_vectors(job.inputs["vectors"][0], "wanted", names)
    episodes = roll(goals.agent, vectors, [job.params["seed"]] * len(names))
    returns = np.diag(episodes.returns([goal.task for goal in goals.standard]))
    posterior = None if plans is None else audience(goals, plans).watch(episodes)[:, -1]
    job.save({"tasks": names, "returns": returns, "posterior": posterior, "step": goals.agent.body.control_step})
