"""Episodes that reach many different scenes, with no reward to guide them."""

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.episodes import Episode, Policy, play, random_policy
from intentlab.envs.exposure import exposure_steps
from intentlab.envs.names import GYMNASIUM_IDS

WARM_UP_EPISODES = 4


def exploring_horizon(env_name: str) -> int:
    """Return the length of an exploring episode.

    The paper's environments fail within a second or two, and another may take longer to reach its goal.
    """
    return 150 if env_name in GYMNASIUM_IDS else 250


def linear_policy(env: gym.Env, weights: Array) -> Policy:
    """Return the policy whose `weights` have a row for each discrete action, or for each number of a continuous one."""
    space = env.action_space
    if isinstance(space, gym.spaces.Box):
        return lambda seen: np.clip((weights @ seen).reshape(space.shape), space.low, space.high).astype(space.dtype)
    assert isinstance(space, gym.spaces.Discrete)
    return lambda seen: space.start + (weights @ seen).argmax()


def exploring_episodes(env: gym.Env, env_name: str, steps: int) -> list[Episode]:
    """Play at least `steps` steps of random actions, which are held for a while in some episodes.

    Those seldom build up a swing or a gait. So two episodes in three follow a random linear policy, except in still
    pictures of the paper's environments, where random actions reach every pose.
    """
    feedback = env_name not in GYMNASIUM_IDS or exposure_steps(env) > 1
    episodes: list[Episode] = []
    observed: list[Array] = []

    def observing(policy: Policy) -> Policy:
        return lambda seen: observed.append(np.array(seen)) or policy(seen)  # type: ignore[func-returns-value]

    def random_feedback(seed: int) -> Policy:
        mean, deviation = np.mean(observed, axis=0), np.std(observed, axis=0) + 1e-3
        random = np.random.default_rng(seed)
        attention = np.sqrt(random.dirichlet(np.full(len(mean), 0.3)))  # most of it goes to a few observations
        policy = linear_policy(env, attention * random.normal(size=(gym.spaces.flatdim(env.action_space), len(mean))))
        return lambda seen: policy((seen - mean) / deviation)

    while steps > 0:
        seed = len(episodes)
        policy = random_policy(env, seed, repeat=seed % 4 / 4)
        if seed < WARM_UP_EPISODES:
            policy = observing(policy)
        elif feedback and seed // 4 % 3:
            policy = random_feedback(seed)
        episodes.append(play(env, policy, seed, exploring_horizon(env_name)))
        steps -= len(episodes[-1])
    return episodes
