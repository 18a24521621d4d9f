"""The forward-backward models of the optional `metamotivo` package, Meta Motivo among them, as agents."""

import hashlib
import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import torch

from intentlab import devices
from intentlab.agents.buffers import Buffer
from intentlab.agents.protocol import Agent, Inference, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.bodies.batched import BatchedBody
from intentlab.errors import InputError
from intentlab.fast_linear import FastLinear

CHUNK = 8192
USED_NETWORKS = ("_actor.", "_backward_map.", "_obs_normalizer.")


def require_package() -> Any:
    try:
        from metamotivo.fb.model import FBModel
    except ImportError as error:
        raise InputError(
            f"Meta Motivo agents need the metamotivo package ({error}). Install it as "
            "https://github.com/facebookresearch/metamotivo says; it is not on PyPI."
        ) from error
    return FBModel


def read_model(folder: Path) -> Any:
    """Just the actor and B. The other networks, and the targets that a trainer saves too, never enter memory."""
    model_class, device = require_package(), devices.choose()
    try:
        with torch.device("meta"):
            model = model_class(**json.loads((folder / "config.json").read_bytes()) | {"device": "meta"})
        del model._forward_map
        with safetensors.safe_open(folder / "model.safetensors", "pt") as saved:
            weights = {key: saved.get_tensor(key).clone() for key in saved.keys() if key.startswith(USED_NETWORKS)}  # noqa: SIM118
        model.load_state_dict(weights, assign=True)
    except (safetensors.SafetensorError, ValueError, RuntimeError, TypeError, AssertionError) as error:
        cause = " ".join(str(error).split()[:40])
        raise InputError(
            f"the model in {folder} is damaged or doesn't match its config.json ({cause}); download both again"
        ) from error
    return model.to(device)


def require_fit(model: Any, body: Body, name: str, trained_on: str) -> None:
    sizes, needed = (model.cfg.obs_dim, model.cfg.action_dim), (body.observation_size, body.action_size)
    if sizes != needed:
        raise InputError(
            f"the agent {name} has {sizes[0]} observations and {sizes[1]} actions, but the {body.name} has "
            f"{needed[0]} and {needed[1]}; use a model that was trained on {trained_on}"
        )


class FBModelAgent(Agent):
    def __init__(self, model: Any, buffer: Buffer, body: Body, name: str, label: str) -> None:
        self.model, self.body, self.name, self._label = model, body, name, label
        self.state_count, self.z_size, self._buffer = len(buffer), model.cfg.archi.z_dim, buffer
        self._fast = FastLinear()
        devices.choose()

    @property
    def label(self) -> str:
        return self._label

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
            actions = self.model.act(self._tensor(observations[rows]), self._tensor(z[rows]), mean=True)
        return actions.cpu().numpy()[: len(z)]

    def inference(self, rows: Array) -> Inference:
        states = self._buffer.read(rows)
        with torch.no_grad(), self._fast:
            chunks = self._tensor(states.observation).split(CHUNK)
            backward = torch.cat([self.model.backward_map(chunk) for chunk in chunks])
        if isinstance(self.body, BatchedBody):  # which can compute them again, so they need not take up memory
            states = replace(states, observation=np.empty(0))
        return Inference(states, backward.cpu().numpy())

    def project(self, z: Array) -> Array:
        return on_sphere(z) if self.model.cfg.archi.norm_z else z.astype(np.float32)
