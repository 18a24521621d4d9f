"""Bodies whose whole state is MuJoCo's, so that a batch of them is stepped in one call."""

import hashlib
import pickle
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.bodies.joints import Joints
from intentlab.bodies.physics import Stepper
from intentlab.bodies.stage import Stage, StageCamera
from intentlab.bodies.summary import Summary
from intentlab.errors import InputError
from intentlab.states import Measures, States
from intentlab.tasks.functions import as_task
from intentlab.tasks.task import Task


class BatchedBody(Body):
    """Its methods take arrays of states: qpos (n, nq), qvel (n, nv), ctrl (n, nu) and, if the model has it, act."""

    def __init__(self, model: mujoco.MjModel, substeps: int, stepper: type[Stepper] = Stepper) -> None:
        self.model, self.control_step, self.action_size = model, substeps * model.opt.timestep, model.nu
        self._stepper = stepper(model, substeps)
        self.widths = {"qpos": model.nq, "qvel": model.nv, "ctrl": model.nu, "act": model.na}
        self._cameras: dict[int, StageCamera] = {}

    @abstractmethod
    def start(self, seeds: Sequence[int]) -> tuple[Array, ...]:
        """The first qpos and qvel of each seed's episode, and then its act if the model has actuator state."""

    @abstractmethod
    def observations(self, states: States) -> Array:
        """What a policy sees: (n, observation)."""

    @abstractmethod
    def stage(self) -> Stage: ...

    def ends(self, states: States) -> Array:
        """Whether an episode ends in each state: (n,)."""
        return np.zeros(len(states), bool)

    @cached_property
    def joints(self) -> Joints:
        return Joints(self.model)

    @property
    def summary(self) -> Summary:
        """What a pretrained policy sees, and tells behaviours apart by. By default it is read off the joints."""
        if "qpos" not in self.states_from(np.zeros((1, self.observation_size))).known:
            raise InputError(
                f"the observations of {self.name} hide its joints; to pretrain on it, give its XML file, "
                "or a MujocoBody with the features that its observations open with"
            )
        if not self.joints.features:
            raise InputError(f"no joint of {self.name} has a range; give it as a MujocoBody with features")
        return Summary(self.joints.features, lambda observations: self.joints.inputs(self.states_from(observations)))

    def random_poses(self, starts: Array, upright: bool, random: np.random.Generator) -> Array:
        """A pose on the floor for each of the poses `starts`, for pretraining to start from and practise holding."""
        bent = self.joints.bent(starts, random)
        return bent if upright else self.joints.tumbled(bent, random)

    def balanced_poses(self, starts: Array, upright: bool, random: np.random.Generator) -> Array:
        """Random poses that are likelier to be held, if the body can tell which those are."""
        return self.random_poses(starts, upright, random)

    def recentred(self, qpos: Array) -> Array:
        """The same poses, moved to the origin where that changes nothing that `summary` sees."""
        return self.joints.recentred(qpos)

    @cached_property
    def identity(self) -> str:
        starts = np.concatenate(self.start(range(8)), axis=1).round(4) + 0.0
        settings = repr((self.control_step, self.episode_steps)).encode()
        return hashlib.sha256(pickle.dumps(self.model, 5) + starts.tobytes() + settings).hexdigest()

    def states(self, **parts: ArrayLike | None) -> States:
        """The given qpos, qvel, ctrl and act, once their shapes are checked."""
        given = {name: np.asarray(part, dtype=np.float64) for name, part in parts.items() if part is not None}
        if self.model.na and "act" not in given:
            raise InputError(f"{self.name} has actuator state, so act is needed beside qpos and qvel")
        for name, array in given.items():
            if array.shape != (*given["qpos"].shape[:1], self.widths[name]) or not len(array):
                raise InputError(f"{name} must have the shape (states, {self.widths[name]}), not {array.shape}")
        return States(**given)

    def observe(self, qpos: ArrayLike, qvel: ArrayLike, act: ArrayLike | None = None) -> Array:
        return self.observations(self.states(qpos=qpos, qvel=qvel, act=act))

    def step(
        self, qpos: ArrayLike, qvel: ArrayLike, ctrl: ArrayLike, act: ArrayLike | None = None
    ) -> tuple[Array, ...]:
        """The state after one control step, in the form that `start` gives. It is NaN where the simulation diverged."""
        states = self.states(qpos=qpos, qvel=qvel, ctrl=ctrl, act=act)
        return self._stepper((states.qpos, states.qvel, states.act)[: 3 if self.model.na else 2], states.ctrl)

    def measure(self, qpos: ArrayLike, qvel: ArrayLike, ctrl: ArrayLike, act: ArrayLike | None = None) -> Measures:
        return self.measures(self.states(qpos=qpos, qvel=qvel, ctrl=ctrl, act=act))

    def rewards(
        self,
        tasks: Sequence[str | Task],
        qpos: ArrayLike,
        qvel: ArrayLike,
        ctrl: ArrayLike,
        act: ArrayLike | None = None,
    ) -> Array:
        """Each task's reward in each state: (states, tasks)."""
        listed = [tasks] if isinstance(tasks, str) else tasks
        parsed = [self.task(str(task)) if isinstance(task, str) else as_task(task) for task in listed]
        return self.score(parsed, self.states(qpos=qpos, qvel=qvel, ctrl=ctrl, act=act))

    def simulate(self, seeds: Sequence[int]) -> "_Batch":
        return _Batch(self, self.start(seeds))

    def start_key(self, seed: int) -> bytes:
        return np.concatenate(self.start([seed]), axis=1).tobytes()

    def camera(self, size: int) -> StageCamera:
        if size not in self._cameras:
            self._cameras[size] = StageCamera(self.stage(), size)
        return self._cameras[size]

    def frames(self, seed: int, episode: States, steps: Sequence[int], size: int) -> list[Array]:
        return [self.camera(size).wide(episode.qpos[step]) for step in steps]


class _Batch:
    def __init__(self, body: BatchedBody, start: tuple[Array, ...]) -> None:
        self._body, self._state = body, dict(zip(("qpos", "qvel", "act"), start, strict=False))

    def _parts(self, rows: Array) -> dict[str, Array]:
        return {name: part[rows] for name, part in self._state.items()}

    def observe(self, rows: Array) -> Array:
        return self._body.observations(States(**self._parts(rows)))

    def step(self, rows: Array, actions: Array) -> tuple[States, Array, Array]:
        stepped = self._body.step(ctrl=actions, **self._parts(rows))
        diverged = np.isnan(stepped[0][:, 0])
        for part, new in zip(self._state.values(), stepped, strict=True):
            part[rows[~diverged]] = new[~diverged]
        states = States(ctrl=actions, **self._parts(rows))
        return states, diverged, self._body.ends(states)
