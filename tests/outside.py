"""A small outside environment, and an agent for it whose behaviour can be worked out by hand."""

import gymnasium as gym
import numpy as np

import intentlab

CENTRES = np.linspace(-1, 1, 11)
REPLAY = np.random.default_rng(0).uniform(-1, 1, (2000, 1))


class Line(gym.Env):
    """A point on a line. It moves 0.1 a step at most, for `steps` steps or until it passes `edge`."""

    observation_space = action_space = gym.spaces.Box(-1, 1, (1,), np.float64)

    def __init__(self, steps=40, edge=np.inf):
        self.limit, self.edge = steps, edge

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.steps = self.np_random.uniform(-0.1, 0.1, 1), 0
        return self.x, {}

    def step(self, action):
        self.x, self.steps = (self.x + 0.1 * action).clip(-1, 1), self.steps + 1
        return self.x, 0.0, bool(self.x[0] > self.edge), self.steps >= self.limit, {}


def backward(observations):
    return np.exp(-(((observations - CENTRES) / 0.15) ** 2))


def act(observations, z):
    """Go to the centre that z values most."""
    return (10 * (CENTRES[z.argmax(axis=1), None] - observations)).clip(-1, 1)


def right(observations, actions):
    return (observations[:, 0] > 0.3) * (0.94 + 0.06 * observations[:, 0])


def far_right(observations, actions):
    return observations[:, 0] > 0.5


def line_agent(env=Line, **changes):
    return intentlab.make_agent(env, **{"act": act, "backward": backward, "observations": REPLAY} | changes)


def plain_loop(env, policy, z, seed):
    """The observations after each step of an episode."""
    (seen, _), after, over = env.reset(seed=seed), [], False
    while not over:
        seen, _, terminated, truncated, _ = env.step(policy(np.float32(seen[None]), z[None])[0])
        after, over = [*after, seen], terminated or truncated
    return np.array(after)
