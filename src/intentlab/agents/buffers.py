"""Inference states as upstream's trainers store them."""

import zipfile
from functools import cached_property
from pathlib import Path
from typing import Protocol

import h5py
import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.states import States

SLAB = 8192
MAX_EPISODES, MAX_STATES = 5000, 500_000  # that are read of an ExORL buffer, and kept


class Buffer(Protocol):
    def __len__(self) -> int: ...

    def read(self, rows: Array) -> States:
        """The states with those ascending numbers, with their observations."""


class HumEnvBuffer:
    """Meta Motivo's HDF5 file. `widths` are those of the parts of a state, by their names in `States`."""

    KEYS = (("observation", "next_observation"), ("qpos", "next_qpos"), ("qvel", "next_qvel"), ("ctrl", "action"))

    def __init__(self, path: Path, widths: dict[str, int]) -> None:
        try:
            with h5py.File(path, "r") as buffer:
                shapes = {key: buffer[key].shape for _, key in self.KEYS if key in buffer}
        except OSError as error:
            raise InputError(f"cannot read the buffer {path} as HDF5 ({error}); download it again") from error
        for part, key in self.KEYS:
            if key not in shapes:
                raise InputError(f"the buffer {path} lacks {key!r}; use the inference buffer of the model")
            if shapes[key] != (shapes["next_observation"][0], widths[part]):
                raise InputError(f"{key!r} in {path} has the shape {shapes[key]}, not (states, {widths[part]})")
        self._path, self._count = path, shapes["action"][0]

    def __len__(self) -> int:
        return self._count

    def read(self, rows: Array) -> States:
        """The file is read in slabs, since HDF5 picks single rows slowly."""
        slabs = [(at, rows[(rows >= at) & (rows < at + SLAB)] - at) for at in range(0, self._count, SLAB)]
        with h5py.File(self._path, "r") as buffer:
            parts = {
                part: np.concatenate([buffer[key][at : at + SLAB][picked] for at, picked in slabs if len(picked)])
                for part, key in self.KEYS
            }
        return States(**parts)


def exorl_files(folder: Path) -> list[Path]:
    """The episodes of a buffer, or of a large one an even spread."""
    if not (paths := sorted(folder.glob("*.npz"))):
        raise InputError(f"there are no episodes (.npz) in {folder}; give the training data's folder as buffer")
    return paths[:: -(-len(paths) // MAX_EPISODES)]


class ExorlBuffer:
    """A folder of episodes in ExORL's format, on which upstream's dm_control example trains."""

    def __init__(self, folder: Path, widths: dict[str, int]) -> None:
        self._paths, self._widths = exorl_files(folder), widths

    def _episode(self, path: Path) -> Array:
        """Each step's qpos, qvel, act, ctrl and observation in one row. The first step has no action."""
        try:
            with np.load(path) as episode:
                rows = np.column_stack([episode[key][1:] for key in ("physics", "action", "observation")])
        except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot read the episode {path}: {error}") from error
        if rows.shape[1] != sum(self._widths.values()):
            raise InputError(f"the episode {path} is of another domain than the model")
        return rows

    @cached_property
    def _rows(self) -> Array:
        random, share = np.random.default_rng(0), MAX_STATES // len(self._paths)
        return np.concatenate([random.permutation(self._episode(path))[:share].copy() for path in self._paths])

    def __len__(self) -> int:
        return len(self._rows)

    def read(self, rows: Array) -> States:
        parts = ("qpos", "qvel", "act", "ctrl", "observation")
        cuts = np.cumsum([self._widths[part] for part in parts[:-1]])
        return States(**dict(zip(parts, np.split(self._rows[rows], cuts, axis=1), strict=True)))
