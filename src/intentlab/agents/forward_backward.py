"""A forward-backward agent of the walker, as version 0.1.0 trained them. `walker-v1` is one."""

from typing import Any

import numpy as np

from intentlab.agents.pretrained import FolderAgent
from intentlab.agents.protocol import Inference, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.walker.body import SUMMARY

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


class ForwardBackwardWalker(FolderAgent):
    file_format = FORMAT, VERSION

    def _build(self, recipe: dict[str, Any], stored: dict[str, Array]) -> None:
        self.z_size, self._actor, self._backward = recipe["z_size"], _Mlp(stored, "actor"), _Mlp(stored, "backward_map")
        self._observation_scale, self._summary_scale = stored["observation_scale"], stored["summary_scale"]

    def act(self, observations: Array, z: Array) -> Array:
        # Summing in float64 and rounding once hides the order of the sums, so no batch size changes an episode.
        return np.tanh(self._actor(np.column_stack([observations / self._observation_scale, z]))).astype(np.float32)

    def _backward_map(self, observations: Array) -> Array:
        chunks = np.array_split(observations[:, : len(SUMMARY)] / self._summary_scale, len(observations) // 2048 + 1)
        return np.concatenate([on_sphere(self._backward(chunk)) for chunk in chunks])

    def inference(self, rows: Array) -> Inference:
        states = self._states[rows]
        return Inference(states, self._backward_map(self.body.observations(states)))
