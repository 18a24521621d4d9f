"""PPO on the true reward, beside plain Stable-Baselines3 and sbx: python benchmarks/training.py [STEPS]

All three have the same hyperparameters, networks and number of environments, and run on one core. Times are of the
processor, from making the environments to the last update, without imports. sbx is no dependency of intentlab, so
install `sbx-rl` in an environment of its own that can also import intentlab, and run this there.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):  # jax starts a thread for every core that it may use
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import mujoco
import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize
from timing import compare

import intentlab
from intentlab.envs.names import GYMNASIUM_IDS
from intentlab.training.learner import Learner
from intentlab.training.spec import Run

SETTINGS: dict[str, dict[str, Any]] = {
    "CartPole": {
        "n_steps": 32,
        "n_epochs": 20,
        "gamma": 0.98,
        "gae_lambda": 0.8,
        "learning_rate": lambda left: 1e-3 * max(left, 0),
        "clip_range": lambda left: 0.2 * max(left, 0),
    },
    "Walker2d": {"n_steps": 256},
}
LAST_EPISODES = 20


@contextmanager
def timed(owner: object, method: str) -> Iterator[list[tuple[float, float]]]:
    """Record the processor's time at the start and end of each call of a method or function."""
    calls, original = [], getattr(owner, method)

    def recording(*arguments: Any, **options: Any) -> Any:
        started, result = time.process_time(), original(*arguments, **options)
        calls.append((started, time.process_time()))
        return result

    with patch.object(owner, method, recording):
        yield calls


def ours(env: str, steps: int) -> list[float]:
    learner = Learner(Run(env, reward="true", steps=steps, horizon=None), intentlab.Clip())
    learner.learn()
    return [true_return for _, true_return, _ in learner.state.curve]


def peer(ppo: type) -> Callable[[str, int], list[float]]:
    def train(env: str, steps: int) -> list[float]:
        envs = make_vec_env(GYMNASIUM_IDS[env], 8, seed=0, env_kwargs={"render_mode": None})
        envs = envs if env == "CartPole" else VecNormalize(envs, norm_obs=False)
        model = ppo("MlpPolicy", envs, batch_size=256, policy_kwargs={"log_std_init": -0.5}, seed=0, **SETTINGS[env])
        return [episode["r"] for episode in model.learn(steps).ep_info_buffer]

    return train


def measure(name: str, train: Callable[[str, int], list[float]], ppo: type, env: str, steps: int) -> dict[str, float]:
    """Return the seconds in all, and at the steady pace of the later rollouts, which leaves out compilation."""
    started = time.process_time()
    with timed(ppo, "train") as updates, timed(mujoco, "mj_step") as physics:
        returns = train(env, steps)
    total, (_, ends) = time.process_time() - started, np.transpose(updates)
    steady = (ends[-1] - ends[1]) / (len(ends) - 2) * len(ends)
    print(
        f"{env}, {name}: {total:.1f} s, of which {total - steady:z.1f} s to start and compile, "
        f"{np.diff(updates).sum():.1f} s in the library's update and {np.diff(physics).sum():.1f} s in MuJoCo; "
        f"last return {np.mean(returns[-LAST_EPISODES:]):.0f}",
        flush=True,
    )
    return {"total": total, "steady": steady}


def main(steps: int = 61_440) -> None:
    torch.optim.Adam([torch.zeros(1)])  # the first one imports a second's worth of torch
    peers = {"plain Stable-Baselines3": stable_baselines3.PPO}
    if find_spec("sbx"):
        import sbx

        peers["sbx"] = sbx.PPO
    else:
        print("sbx is not installed, so it is left out.")
    for env in SETTINGS:
        own = measure("intentlab", ours, stable_baselines3.PPO, env, steps)
        for name, ppo in peers.items():
            theirs = measure(name, peer(ppo), ppo, env, steps)
            compare(f"{env}, {steps} steps", own["total"], name, theirs["total"])
            compare(f"{env}, without starting and compiling", own["steady"], name, theirs["steady"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
