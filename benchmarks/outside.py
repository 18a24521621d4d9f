"""Episodes of outside MuJoCo agents beside the plain `env.step` and `act` loop, in processor time on one core.

Each time is the best of four: OMP_NUM_THREADS=1 python benchmarks/outside.py
"""

import time
from collections.abc import Callable
from timeit import timeit

import gymnasium as gym
import numpy as np
import torch
from timing import compare

import intentlab
from intentlab.agents.rollouts import roll
from intentlab.bodies import control_suite

EPISODES, PLAIN_EPISODES, STEPS, Z_SIZE = 32, 8, 100, 50
ANT = {"terminate_when_unhealthy": False}


def actor(observations: int, actions: int, width: int) -> Callable:
    """Three hidden layers. At a width of 1024 that is about the size of the actor of upstream's dm_control example."""
    layers = [torch.nn.Linear(observations + Z_SIZE, width), torch.nn.LayerNorm(width), torch.nn.Tanh()]
    layers += [layer for _ in range(2) for layer in (torch.nn.Linear(width, width), torch.nn.ReLU())]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(width, actions), torch.nn.Tanh()).requires_grad_(False)
    return lambda seen, z: network(torch.cat([seen, z], dim=1))


def gymnasium_loop(name: str, **settings: object) -> tuple[Callable, Callable]:
    env = gym.make(name, **settings)
    return lambda seed: env.reset(seed=seed)[0], lambda action: env.step(action)[0]


def control_loop(name: str) -> tuple[Callable, Callable]:
    env = control_suite.load(name, environment_kwargs={"flat_observation": True})
    return lambda _: env.reset().observation["observations"], lambda a: env.step(a).observation["observations"]


def measure(what: str, env: object, loop: tuple[Callable, Callable], actions: int, width: int) -> None:
    (reset, step), random = loop, np.random.default_rng(0)
    size, z = len(reset(0)), random.normal(size=(EPISODES, Z_SIZE)).astype(np.float32)
    act = actor(size, actions, width)
    agent = intentlab.make_agent(env, act, torch.nn.Linear(size, Z_SIZE), random.normal(size=(10, size)))

    def ours() -> None:
        assert (roll(agent, z, range(EPISODES), STEPS).lengths == STEPS).all()

    def plain() -> None:
        for seed in range(PLAIN_EPISODES):
            seen, vector = reset(seed), torch.tensor(z[[seed]])
            for _ in range(STEPS):
                seen = step(act(torch.tensor(seen[None], dtype=torch.float32), vector)[0].numpy())

    times = np.min([[timeit(work, number=1, timer=time.process_time) for work in (ours, plain)] for _ in range(4)], 0)
    compare(f"{what}, width {width}", times[0], "the plain loop (scaled)", times[1] * EPISODES / PLAIN_EPISODES)


def main() -> None:
    torch.manual_seed(0)
    xml = gym.make("HalfCheetah-v5").unwrapped.fullpath
    cheetah = intentlab.MujocoBody(xml, observe=lambda qpos, qvel: np.column_stack([qpos[:, 1:], qvel]), substeps=5)
    for width in (256, 1024):
        measure("HalfCheetah's XML", cheetah, gymnasium_loop("HalfCheetah-v5"), 6, width)
        measure("HalfCheetah-v5", "HalfCheetah-v5", gymnasium_loop("HalfCheetah-v5"), 6, width)
        measure("Ant-v5", lambda: gym.make("Ant-v5", **ANT), gymnasium_loop("Ant-v5", **ANT), 8, width)
        measure("dm_control's walker", "dm_control/walker-walk", control_loop("dm_control/walker-walk"), 6, width)


if __name__ == "__main__":
    main()
