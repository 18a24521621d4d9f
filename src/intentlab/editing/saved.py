"""An edit as a small JSON file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from intentlab import files
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.editing.edit import Edit
from intentlab.errors import InputError

if TYPE_CHECKING:
    import torch

FORMAT, VERSION = "intentlab-edit", 1


@dataclass(frozen=True)
class SavedEdit:
    wanted: str
    unwanted: list[str]
    vector: Array  # (z,)
    evidence: dict[str, Any]

    def tensor(self, device: str = "cpu") -> "torch.Tensor":
        """The (1, z) float32 tensor that Meta Motivo's `act` takes."""
        import torch

        return torch.tensor(self.vector[None], device=device)


def save_edit(edit: Edit, path: str | Path) -> None:
    evidence = files.plain(edit)
    goals = {"wanted": edit.wanted.name, "unwanted": [change.name for change in edit.unwanted]}
    head = {"format": FORMAT, "version": VERSION, "agent": evidence.pop("agent"), "goals": goals}
    files.write_json(Path(path), head | {"vector": evidence.pop("vector"), "evidence": evidence})


def read_edit(path: Path, agent: Agent) -> SavedEdit:
    saved = files.read_versioned(path, FORMAT, VERSION)
    try:
        made_for, vector = saved["agent"], np.array(saved["vector"], dtype=np.float32)
        if made_for["identity"] != agent.identity:
            raise InputError(
                f"{path} was made for the agent {made_for['name']} (weights {made_for['identity'][:12]}), "
                f"and means nothing to {agent.name} (weights {agent.identity[:12]})"
            )
        edit = SavedEdit(
            str(saved["goals"]["wanted"]), list(map(str, saved["goals"]["unwanted"])), vector, saved["evidence"]
        )
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from error
    if vector.shape != (agent.z_size,) or not np.isfinite(vector).all():
        raise InputError(f"{path} is damaged: its vector is not {agent.z_size} numbers")
    return edit
