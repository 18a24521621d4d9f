"""A body from a MuJoCo model file and a few of the user's functions."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.randomness import leaving_global_generators
from intentlab.bodies.stage import Stage
from intentlab.bodies.summary import Feature, Summary
from intentlab.errors import InputError, unknown
from intentlab.plugins import hash_plugin
from intentlab.settings.editing import Timing
from intentlab.states import Measures, States
from intentlab.user_code import BatchFunction, blaming, name_of, required_arguments

START_NOISE = 0.01


class MujocoMeasures(Measures):
    """Adds the positions of the model's bodies and the readings of its sensors, by name."""

    def __init__(self, states: States, body: BatchedBody) -> None:
        super().__init__(states, body.observations)
        self._model = body.model

    def _read(self, compute: Callable, source: str) -> Array:
        data, found = mujoco.MjData(self._model), []
        for state in zip(self.qpos, self.qvel, self.states.act, self.ctrl, strict=True):
            data.qpos[:], data.qvel[:], data.act[:], data.ctrl[:] = state
            compute(self._model, data)
            found.append(getattr(data, source).copy())
        return np.array(found)

    @cached_property
    def _positions(self) -> Array:
        return self._read(mujoco.mj_kinematics, "xpos")

    @cached_property
    def _readings(self) -> Array:
        return self._read(mujoco.mj_forward, "sensordata")

    def position(self, body: str) -> Array:
        """Where the origin of one of the model's bodies is in the world: (n, 3)."""
        return self._positions[:, self._model.body(body).id]

    def sensor(self, name: str) -> Array:
        """The readings of one of the model's sensors: (n, its size)."""
        sensor = self._model.sensor(name)
        return self._readings[:, sensor.adr[0] : sensor.adr[0] + sensor.dim[0]]


class MujocoBody(BatchedBody):
    """A body from a MuJoCo XML file, or from its text.

    `start(random)` draws one episode's qpos and qvel, and optionally its act, from a NumPy generator. By default that
    is the model's own pose with a little noise. `observe(qpos, qvel)` and `ends(qpos, qvel)` take batches, and get
    act too if they have a third argument. By default the policy sees the whole state, and no episode ends early.
    A control step is `substeps` physics steps. Videos keep the part named `follow` centred.
    For `pretrain`, a body with its own `observe` lists the `features` that its observations open with.
    """

    def __init__(
        self,
        xml: str | Path,
        *,
        start: Callable | None = None,
        observe: Callable | None = None,
        ends: Callable | None = None,
        substeps: int = 1,
        episode_steps: int = BatchedBody.episode_steps,
        follow: str | None = None,
        name: str | None = None,
        features: Sequence[Feature] = (),
    ) -> None:
        inline = str(xml).lstrip().startswith("<")
        source = "the XML text" if inline else xml
        try:
            model = (mujoco.MjModel.from_xml_string if inline else mujoco.MjModel.from_xml_path)(str(xml))
        except ValueError as error:
            raise InputError(f"cannot load {source}: {' '.join(str(error).split())}") from error
        if mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS) != 1 + model.nq + model.nv + model.na:
            raise InputError(f"{source} keeps state beyond qpos, qvel and act; give it as a Gymnasium environment")
        if not model.nu:
            raise InputError(f"{source} has no actuators, so there is nothing for an agent to do")
        if follow and follow not in (parts := [model.body(at).name for at in range(model.nbody)]):
            raise unknown("part to follow", follow, parts)
        timing = Timing(episode_steps, substeps)
        super().__init__(model, timing.action_repeat)
        self.name, self.episode_steps = name or ("body" if inline else Path(xml).stem), timing.episode_steps
        self._start, self._follow, self._given = start or self._near_rest, follow, (start, observe, ends)
        self._observe = BatchFunction(observe, "observe") if observe else None
        self._ends = BatchFunction(ends, "ends") if ends else None
        if self.start_key(0) != self.start_key(0) or self.start_key(0) == self.start_key(1) == self.start_key(2):
            raise InputError(f"start {name_of(start)!r} ignores its seed; draw from the generator that it is given")
        qpos, qvel, *act = self.start(range(3))
        seen, again = (self.observe(qpos, qvel, *act) for _ in range(2))
        if not np.array_equal(seen, again):
            raise InputError(f"observe {name_of(observe)!r} gives two answers to one state; leave out its noise")
        self.observation_size, self._features = seen.shape[1], tuple(features)
        if not all(isinstance(one, Feature) for one in features) or len(features) > self.observation_size:
            raise InputError(f"features is a list of at most {self.observation_size} Feature, one for each observation")

    @property
    def summary(self) -> Summary:
        return Summary(self._features, lambda observations: observations) if self._features else super().summary

    def recentred(self, qpos: Array) -> Array:
        return qpos if self._features else super().recentred(qpos)

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(repr((super().identity, self._follow, hash_plugin(self._given))).encode()).hexdigest()

    def _near_rest(self, random: np.random.Generator) -> tuple[Array, Array]:
        qpos, (shift, qvel) = self.model.qpos0.copy(), random.uniform(-START_NOISE, START_NOISE, (2, self.model.nv))
        mujoco.mj_integratePos(self.model, qpos, shift, 1)
        return qpos, qvel

    def start(self, seeds: Sequence[int]) -> tuple[Array, ...]:
        widths, label = (self.model.nq, self.model.nv, self.model.na), f"start {name_of(self._start)!r}"
        parts = [np.zeros((len(seeds), width)) for width in widths]
        for row, seed in enumerate(seeds):
            with blaming(label), leaving_global_generators(label, "draw from the generator that it is given"):
                drawn = [np.asarray(part, dtype=np.float64) for part in self._start(np.random.default_rng(seed))]
            if len(drawn) < 2 or [part.shape for part in drawn] != [(width,) for width in widths[: len(drawn)]]:
                raise InputError(f"{label} must return qpos ({widths[0]},) and qvel ({widths[1]},), and may add act")
            if not np.isfinite(np.concatenate(drawn)).all():
                raise InputError(f"{label} returned NaN or infinity")
            for part, values in zip(parts, drawn, strict=False):
                part[row] = values
        return tuple(parts[: 3 if self.model.na else 2])

    @staticmethod
    def _apply(function: BatchFunction, states: States, *trailing: None) -> Array:
        parts = (states.qpos, states.qvel, states.act)[: max(2, required_arguments(function.function))]
        return function(*parts, shape=(len(states), *trailing))

    def observations(self, states: States) -> Array:
        if self._observe:
            return self._apply(self._observe, states, None)
        return np.column_stack([states.qpos, states.qvel, states.act])

    def ends(self, states: States) -> Array:
        return self._apply(self._ends, states).astype(bool) if self._ends else super().ends(states)

    def states_from(self, observations: Array) -> States:
        if self._observe:
            return super().states_from(observations)
        qpos, qvel, act = np.split(observations, [self.model.nq, self.model.nq + self.model.nv], axis=1)
        return States(qpos, qvel, act=act)

    def measures(self, states: States) -> MujocoMeasures:
        return MujocoMeasures(states, self)

    def stage(self) -> Stage:
        return Stage(self.model, self._follow, height=None)
