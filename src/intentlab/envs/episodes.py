"""Playing episodes, and getting their frames afterwards by replaying them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError

Policy = Callable[[Array], Array]


@dataclass(frozen=True)
class Episode:
    """Row t holds action t and all that followed from it."""

    seed: int
    actions: Array
    rewards: Array  # the true ones
    scenes: Array
    planar_poses: Array  # x, y and heading

    def __len__(self) -> int:
        return len(self.rewards)


def play(env: gym.Env, policy: Policy, seed: int, max_steps: int | None = None) -> Episode:
    scene, planar_pose = env.get_wrapper_attr("scene"), env.get_wrapper_attr("planar_pose")
    observation, _ = env.reset(seed=seed)
    rows, over = [], False
    while not over:
        action = policy(observation)
        observation, reward, terminated, truncated, _ = env.step(_native(env, action))
        rows.append((action, float(reward), scene(), planar_pose()))
        over = terminated or truncated or len(rows) == max_steps
    return Episode(seed, *map(np.array, zip(*rows, strict=True)))


def _native(env: gym.Env, action: Array) -> Array | int:
    return int(action) if isinstance(env.action_space, gym.spaces.Discrete) else action


def random_policy(env: gym.Env, seed: int, repeat: float = 0.0) -> Policy:
    """Uniform actions, each kept for another step with probability `repeat`."""
    env.action_space.seed(seed)
    random, action = np.random.default_rng(seed), env.action_space.sample()

    def act(_: Array) -> Array:
        nonlocal action
        if random.random() >= repeat:
            action = env.action_space.sample()
        return action

    return act


def frames(env: gym.Env, episode: Episode, steps: Iterable[int]) -> Iterator[Array]:
    """The frame after each of `steps`, in order of time."""
    wanted, scene = {int(step) for step in steps}, env.get_wrapper_attr("scene")
    env.reset(seed=episode.seed)
    for step in range(max(wanted, default=-1) + 1):
        env.step(_native(env, episode.actions[step]))
        if step in wanted:
            if not np.allclose(scene(), episode.scenes[step], atol=1e-6):
                raise InputError("the environment did not repeat an episode from its seed and actions")
            yield np.asarray(env.render())


def locate(episodes: Sequence[Episode], rows: Array) -> list[tuple[Episode, Array]]:
    """Sorted `rows`, which count through all the episodes, as steps within each."""
    starts = np.cumsum([0, *map(len, episodes)])
    return [(e, rows[(rows >= at) & (rows < at + len(e))] - at) for e, at in zip(episodes, starts, strict=False)]


def frames_at(env: gym.Env, episodes: Sequence[Episode], rows: Array) -> Iterator[Array]:
    for episode, steps in locate(episodes, rows):
        yield from frames(env, episode, steps)
