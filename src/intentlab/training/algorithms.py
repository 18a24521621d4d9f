"""PPO and DQN from Stable-Baselines3, unmodified, and their settings."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

from intentlab.arrays import Array
from intentlab.envs.names import ICONS
from intentlab.training.spec import Run

ENVIRONMENTS = {"ppo": 8, "dqn": 4}
REPLAY_FIELDS = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")


class Standardise(BaseFeaturesExtractor):
    """Scales observations by fixed statistics, which are thereby saved with the policy."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, observation_space: gym.spaces.Box) -> None:
        super().__init__(observation_space, observation_space.shape[0])
        self.register_buffer("mean", torch.zeros(self.features_dim))
        self.register_buffer("deviation", torch.ones(self.features_dim))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return (observations - self.mean) / self.deviation


def is_pendulum(env_name: str) -> bool:
    return env_name in ICONS or env_name == "InvertedPendulum"


def policy_settings(algo: str) -> dict[str, Any]:
    own = {"net_arch": [256, 256]} if algo == "dqn" else {"log_std_init": -0.5}
    return {"features_extractor_class": Standardise, **own}


def build(run: Run, venv: VecEnv, seed: int) -> PPO | DQN:
    """RL Zoo's CartPole settings for the pendulums and for DQN. Elsewhere, PPO's defaults with larger batches."""
    built: list[PPO | DQN] = []

    def schedule(first: float, last: float, share: float = 1.0) -> Callable[[float], float]:
        # Training is cut into stages, so the progress that SB3 passes in would start afresh in each.
        return lambda _: float(np.interp(built[0].num_timesteps if built else 0, [0, share * run.steps], [first, last]))

    optimiser = {"optimizer_kwargs": {"fused": True, **({"eps": 1e-5} if run.algo == "ppo" else {})}}
    common: dict[str, Any] = {"seed": seed, "device": "cpu", "policy_kwargs": policy_settings(run.algo) | optimiser}
    model: PPO | DQN
    if run.algo == "dqn":
        model = DQN(
            "MlpPolicy",
            venv,
            learning_rate=2.3e-3,
            batch_size=64,
            buffer_size=100_000,
            learning_starts=1000,
            target_update_interval=10,
            train_freq=256 // venv.num_envs,
            gradient_steps=128,
            **common,
        )
        model.exploration_schedule = schedule(1.0, 0.04, 0.16)
    elif is_pendulum(run.env):
        rates: dict[str, Any] = {"learning_rate": schedule(1e-3, 0), "clip_range": schedule(0.2, 0)}
        model = PPO(
            "MlpPolicy", venv, n_steps=32, batch_size=256, n_epochs=20, gamma=0.98, gae_lambda=0.8, **rates, **common
        )
    else:
        model = PPO("MlpPolicy", venv, n_steps=256, batch_size=256, **common)
    built.append(model)
    return model


def standardise(model: PPO | DQN, observations: Array) -> None:
    for module in model.policy.modules():
        if isinstance(module, Standardise):
            module.mean[:] = torch.as_tensor(observations.mean(axis=0))
            module.deviation[:] = torch.as_tensor(np.maximum(observations.std(axis=0), 0.3))


def snapshot(model: PPO | DQN) -> dict[str, Array]:
    """All that learning carries from one stage to the next."""
    state = {f"policy/{name}": tensor.numpy() for name, tensor in model.policy.state_dict().items()}
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        state |= {f"optimiser/{index}/{name}": tensor.numpy() for name, tensor in moments.items()}
    if isinstance(model, DQN) and (replay := model.replay_buffer):
        state |= {f"replay/{name}": getattr(replay, name) for name in REPLAY_FIELDS}
        state["replay/position"] = np.array([replay.pos, replay.full])
    return state | {"steps": np.array([model.num_timesteps])}


def _under(prefix: str, state: dict[str, Array]) -> dict[str, torch.Tensor]:
    return {key.removeprefix(prefix): torch.tensor(value) for key, value in state.items() if key.startswith(prefix)}


def restore(model: PPO | DQN, state: dict[str, Array]) -> None:
    model.policy.load_state_dict(_under("policy/", state))
    optimiser = model.policy.optimizer.state_dict()
    moments = {index: _under(f"optimiser/{index}/", state) for index in optimiser["param_groups"][0]["params"]}
    model.policy.optimizer.load_state_dict(optimiser | {"state": {i: m for i, m in moments.items() if m}})
    model.num_timesteps = int(state["steps"][0])
    if isinstance(model, DQN) and (replay := model.replay_buffer):
        for name in REPLAY_FIELDS:
            getattr(replay, name)[:] = state[f"replay/{name}"]
        replay.pos, replay.full = int(state["replay/position"][0]), bool(state["replay/position"][1])
        model.exploration_rate = model.exploration_schedule(0)
