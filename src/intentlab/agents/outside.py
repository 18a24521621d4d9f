"""An agent from a user's own functions and environment."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np

from intentlab.agents.protocol import Agent, Inference, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.randomness import global_states, leaving_global_generators, undoing_global_draws
from intentlab.bodies.registry import as_body
from intentlab.errors import InputError
from intentlab.fingerprints import Fingerprint, hash_arrays
from intentlab.holdings import Hidden, held_by, is_array
from intentlab.plugins import hash_code
from intentlab.settings.editing import Timing
from intentlab.states import States
from intentlab.user_code import BatchFunction, as_array

# Matrix products round differently for each size of batch, so `act` always gets this many rows. An episode then
# does not depend on which others are played beside it.
ACT_ROWS = 32
BACKWARD_ROWS, PROBE_ROWS = 4096, 4


def _table(given: Any, name: str, width: int, rows: int | None = None) -> Array:
    """The user's array of one row a state, in double precision."""
    try:
        array = as_array(given).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers, with one row a state ({error})") from error
    if not array.ndim or len(array) < 2 or array[0].size != width or rows not in (None, len(array)):
        raise InputError(f"{name} must have the shape ({rows or 'states'}, {width}), not {array.shape}")
    if len(bad := np.flatnonzero(~np.isfinite(array.reshape(len(array), -1)).all(axis=1))):
        raise InputError(f"{name} hold NaN or infinity, first in row {bad[0]}")
    return array.reshape(len(array), width)


def _inference_states(body: Body, observations: Any, actions: Any, states: Sequence[Any] | None) -> States:
    if states is not None:
        if not isinstance(body, BatchedBody) or not isinstance(states, tuple | list) or len(states) not in (2, 3):
            raise InputError("states are (qpos, qvel) or (qpos, qvel, act), and go with a MuJoCo body")
        widths = {"qpos": body.model.nq, "qvel": body.model.nv, "act": body.model.na}
        known = body.states(**{n: _table(part, n, widths[n]) for n, part in zip(widths, states, strict=False)})
        observations = body.observations(known) if observations is None else observations
    elif observations is None:
        raise InputError("make_agent needs observations: the states, such as a replay buffer's, that B is applied to")
    seen = _table(observations, "observations", body.observation_size, None if states is None else len(known))
    parts = (body.states_from(seen) if states is None else known).known | {"observation": seen}
    if actions is not None:
        parts["ctrl"] = _table(actions, "actions", body.action_size, len(seen))
    return States(**parts)


def _adapted(function: Callable, role: str) -> BatchFunction:
    tensors = (one for one in held_by(function).values() if hasattr(type(one), "is_floating_point"))
    return BatchFunction(function, role, like=next((one for one in tensors if one.is_floating_point()), None))


class FunctionAgent(Agent):
    _packed: Any  # a torch policy's weights, as `FastLinear` holds them
    _draws = False  # whether `act` draws numbers that it does not use, as one does that samples and returns the mean

    def __init__(
        self,
        name: str,
        body: Body,
        states: States,
        functions: tuple[Callable, Callable, Callable | None],
        regression: bool,
        action_repeat: int,
    ) -> None:
        self.name, self.body, self._states, self.state_count = name, body, states, len(states)
        self._functions, self._regression, self.action_repeat = functions, regression, action_repeat
        self._act, self._backward = _adapted(functions[0], "act"), _adapted(functions[1], "backward")
        self._project = _adapted(functions[2], "project") if functions[2] else None
        self._probed = states.observation[np.linspace(0, len(states) - 1, PROBE_ROWS).astype(int)]
        self.z_size = self._embed(self._probed).shape[1]
        if not any(np.ptp(self._embed(some), axis=0).any() for some in (self._probed, states.observation)):
            raise InputError(
                f"{self._backward.label} gives every inference state the same features, so no goal can be told "
                "from another; are its weights loaded?"
            )
        self._probe_vectors = self.project(np.random.default_rng(0).normal(size=(PROBE_ROWS, self.z_size)))
        generators = global_states()
        self._behaviour = self._probe()
        if changed := self._changed():
            raise InputError(
                f"{changed} gives two answers to one input; put the network in eval mode and return its mean action"
            )
        self._draws = global_states() != generators
        in_halves = self.act(self._probed[:2], self._probe_vectors[:2]), self._embed(self._probed[:2])
        for function, whole, half in zip((self._act, self._backward), self._behaviour, in_halves, strict=True):
            if not np.allclose(whole[:2], half, 1e-2, 1e-3):
                raise InputError(f"{function.label} mixes the rows of a batch; put the network in eval mode")
        self._held = self._fingerprint()
        self._identity = self._identify()
        body.simulate([0]).step(np.zeros(1, int), self._behaviour[0][:1])

    @contextmanager
    def _speeding(self) -> Iterator[None]:
        """Run a torch policy's dense layers on weights that are packed once, which is several times as fast."""
        if self._act.like is None:
            yield
            return
        import torch

        from intentlab.fast_linear import FastLinear

        self._packed = self._packed or FastLinear()
        with torch.no_grad(), self._packed:
            yield

    def _probe(self) -> tuple[Array, Array]:
        """What `act` and `backward` make of a few inference states, with the weights as they are now."""
        self._packed = None
        return self.act(self._probed, self._probe_vectors), self._embed(self._probed)

    def _changed(self) -> str | None:
        answers = zip((self._act, self._backward), self._behaviour, self._probe(), strict=True)
        return next((function.label for function, then, now in answers if not np.allclose(then, now, 1e-4, 1e-5)), None)

    def _fingerprint(self) -> Fingerprint:
        """Of what the functions hold, apart from what a call changes, such as a counter or the last answer."""
        before = Fingerprint.of(self._functions)
        self.act(self._probed[::-1], self.project(np.random.default_rng(1).normal(size=self._probe_vectors.shape)))
        self._embed(self._probed[1:])
        return before.shared_with(Fingerprint.of(self._functions))

    def _identify(self) -> str:
        """Of a function whose weights may be out of Python's sight, its rounded answers stand in for them."""
        arrays = [self._states.observation.astype(np.float32), np.array([self._regression])]
        for function, answers in zip(self._functions, self._behaviour, strict=False):
            if Hidden in map(type, held := held_by(function).values()) or not any(map(is_array, held)):
                arrays.append(answers.round(2) + 0.0)
        return hash_arrays([*arrays, np.bytes_(self._held.weights)])

    @property
    def identity(self) -> str:
        return self._identity

    @cached_property
    def hashes(self) -> dict[str, str]:
        return super().hashes | {
            "code": hash_code(self._functions),
            "values": self._held.whole,
            "states": hash_arrays(part.astype(np.float32) for part in self._states.known.values()),
            "answers": hash_arrays(one.round(2) + 0.0 for one in self._behaviour),
        }

    def check(self) -> None:
        if changed := self._changed():
            raise InputError(f"{changed} has changed since {self.name} was made; call make_agent again")

    def playing(self) -> AbstractContextManager:
        culprit = f"the environment {self.body.name}, or else {self._act.label},"
        return leaving_global_generators(culprit, "an environment may draw only from self.np_random")

    def act(self, observations: Array, z: Array) -> Array:
        rows = np.arange(-(-len(z) // ACT_ROWS) * ACT_ROWS).reshape(-1, ACT_ROWS) % len(z)
        seen, z, shape = observations.astype(np.float32), z.astype(np.float32), (ACT_ROWS, self.body.action_size)
        with self._speeding(), undoing_global_draws() if self._draws else nullcontext():
            return np.concatenate([self._act(seen[some], z[some], shape=shape) for some in rows])[: len(z)]

    def _embed(self, observations: Array) -> Array:
        chunks = np.array_split(observations.astype(np.float32), len(observations) // BACKWARD_ROWS + 1)
        return np.concatenate([self._backward(chunk, shape=(len(chunk), None)) for chunk in chunks])

    def inference(self, rows: Array) -> Inference:
        """Where the user gave no actions, each state gets the one that the agent takes there for a random goal."""
        states = self._states[rows]
        backward = self._embed(states.observation)
        if self._regression:
            backward = backward @ np.linalg.pinv(backward.T @ backward / len(rows), hermitian=True)
        if "ctrl" not in states.known:
            z = self.project(np.random.default_rng(0).permutation(backward))
            states = States(**states.known, ctrl=self.act(states.observation, z))
        return Inference(states, backward)

    def project(self, z: Array) -> Array:
        if self._project is None:
            return on_sphere(z)
        projected, nonzero = z.astype(np.float32), z.any(axis=-1)
        if len(vectors := projected[nonzero]):
            projected[nonzero] = self._project(vectors, shape=vectors.shape)
        return projected


def make_agent(
    env: Any,
    act: Callable,
    backward: Callable,
    observations: Any = None,
    *,
    actions: Any = None,
    states: Sequence[Any] | None = None,
    project: Callable | None = None,
    regression: bool = False,
    episode_steps: int | None = None,
    action_repeat: int = 1,
    fixed_start: bool = False,
    name: str | None = None,
    env_kwargs: dict[str, Any] | None = None,
    **more_env_kwargs: Any,
) -> Agent:
    """Make a zero-shot agent from your own networks. The functions take batches, as NumPy arrays or torch tensors.

    Args:
        env: A Gymnasium id, `dm_control/DOMAIN-TASK`, a body, or a class or function that makes an environment.
        act: The policy, `act(observations, z)`, which returns mean actions.
        backward: The backward map, `backward(observations)`, which returns a vector of z's size for each.
        observations: The inference states, one a row.
        actions: The action that led to each inference state.
        states: On a MuJoCo body, the (qpos, qvel) of the inference states.
        project: A function that puts task vectors at the length that the agent was trained on. By default that is the
            square root of their size.
        regression: Whether a task vector is the least-squares fit of the reward by `backward`, as successor features
            need.
        episode_steps: The longest episode. By default it is the environment's limit, or else 1,000.
        action_repeat: The steps for which each action is held.
        fixed_start: Whether to accept an environment that gives the same episode on every seed.
        name: What results call the agent.
        env_kwargs: Arguments for the environment, which also gets any other keyword argument.
    """
    timing = Timing(1 if episode_steps is None else episode_steps, action_repeat)
    body = as_body(env, (env_kwargs or {}) | more_env_kwargs, episode_steps, fixed_start)
    known = _inference_states(body, observations, actions, states)
    name = name or f"{body.name}-agent"
    return FunctionAgent(name, body, known, (act, backward, project), regression, timing.action_repeat)
