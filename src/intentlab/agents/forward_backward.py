"""A forward-backward agent of the walker, as version 0.1.0 trained them. `walker-v1` is one."""

from functools import cached_property
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.agents.pretrained import BUILT_IN
from intentlab.agents.protocol import Agent, Inference, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.walker.body import SUMMARY, Walker
from intentlab.errors import InputError
from intentlab.states import States

FORMAT, VERSION = "intentlab-walker", 1


class _Mlp:
    """Layer norm and tanh follow the first layer, and ReLU the others but the last."""

    def __init__(self, weights: dict[str, Array], name: str) -> None:
        own = {
            key.removeprefix(f"{name}."): value.astype(np.float64)
            for key, value in weights.items()
            if key.startswith(name)
        }
        self._norm = own["norm.weight"], own["norm.bias"]
        self._layers = [(own[f"layers.{i}.weight"].T.copy(), own[f"layers.{i}.bias"]) for i in range(len(own) // 2 - 1)]

    def __call__(self, x: Array) -> Array:
        (weight, bias), *middle, last = self._layers
        x = x @ weight + bias
        x -= x.mean(axis=1, keepdims=True)
        x = np.tanh(x / np.sqrt((x * x).mean(axis=1, keepdims=True) + 1e-5) * self._norm[0] + self._norm[1])
        for weight, bias in middle:
            x = np.maximum(x @ weight + bias, 0)
        return x @ last[0] + last[1]


class ForwardBackwardWalker(Agent):
    body: Walker

    def __init__(self, folder: Path, name: str) -> None:
        description = files.read_versioned(folder / "agent.json", FORMAT, VERSION)
        weights, states = (files.read_arrays(folder / f"{part}.safetensors") for part in ("model", "states"))
        self.folder, self.name = folder, name
        self.body = Walker()
        try:
            self.z_size = description["recipe"]["z_size"]
            self.action_repeat = description["action_repeat"]
            self._actor, self._backward = _Mlp(weights, "actor"), _Mlp(weights, "backward_map")
            self._observation_scale, self._summary_scale = (weights["observation_scale"], weights["summary_scale"])
            self._states = States(*(states[key].astype(np.float64) for key in ("qpos", "qvel", "ctrl")))
        except KeyError as error:
            raise InputError(f"the walker agent in {folder} lacks {error}; train it again") from error
        self.state_count = len(self._states)

    @cached_property
    def identity(self) -> str:
        return files.sha256(self.folder / "model.safetensors")

    @property
    def label(self) -> str:
        return "the built-in walker" if self.folder.parent == BUILT_IN else f"the walker agent {Path(self.name).name}"

    def act(self, observations: Array, z: Array) -> Array:
        # Summing in float64 and rounding once hides the order of the sums, so no batch size changes an episode.
        return np.tanh(self._actor(np.column_stack([observations / self._observation_scale, z]))).astype(np.float32)

    def inference(self, rows: Array) -> Inference:
        states = self._states[rows]
        return Inference(states, self.backward(self.body.observations(states)))

    def backward(self, observations: Array) -> Array:
        chunks = np.array_split(observations[:, : len(SUMMARY)] / self._summary_scale, len(observations) // 2048 + 1)
        return np.concatenate([on_sphere(self._backward(chunk)) for chunk in chunks])
