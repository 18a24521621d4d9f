"""Trained policies as safetensors and JSON."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.policies import BasePolicy

from intentlab import files
from intentlab.errors import InputError
from intentlab.training.algorithms import ALGORITHMS
from intentlab.training.spec import Run

FORMAT, VERSION = "intentlab-policy", 1


def save_policy(policy: BasePolicy, run: Run, actions: spaces.Space, folder: Path) -> None:
    """Write a policy with the environment's own `actions`, which need not start at 0 as the learner's do."""
    if isinstance(actions, spaces.Box):
        described = {"low": actions.low, "high": actions.high}
    else:
        assert isinstance(actions, spaces.Discrete)
        described = {"n": actions.n, "start": actions.start}
    files.write_arrays(folder / "policy.safetensors", {k: v.numpy() for k, v in policy.state_dict().items()})
    shape = {"observation_size": spaces.flatdim(policy.observation_space), "actions": described}
    files.write_json(folder / "policy.json", {"format": FORMAT, "version": VERSION, **shape, "run": asdict(run)})


def _numbered_from_start(policy: Any, observations: torch.Tensor, deterministic: bool = False) -> torch.Tensor:
    """Predict the environment's own actions. Stable-Baselines3 numbers them from 0, whatever their space says."""
    return type(policy)._predict(policy, observations, deterministic) + int(policy.action_space.start)


def load_policy(folder: str | Path) -> BasePolicy:
    """Return the Stable-Baselines3 policy in a folder that `train` wrote. It predicts the environment's own actions."""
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
        kind: type = ALGORITHMS[algo].policy_class
        policy = kind(observations, actions, lambda _: 0.0, **ALGORITHMS[algo].settings_for(weights))
        policy.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"the two files in {folder} don't describe one policy: {error}") from error
    if isinstance(actions, spaces.Discrete) and actions.start:
        policy._predict = partial(_numbered_from_start, policy)
    return policy.eval()
