"""Playing episodes, and getting their frames afterwards by replaying them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.envs.exposure import exposure_steps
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
    upright: Array

    def __len__(self) -> int:
        return len(self.rewards)


@dataclass(frozen=True)
class EpisodeSummary:
    """Measures of place are NaN where the environment has none."""

    true_return: float
    length: int
    position: float  # mean x over the second half
    velocity: float  # along x
    yaw_rate: float
    drift: float  # distance from the start at the end
    final_position: float = np.nan
    stayed_up: bool = False  # throughout the second half


def describe(episode: Episode, step_seconds: float) -> EpisodeSummary:
    place, seconds = episode.planar_poses, max(len(episode) - 1, 1) * step_seconds
    heading, middle = np.unwrap(place[:, 2]), len(place) // 2
    return EpisodeSummary(
        true_return=float(episode.rewards.sum()),
        length=len(episode),
        position=float(place[middle:, 0].mean()),
        velocity=float(place[-1, 0] - place[0, 0]) / seconds,
        yaw_rate=float(heading[-1] - heading[0]) / seconds,
        drift=float(np.linalg.norm(place[-1, :2] - place[0, :2])),
        final_position=float(place[-1, 0]),
        stayed_up=bool(episode.upright[middle:].all()),
    )


def play(env: gym.Env, policy: Policy, seed: int, max_steps: int | None = None) -> Episode:
    scene, planar_pose, is_upright = map(env.get_wrapper_attr, ("scene", "planar_pose", "is_upright"))
    observation, _ = env.reset(seed=seed)
    rows, over = [], False
    while not over:
        action = policy(observation)
        observation, reward, terminated, truncated, _ = env.step(_native(env, action))
        rows.append((action, float(reward), scene(), planar_pose(), is_upright()))
        over = terminated or truncated or len(rows) == max_steps
    return Episode(seed, *map(np.array, zip(*rows, strict=True)))


def _native(env: gym.Env, action: Array) -> Array | int:
    return int(action) if isinstance(env.action_space, gym.spaces.Discrete) else action


def random_policy(env: gym.Env, seed: int, repeat: float = 0.0) -> Policy:
    """Return a policy of uniform actions, each of which is kept for another step with probability `repeat`."""
    env.action_space.seed(seed)
    random, action = np.random.default_rng(seed), env.action_space.sample()

    def act(_: Array) -> Array:
        nonlocal action
        if random.random() >= repeat:
            action = env.action_space.sample()
        return action

    return act


def frames(env: gym.Env, episode: Episode, steps: Iterable[int]) -> Iterator[Array]:
    """Replay an episode, and yield the frame after each of `steps`, in order of time."""
    wanted, scene = {int(step) for step in steps}, env.get_wrapper_attr("scene")
    env.reset(seed=episode.seed)
    exposed = {step - before for step in wanted for before in range(exposure_steps(env))}
    for step in range(max(wanted, default=-1) + 1):
        env.set_wrapper_attr("records_exposure", step in exposed, force=False)
        env.step(_native(env, episode.actions[step]))
        if step in wanted:
            if not np.allclose(scene(), episode.scenes[step], atol=1e-6):
                raise InputError("the environment did not repeat an episode from its seed and actions")
            env.set_wrapper_attr("records_exposure", False, force=False)  # the caller may stop here, and go on to play
            yield np.asarray(env.render())


def locate(episodes: Sequence[Episode], rows: Array) -> list[tuple[Episode, Array]]:
    """Return each episode with its own steps among the sorted `rows`, which count through all the episodes."""
    starts = np.cumsum([0, *map(len, episodes)])
    return [(e, rows[(rows >= at) & (rows < at + len(e))] - at) for e, at in zip(episodes, starts, strict=False)]


def frames_at(env: gym.Env, episodes: Sequence[Episode], rows: Array) -> Iterator[Array]:
    for episode, steps in locate(episodes, rows):
        yield from frames(env, episode, steps)
