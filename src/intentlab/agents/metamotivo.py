"""Meta Motivo behind the agent protocol. The `metamotivo` package is optional."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import safetensors
import torch

from intentlab import devices
from intentlab.agents.protocol import Inference, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.base import Body, States
from intentlab.bodies.humanoid import OBSERVATION_SIZE
from intentlab.errors import InputError
from intentlab.fast_linear import FastLinear

CHUNK = 8192
USED_NETWORKS = ("_actor.", "_backward_map.", "_obs_normalizer.")


def require_package() -> Any:
    try:
        from metamotivo.fb_cpr.model import FBcprModel
    except ImportError as error:
        raise InputError(
            f"Meta Motivo agents need the metamotivo package ({error}). Install it as "
            "https://github.com/facebookresearch/metamotivo says; it is not on PyPI."
        ) from error
    return FBcprModel


def read_model(folder: Path) -> Any:
    try:
        return require_package().load(folder, device="cpu").to(devices.choose())
    except (safetensors.SafetensorError, json.JSONDecodeError, RuntimeError, TypeError, AssertionError) as error:
        cause = " ".join(str(error).split()[:40])
        raise InputError(
            f"the model in {folder} is damaged or doesn't match its config.json ({cause}); download both again"
        ) from error


class MetaMotivoAgent:
    action_repeat = 1

    def __init__(self, model: Any, buffer: Path, body: Body, name: str) -> None:
        sizes, needed = (model.cfg.obs_dim, model.cfg.action_dim), (OBSERVATION_SIZE, body.model.nu)
        if sizes != needed:
            raise InputError(
                f"the agent {name} has {sizes[0]} observations and {sizes[1]} actions, but the humanoid has "
                f"{needed[0]} and {needed[1]}; use a model that was trained on HumEnv"
            )
        self.model, self.body, self.name, self._buffer, self._fast = model, body, name, buffer, FastLinear()
        self._widths = {"next_observation": needed[0], "next_qpos": 76, "next_qvel": 75, "action": needed[1]}
        self.state_count, self.z_size = self._count_states(), model.cfg.archi.z_dim
        devices.choose()

    def _count_states(self) -> int:
        try:
            with h5py.File(self._buffer, "r") as buffer:
                shapes = {key: buffer[key].shape for key in self._widths if key in buffer}
        except OSError as error:
            raise InputError(f"cannot read the buffer {self._buffer} as HDF5 ({error}); download it again") from error
        for key, width in self._widths.items():
            if key not in shapes:
                raise InputError(f"the buffer {self._buffer} lacks {key!r}; use the inference buffer of the model")
            if shapes[key] != (shapes["next_observation"][0], width):
                raise InputError(f"{key!r} in {self._buffer} has the shape {shapes[key]}, not (states, {width})")
        return shapes["action"][0]

    @cached_property
    def identity(self) -> str:
        digest = hashlib.sha256()
        for key, tensor in sorted(self.model.state_dict().items()):
            if key.startswith(USED_NETWORKS):
                digest.update(key.encode() + tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.model.cfg.device)

    def act(self, observations: Array, z: Array) -> Array:
        # oneDNN rounds a batch of one differently from any larger one.
        rows = np.arange(max(len(z), 2)) % len(z)
        with torch.no_grad(), self._fast:
            return (
                self.model.act(self._tensor(observations[rows]), self._tensor(z[rows]), mean=True)
                .cpu()
                .numpy()[: len(z)]
            )

    def inference(self, rows: Array) -> Inference:
        """`rows` are sorted. The file is read in slabs, since HDF5 picks single rows slowly."""
        slabs = [(at, rows[(rows >= at) & (rows < at + CHUNK)] - at) for at in range(0, self.state_count, CHUNK)]
        with h5py.File(self._buffer, "r") as buffer:
            observations, *state = (
                np.concatenate([buffer[key][at : at + CHUNK][picked] for at, picked in slabs if len(picked)])
                for key in self._widths
            )
        with torch.no_grad(), self._fast:
            backward = torch.cat([self.model.backward_map(chunk) for chunk in self._tensor(observations).split(CHUNK)])
        return Inference(States(*state), backward.cpu().numpy())

    def project(self, z: Array) -> Array:
        return on_sphere(z) if self.model.cfg.archi.norm_z else z.astype(np.float32)
