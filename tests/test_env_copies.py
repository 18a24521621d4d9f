import copy
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from gymnasium.envs.mujoco.inverted_pendulum_v5 import InvertedPendulumEnv

import intentlab

COPIES = {"deepcopy": copy.deepcopy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}


class Aliased(InvertedPendulumEnv):
    """It keeps a view of MuJoCo's memory and a function of itself, and changes its model."""

    def __init__(self, **options):
        super().__init__(**options)
        self.angle, self.place = self.data.qpos[1:], lambda: self.data.qpos[0]

    def reset_model(self):
        self.model.opt.gravity[2] = -self.np_random.uniform(1, 20)
        return super().reset_model()

    def _get_obs(self):
        return np.array([self.place(), self.angle[0], *self.data.qvel])


class Locked(CartPoleEnv, gym.utils.EzPickle):
    """Like Box2D's environments, it holds what cannot be pickled, and pickles as its arguments."""

    def __init__(self, render_mode=None):
        super().__init__(render_mode=render_mode)
        gym.utils.EzPickle.__init__(self, render_mode)
        self.world = threading.Lock()


gym.register("Aliased-v0", Aliased)
gym.register("Locked-v0", Locked)


def continuation(env, actions):
    seen = [env.render()]
    for action in actions:
        seen.append(env.step(action)[:4])
        if any(seen[-1][2:]):
            seen.append(env.reset()[0])
    return [*seen, env.reset()[0], env.render()]


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize(
    ("name", "horizon"),
    [
        ("Walker2d", None),
        ("Ant", 20),
        ("CartPole-FireWater", 20),
        ("Reacher-v5", None),
        ("Aliased-v0", 20),
        ("Pendulum-v1", None),
        ("FrozenLake-v1", 20),
    ],
)
def test_a_copy_in_mid_episode_goes_on_as_the_original_does(name, horizon, how):
    with intentlab.make_env(name, horizon) as env:
        env.reset(seed=3), env.action_space.seed(0)
        actions = [env.action_space.sample() for _ in range(35)]
        for action in actions[:5]:
            env.step(action)
        env.render()
        with COPIES[how](env) as other:
            np.testing.assert_equal(continuation(other, actions[5:]), continuation(env, actions[5:]))


@pytest.mark.parametrize("how", COPIES)
def test_state_that_cannot_be_copied_is_refused_once_there_is_any(how):
    env = intentlab.make_env("Locked-v0")
    np.testing.assert_equal(COPIES[how](env).reset(seed=0), env.reset(seed=0))
    with pytest.raises(intentlab.InputError, match="Locked holds state that cannot be copied"):
        COPIES[how](env)


@pytest.mark.parametrize(("name", "horizon"), [("CartPole", 4), ("Walker2d", 4), ("Reacher-v5", 4), ("Taxi-v4", None)])
def test_gymnasium_makes_a_wrapped_environment_again_from_its_spec(clip, name, horizon):
    env = intentlab.GoalConditioned(intentlab.History(intentlab.make_env(name, horizon), 2), np.eye(2))
    env = gym.wrappers.RecordEpisodeStatistics(intentlab.InferredReward(env, ["a pole", "a taxi"], clip))
    with env, env.spec.make() as again:
        env.reset(seed=0), again.reset(seed=0), env.action_space.seed(0)
        actions = [env.action_space.sample() for _ in range(4)]
        np.testing.assert_equal(continuation(again, actions), continuation(env, actions))
    assert env.spec.additional_wrappers[-2].kwargs["clip"] is clip
