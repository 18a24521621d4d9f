"""Our policies, optimiser and vector environment against Stable-Baselines3's own, on Gymnasium's environments."""

from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv
from toy_encoder import TOY

import intentlab
from intentlab.envs.batch import EnvBatch
from intentlab.envs.names import GYMNASIUM_IDS
from intentlab.training.algorithms import ALGORITHMS
from intentlab.training.learner import Learner, task_env
from intentlab.training.mlp import FlatAdam
from intentlab.training.spec import Run


def plain_model(run):
    """The library as it comes, with the documented settings."""
    envs = DummyVecEnv([partial(gym.make, GYMNASIUM_IDS[run.env])] * ALGORITHMS[run.algo].environments)
    if run.algo == "dqn":
        replay = {"batch_size": 64, "buffer_size": 100_000, "learning_starts": 1000, "target_update_interval": 10}
        replay |= {"train_freq": 64, "gradient_steps": 64, "exploration_fraction": 0.16, "exploration_final_eps": 0.04}
        return DQN("MlpPolicy", envs, lambda left: 4e-3 * left, **replay, policy_kwargs={"net_arch": [128] * 2}, seed=3)
    ahead = {"n_steps": 256, "gae_lambda": 0.99} if run.env == "CartPole" else {"n_steps": 128}
    noise = {"log_std_init": -0.5}
    return PPO("MlpPolicy", envs, lambda left: 2e-3 * left, batch_size=256, **ahead, policy_kwargs=noise, seed=3)


@pytest.mark.parametrize(
    ("env", "algo", "steps"),
    [("CartPole", "ppo_annealed", 4096), ("Walker2d", "ppo_annealed", 2048), ("CartPole", "dqn", 1280)],
)
def test_learning_is_stable_baselines3s_to_rounding(env, algo, steps):
    run, kind = Run(env, reward="true", algo=algo, steps=steps, horizon=None), ALGORITHMS[algo]
    ours = kind(run, EnvBatch([partial(task_env, run)] * kind.environments), seed=3).model
    untrained = {name: weights.clone() for name, weights in ours.policy.state_dict().items()}
    learnt, plain = ours.learn(steps).policy.state_dict(), plain_model(run).learn(steps).policy
    for name, expected in plain.state_dict().items():
        assert (learnt[name] - expected).norm() < 0.01 * (untrained[name] - expected).norm(), name
    seen = np.random.default_rng(0).normal(0, 3, (20, *plain.observation_space.shape)).astype(np.float32)
    plain.load_state_dict(learnt, strict=False)
    for one in (seen, seen[0]):
        actions, expected = (policy.predict(one, deterministic=True)[0] for policy in (ours.policy, plain))
        assert actions.shape == expected.shape and np.allclose(actions, expected, atol=1e-5)


@pytest.mark.parametrize("horizon", [None, 7])
def test_a_batch_steps_ends_and_pays_a_truth_as_the_librarys_vector_environment_does(horizon):
    run = Run("CartPole-FireWater", reward="true", truth="fire", horizon=horizon)
    both = [kind([partial(task_env, run)] * 3) for kind in (EnvBatch, DummyVecEnv)]
    for envs in both:
        envs.seed(0), envs.reset()
    endings = 0
    for actions in np.random.default_rng(0).integers(2, size=(60, 3)):
        (*ours, our_infos), (*theirs, infos) = (envs.step(actions) for envs in both)
        np.testing.assert_equal(ours, theirs)
        for at in np.flatnonzero(theirs[2]):
            np.testing.assert_equal(our_infos[at], infos[at])
            endings += 1
    assert endings > 3


def test_the_optimiser_goes_on_from_a_checkpoint_that_holds_each_parameter_apart():
    apart = [torch.nn.Parameter(torch.ones(2, 2)), torch.nn.Parameter(torch.ones(3))]
    theirs = torch.optim.Adam(apart, lr=0.1)

    def step(optimiser, parameters):
        optimiser.zero_grad()
        (torch.cat([one.ravel() for one in parameters]) * torch.arange(7)).sin().sum().backward()
        optimiser.step()
        return torch.nn.utils.parameters_to_vector(parameters).detach()

    joined = [torch.nn.Parameter(step(theirs, apart))]
    (ours := FlatAdam(joined, lr=0.1)).load_state_dict(theirs.state_dict())
    torch.testing.assert_close(step(ours, joined), step(theirs, apart))


@pytest.mark.filterwarnings("ignore")
def test_a_run_that_diverges_is_stopped():
    gym.register(
        "Boundless-v0", lambda **_: gym.wrappers.TransformReward(intentlab.make_env("CartPole"), lambda _: np.inf)
    )
    with pytest.raises(intentlab.InputError, match="diverged"):
        Learner(Run("Boundless-v0", reward="true", algo="ppo_annealed", steps=10), TOY).learn()
