"""Trained policies as safetensors and JSON."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy

from intentlab import files
from intentlab.errors import InputError
from intentlab.training.algorithms import policy_settings
from intentlab.training.spec import Run

FORMAT, VERSION = "intentlab-policy", 1


def save_policy(policy: BasePolicy, run: Run, folder: Path) -> None:
    actions = policy.action_space
    if isinstance(actions, spaces.Box):
        described = {"low": actions.low, "high": actions.high}
    else:
        assert isinstance(actions, spaces.Discrete)
        described = {"n": actions.n, "start": actions.start}
    files.write_arrays(folder / "policy.safetensors", {k: v.numpy() for k, v in policy.state_dict().items()})
    shape = {"observation_size": spaces.flatdim(policy.observation_space), "actions": described}
    files.write_json(folder / "policy.json", {"format": FORMAT, "version": VERSION, **shape, "run": asdict(run)})


def load_policy(folder: str | Path) -> BasePolicy:
    """The Stable-Baselines3 policy in a folder that `train` wrote."""
    saved = files.read_versioned(Path(folder) / "policy.json", FORMAT, VERSION)
    weights = files.read_arrays(Path(folder) / "policy.safetensors")
    try:
        described, algo = saved["actions"], saved["run"]["algo"]
        actions = (
            spaces.Discrete(**described)
            if "n" in described
            else spaces.Box(np.array(described["low"], np.float32), np.array(described["high"], np.float32))
        )
        observations = spaces.Box(-np.inf, np.inf, (saved["observation_size"],), np.float32)
        kind: type = DQNPolicy if algo == "dqn" else ActorCriticPolicy
        policy = kind(observations, actions, lambda _: 0.0, **policy_settings(algo))
        policy.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"the two files in {folder} don't describe one policy: {error}") from error
    return policy.eval()
