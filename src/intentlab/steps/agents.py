"""The agent, its pose index and its observer, which several parts share."""

from pathlib import Path

from intentlab import files
from intentlab.agents.load import open_agent, source_of
from intentlab.agents.protocol import Agent
from intentlab.analysis.results import AgentInfo
from intentlab.arrays import Array
from intentlab.editing.recognition import standard_plans
from intentlab.errors import InputError
from intentlab.goals import pose_index as indexes
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.language import sentences
from intentlab.settings.editing import AgentSettings, Embedding, ObserverSettings, WordsSettings
from intentlab.settings.encoders import ClipSettings
from intentlab.steps.encoders import Models, open_encoder

SETTINGS = "settings.json"  # beside a shared result: how to load the model that it was made with


def agent(description: Path, agent: AgentSettings) -> Models:
    source = source_of(agent)
    loaded, pinned = source.open(), source.pinned()
    weights = {
        "name": loaded.name,
        "identity": loaded.identity,
        "revision": pinned.revision,
        "buffer": source.buffer_hash(),
    }
    body = {
        "body": loaded.body.name,
        "control_step": loaded.body.control_step,
        "episode_steps": loaded.body.episode_steps,
    }
    files.write_json(description, weights | body | {"label": loaded.label, "papers": source.is_papers})
    files.write_json(description.with_name(SETTINGS), pinned)
    return {"agent": weights}


def reopen(agent: Path) -> Agent:
    """The agent at the revision that the rule `agent` found, and only with the weights that it hashed."""
    loaded = open_agent(files.read_as(agent.with_name(SETTINGS), AgentSettings))
    if loaded.identity != files.read_as(agent, AgentInfo).identity:
        raise InputError(f"the weights of {loaded.name} changed while the workflow was running; run it again")
    return loaded


def open_goals(agent: Path, pose_index: Path | None = None, embedding: Embedding | None = None) -> Goals:
    loaded = reopen(agent)
    reading = files.read_as(pose_index.with_name(SETTINGS), WordsSettings) if pose_index else WordsSettings()

    def words() -> Words:
        assert pose_index is not None, "the rule gives a job the pose index if any goal needs it"
        encoder, _ = open_encoder(reading.clip)
        return Words(loaded, encoder, indexes.load_index(pose_index.parent, loaded, encoder))

    return Goals(loaded, embedding or Embedding(), words, reading.descriptions)


def index_poses(agent: Path, pose_index: Path, clip: ClipSettings, poses: int | None, descriptions: bool) -> Models:
    encoder, _ = open_encoder(clip)
    if (loaded := reopen(agent)).body.renders:
        indexes.pose_index(loaded, encoder, poses or indexes.DEFAULT_POSES).save(pose_index.parent)
    else:
        files.write_json(pose_index, None)  # its sentences can still go by descriptions
    files.write_json(pose_index.with_name(SETTINGS), {"clip": clip, "descriptions": descriptions})
    models: Models = {"words.clip": {"name": clip.model, "identity": encoder.identity}}
    return models | (
        {"sentences": {"name": sentences.REPOSITORY, "identity": sentences.SHA256}} if descriptions else {}
    )


def fit_observer(agent: Path, plans: Path, observer: ObserverSettings, embedding: Embedding) -> None:
    files.write_arrays(plans, {"plans": standard_plans(open_goals(agent, None, embedding), observer.plans)})


def read_plans(plans: Path | None) -> Array | None:
    return files.read_arrays(plans)["plans"] if plans else None
