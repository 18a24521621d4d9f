"""What training needs of an algorithm from Stable-Baselines3."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv

from intentlab.arrays import Array
from intentlab.envs.names import ICONS
from intentlab.training.algorithms.standardise import Standardise
from intentlab.training.spec import Run


def is_pendulum(env_name: str) -> bool:
    return env_name in ICONS or env_name == "InvertedPendulum"


def _under(prefix: str, state: dict[str, Array]) -> dict[str, torch.Tensor]:
    return {key.removeprefix(prefix): torch.tensor(value) for key, value in state.items() if key.startswith(prefix)}


class RlAlgorithm(ABC):
    """An unmodified Stable-Baselines3 learner, `model`, with our settings and a state that can be saved as arrays."""

    environments: ClassVar[int]  # how many are stepped side by side
    max_inputs: ClassVar[int]  # the most numbers in an observation with its history, to bound the buffer's memory
    replay_steps: ClassVar[int] = 0  # for how many steps of each environment a reward is kept and learnt from again
    candidates: ClassVar[int] = 0  # if any, the result is the best of so many policies from along the run
    smoothed_stages: ClassVar[int] = 0  # for how many stages of a run it learns from a smoothed surrogate
    policy_class: ClassVar[type[BasePolicy]]  # the library's own, as which a saved policy is loaded
    policy_settings: ClassVar[dict[str, Any]]
    model: BaseAlgorithm

    def __init__(self, run: Run, venv: VecEnv, seed: int, saved: dict[str, Array] | None = None) -> None:
        """Build the learner. `saved` is the snapshot that it is going to be restored to, if any."""
        self._run, self._policy_settings = run, self.settings_for(_under("policy/", saved or {}))
        self.model = self._build(env=venv, seed=seed, device="cpu")
        self.model.set_logger(Logger(None, []))  # its own would leave a temporary folder at every call of `learn`

    @abstractmethod
    def _build(self, **common: Any) -> BaseAlgorithm: ...

    @classmethod
    @abstractmethod
    def check_actions(cls, space: gym.Space, env_name: str) -> None:
        """Raise an InputError unless the algorithm can act in `space`."""

    @classmethod
    def settings_for(cls, weights: Mapping[str, Any]) -> dict[str, Any]:
        """Return the settings of the policy that saved `weights` belong to, or of a new one if there are none."""
        return dict(cls.policy_settings)

    @classmethod
    def normalises(cls, env_name: str) -> bool:
        """Return whether observations and rewards are normalised. RL Zoo's settings for the pendulums do without."""
        return not is_pendulum(env_name)

    def _schedule(self, first: float, last: float, share: float = 1.0) -> Callable[[float], float]:
        """Return a schedule that goes linearly from `first` to `last` over the first `share` of the run's steps."""

        def value(_: float) -> float:  # the progress that is passed in starts afresh in each stage
            steps = self.model.num_timesteps if hasattr(self, "model") else 0
            return first + (last - first) * min(steps / (share * self._run.steps), 1)

        return value

    def restart(self, seed: int) -> None:
        """Seed the algorithm and start new episodes, so that a stage goes the same way after a checkpoint."""
        assert self.model.env is not None
        self.model.set_env(self.model.env, force_reset=True)
        self.model.set_random_seed(seed)

    def explore(self, observation: Array) -> Array:
        """Return an action with the noise that training adds. A DQN's own policy object would add none."""
        return self.model.predict(observation, deterministic=False)[0]

    def standardise(self, mean: Array, deviation: Array) -> None:
        """Have the policy subtract `mean` from its input, and divide it by `deviation`."""
        for module in self.model.policy.modules():
            if isinstance(module, Standardise):
                module.mean[:], module.deviation[:] = torch.as_tensor(mean), torch.as_tensor(deviation)

    def relabel(self, rewards: Array) -> None:
        """Replace the latest rewards in the replay buffer by `rewards` (steps, environments), oldest first."""
        raise NotImplementedError(f"{type(self).__name__} has no replay buffer")

    def _optimisers(self) -> dict[str, torch.optim.Optimizer]:
        return {"optimiser": self.model.policy.optimizer}

    def snapshot(self) -> dict[str, Array]:
        """Return all that learning carries from one stage to the next."""
        policy = self.model.policy
        state = {f"policy/{name}": tensor.numpy() for name, tensor in policy.state_dict().items()}
        for kind, optimiser in self._optimisers().items():
            for index, moments in optimiser.state_dict()["state"].items():
                state |= {f"{kind}/{index}/{name}": tensor.numpy() for name, tensor in moments.items()}
        return state | {"steps": np.array([self.model.num_timesteps])}

    def restore(self, state: dict[str, Array]) -> None:
        self.model.policy.load_state_dict(_under("policy/", state))
        for kind, optimiser in self._optimisers().items():
            indices = {int(key.split("/")[1]) for key in state if key.startswith(f"{kind}/")}
            moments = {index: _under(f"{kind}/{index}/", state) for index in indices}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.model.num_timesteps = int(state["steps"][0])
