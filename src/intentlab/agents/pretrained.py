"""An agent that `pretrain` made, run in NumPy so that a command starts without torch."""

import warnings
from abc import abstractmethod
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from intentlab import files
from intentlab.agents.one_way import OneWay
from intentlab.agents.protocol import Agent, Inference
from intentlab.agents.radial import RadialFeatures
from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.summary import Feature
from intentlab.errors import InputError
from intentlab.states import States

FORMAT, VERSION = "intentlab-agent", 1
FILES = ("agent.json", "model.safetensors", "states.safetensors")
BUILT_IN = Path(__file__).with_name("data")  # holds a folder for each agent that ships
PROBE_TOLERANCE = 1e-3
NORM_EPSILON = 1e-5  # torch's
FIRST_SEED = 2**62  # of the starts that an agent knows; far from any seed that an evaluation or a search uses
STARTS, START_SHARE = 32, 0.1  # among the inference states: how many differ, and how many there are per stored state


@dataclass(frozen=True)
class Weights:
    """What training found, and the settings that give it meaning."""

    arrays: dict[str, Array]
    features: tuple[Feature, ...]
    recipe: dict[str, Any]
    action_repeat: int


class Controls:
    """From a policy's actions in [−1, 1] to the actuators' ranges. An actuator with no limits gets −1 to 1.

    The map is partly cubic, since holding a pose takes small, exact torques, and a leap the largest.
    """

    def __init__(self, body: BatchedBody, cubic_share: float) -> None:
        low, high = np.where(body.model.actuator_ctrllimited[:, None], body.model.actuator_ctrlrange, [-1.0, 1.0]).T
        self._middle, self._half, self._cubic_share = (low + high) / 2, (high - low) / 2, cubic_share

    def strength(self, action: Array) -> Array:
        """The share of each actuator's range that is used, from −1 to 1."""
        return action * (1 - self._cubic_share * (1 - action * action))

    def __call__(self, action: Array) -> Array:
        return self._middle + self._half * self.strength(action)


def probe(body: BatchedBody) -> list[float]:
    """The speeds after one fixed push, by which a change to the body's physics shows."""
    qpos, qvel, *act = body.start([0])
    push = Controls(body, 0)(np.linspace(0.3, 0.7, body.action_size)[None])
    for _ in range(2):  # the first step may only wind up an actuator
        qpos, qvel, *act = body.step(qpos, qvel, push, *act)
    return qvel[0].round(6).tolist()


def write_agent(folder: Path, weights: Weights, states: States, about: dict[str, Any]) -> None:
    files.write_arrays(folder / "states.safetensors", states.map(lambda part: part.astype(np.float16)).known)
    files.write_arrays(folder / "model.safetensors", weights.arrays)
    described = {"recipe": weights.recipe, "action_repeat": weights.action_repeat}
    described |= {"features": [asdict(feature) for feature in weights.features]}
    files.write_json(folder / "agent.json", {"format": FORMAT, "version": VERSION} | about | described)


def _with_starts(states: States, body: BatchedBody) -> States:
    """Add the body's own starts, so that a reward which they satisfy leaves the body as it is.

    Stored states favour rare poses. By those alone, a walker that is asked to stand does it on one leg.
    """
    starts = dict(zip(("qpos", "qvel", "act"), body.start(range(FIRST_SEED, FIRST_SEED + STARTS)), strict=False))
    starts["ctrl"] = Controls(body, 0)(np.zeros((STARTS, body.action_size)))
    rows = np.arange(round(START_SHARE * len(states))) % STARTS
    return States(**{name: np.vstack([part, starts[name][rows]]) for name, part in states.known.items()})


class FolderAgent(Agent):
    """An agent whose folder holds its description, its weights and its inference states."""

    body: BatchedBody
    file_format: ClassVar[tuple[str, int]]

    def __init__(self, folder: Path, name: str, body: BatchedBody) -> None:
        self._description = files.read_versioned(folder / "agent.json", *self.file_format)
        weights, states = (files.read_arrays(folder / f"{part}.safetensors") for part in ("model", "states"))
        self.folder, self.name, self.body = folder, name, body
        try:
            self.action_repeat = self._description["action_repeat"]
            self._states = States(**states).map(lambda part: part.astype(np.float64))
            self.state_count = len(self._states)
            self._build(self._description["recipe"], weights)
        except (KeyError, TypeError) as error:
            raise InputError(f"the agent in {folder} is damaged ({error!r}); train it again") from error

    @abstractmethod
    def _build(self, recipe: dict[str, Any], stored: dict[str, Array]) -> None:
        """Set up the networks from the stored weights."""

    @cached_property
    def identity(self) -> str:
        return files.sha256(self.folder / "model.safetensors")

    @property
    def label(self) -> str:
        built_in = self.folder.parent == BUILT_IN
        return f"the built-in {self.name}" if built_in else f"the {self.body.name} agent {Path(self.name).name}"


class PretrainedAgent(FolderAgent):
    file_format = FORMAT, VERSION

    def __init__(self, folder: Path, name: str, body: BatchedBody) -> None:
        super().__init__(folder, name, body)
        self._inputs, then = body.summary.inputs, self._description.get("probe")
        if [one["name"] for one in self._description["features"]] != [one.name for one in body.summary.features] or any(
            part.shape[1] != body.widths[key] for key, part in self._states.known.items()
        ):
            raise InputError(f"the agent in {folder} was trained on other joints or features than {body.name} now has")
        if then and not np.allclose(then, probe(body), PROBE_TOLERANCE, PROBE_TOLERANCE):
            changed = f"the physics or the start of {body.name} has changed since the agent in {folder} was trained"
            warnings.warn(changed, stacklevel=2)
        self._states = _with_starts(self._states, body)
        self.state_count = len(self._states)

    def _build(self, recipe: dict[str, Any], stored: dict[str, Array]) -> None:
        self._radial = RadialFeatures([Feature(**one) for one in self._description["features"]], recipe["knots"])
        self.z_size, self._controls = self._radial.z_size, Controls(self.body, recipe["cubic_share"])
        weights, depth = {key: array.astype(np.float64) for key, array in stored.items()}, recipe["depth"]
        self._mean, self._deviation, self._mean_nearness = (weights[k] for k in ("mean", "deviation", "mean_nearness"))
        self._layers = [
            (weights[f"actor.layers.{at}.weight"].T.copy(), weights[f"actor.layers.{at}.bias"])
            for at in range(depth + 1)
        ]
        self._norms = [(weights[f"actor.norms.{at}.weight"], weights[f"actor.norms.{at}.bias"]) for at in range(depth)]

    def act(self, observations: Array, z: Array) -> Array:
        # Summing in float64 and rounding once hides the order of the sums, so no batch size changes an episode.
        inputs = self._inputs(np.asarray(observations, np.float64))
        others = (inputs[:, self._radial.count :] - self._mean) / self._deviation
        x = self._radial.network_inputs(self._radial.positions(inputs), others, np.asarray(z, np.float64))
        for (weight, bias), (gain, shift) in zip(self._layers, self._norms, strict=False):
            x = x @ weight + bias
            x -= x.mean(axis=1, keepdims=True)
            x *= (np.einsum("nk,nk->n", x, x)[:, None] / x.shape[1] + NORM_EPSILON) ** -0.5
            x = np.maximum(x * gain + shift, 0)
        weight, bias = self._layers[-1]
        return self._controls(np.tanh(x @ weight + bias)).astype(np.float32)

    def inference(self, rows: Array) -> Inference:
        states = self._states[rows]
        positions = self._radial.positions(self._inputs(self.body.observations(states))).astype(np.float32)
        backward = self._radial.nearness(positions) - self._mean_nearness.astype(np.float32)
        return Inference(states, backward, OneWay(positions.clip(-1, 1), self._radial.is_rate))
