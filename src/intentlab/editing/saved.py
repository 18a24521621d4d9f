"""Edits and rollouts as small JSON files, whose task vectors can be replayed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from intentlab import files
from intentlab.agents.load import shipped_with
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.editing.edit import Edit
from intentlab.errors import InputError
from intentlab.tasks.plans import Plan, Step

if TYPE_CHECKING:
    import torch

FORMAT, VERSION = "intentlab-edit", 1
ROLLOUT_FORMAT, ROLLOUT_VERSION = "intentlab-rollout", 2


@dataclass(frozen=True)
class SavedEdit:
    """An edit as it was read from its file.

    Attributes:
        vector: The task vector, of shape (z,).
        evidence: The fields of the `Edit`, as plain data.
        agent: The agent that the vector is for.
        notes: How the agent's environment differs from the one that the edit was made on.
    """

    wanted: str
    unwanted: list[str]
    vector: Array
    evidence: dict[str, Any]
    agent: Agent
    notes: list[str] = field(default_factory=list)

    def tensor(self, device: str = "cpu") -> "torch.Tensor":
        """Return the vector as the float32 tensor of shape (1, z) that Meta Motivo's `act` takes."""
        import torch

        return torch.tensor(self.vector[None], device=device)


def save_edit(edit: Edit, path: str | Path) -> None:
    """Write the result of `edit` or `tune` to a JSON file, which `load_edit` reads and `rollout` replays."""
    evidence = files.plain(edit)
    goals = {"wanted": edit.wanted.name, "unwanted": [change.name for change in edit.unwanted]}
    head = {"format": FORMAT, "version": VERSION, "agent": evidence.pop("agent"), "goals": goals}
    files.write_json(Path(path), head | {"vector": evidence.pop("vector"), "evidence": evidence})


def save_rollout(result: dict[str, Any], plan: Plan, agent: Agent, path: Path) -> None:
    asked = {"stages": [[step.wanted, *step.unwanted] for step in plan.steps], "doubts": plan.doubts}
    files.write_json(
        path, {"format": ROLLOUT_FORMAT, "version": ROLLOUT_VERSION, "agent": agent.record} | asked | result
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from error


def shipped_author(path: Path) -> str | None:
    """The name of the built-in agent that a saved edit or rollout was made for, found by the hash of its weights."""
    content = files.read_json(path)
    made_for = content.get("agent") if isinstance(content, dict) else None
    return shipped_with(made_for.get("identity")) if isinstance(made_for, dict) else None


def _vectors(path: Path, saved: dict[str, Any], agent: Agent, stages: int) -> Array:
    """The file's task vectors (stages, z), if they were made for `agent`."""
    made_for, vectors = saved["agent"], np.array(saved["vector"], dtype=np.float32, ndmin=2)
    if made_for["identity"] != agent.identity:
        name = shipped_with(made_for["identity"]) or made_for["name"]
        raise InputError(
            f"{path} was made for the agent {name} (weights {made_for['identity'][:12]}), "
            f"and means nothing to {agent.name} (weights {agent.identity[:12]})"
        )
    if vectors.shape != (stages, agent.z_size) or not np.isfinite(vectors).all():
        raise InputError(f"{path} is damaged: its vector is not {agent.z_size} numbers{' a step' * (stages > 1)}")
    return vectors


def _differences(path: Path, saved: dict[str, Any], agent: Agent) -> list[str]:
    """How episodes are played otherwise now than when the file was made. An older file does not say."""
    now, notes = agent.record, []
    then = now | saved["agent"]
    if then["environment"] != now["environment"]:
        notes.append(
            f"{path.name} was made on {then['body']} with other settings, code or library versions than "
            f"{now['body']} has now, so what it found may not hold here."
        )
    if then["action_repeat"] != now["action_repeat"]:
        notes.append(
            f"{path.name} was made with an action_repeat of {then['action_repeat']}, and it is now "
            f"{now['action_repeat']}, so what it found may not hold here."
        )
    return notes


def read_edit(path: Path, agent: Agent) -> SavedEdit:
    saved = files.read_versioned(path, FORMAT, VERSION)
    with _reading(path):
        (vector,), goals = _vectors(path, saved, agent, 1), saved["goals"]
        wanted, unwanted = str(goals["wanted"]), list(map(str, goals["unwanted"]))
        return SavedEdit(wanted, unwanted, vector, saved["evidence"], agent, _differences(path, saved, agent))


def read_replay(path: Path, agent: Agent) -> tuple[Plan, Array, list[str]]:
    """What a saved edit or rollout asked for, its task vectors (stages, z), and notes on a changed environment."""
    content = files.read_json(path)
    with _reading(path):
        if not (isinstance(content, dict) and content.get("format") == ROLLOUT_FORMAT):
            edit = read_edit(path, agent)
            understood = edit.evidence.get("understood", {})
            wanted, *unwanted = (understood.get(n, {}).get("reading") or n for n in (edit.wanted, *edit.unwanted))
            notes = [str(note) for understanding in understood.values() for note in understanding["notes"]]
            return Plan((Step(str(wanted), tuple(map(str, unwanted))),), tuple(notes)), edit.vector[None], edit.notes
        if (saved := files.read_versioned(path, ROLLOUT_FORMAT, ROLLOUT_VERSION))["version"] == 1:
            raise InputError(f"{path} does not say which agent it was made for; roll out {saved['goal']!r} again")
        steps = tuple(Step(str(wanted), tuple(map(str, unwanted))) for wanted, *unwanted in saved["stages"])
        vectors = _vectors(path, saved, agent, len(steps))
        return Plan(steps, tuple(map(str, saved["doubts"]))), vectors, _differences(path, saved, agent)
