"""The returns of the built-in agents.

python benchmarks/zero_shot.py suite [--agent NAME]   under dm_control's protocol, in dm_control's own environments
python benchmarks/zero_shot.py tasks [--agent NAME]   on the agent's own standard tasks

The first needs dm_control. Its random starts, its physics and its rewards for standing, walking and running are used
as they are. Flipping, and the cheetah's tasks but `run`, are those of the zero-shot benchmark (Touati et al., 2023),
computed here from the same physics.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

import intentlab
from intentlab.agents.rollouts import roll
from intentlab.goals.embedding import Embedder
from intentlab.states import States
from intentlab.vision import gl

EPISODES, STEPS = 10, 1000
FLIP_MOMENTUM = 5
CHEETAH_SPEEDS = {"walk": 2, "run": 10, "walk_backward": -2, "run_backward": -10}


def suite_rewards(suite: Any, domain: str) -> dict[str, Callable[[Any], float]]:
    """Each task's reward, as a function of dm_control's physics."""
    if domain == "cheetah":
        return {name: lambda p, v=speed: min(max(p.speed() / v, 0), 1) for name, speed in CHEETAH_SPEEDS.items()}
    rewards = {name: suite.load("walker", name).task.get_reward for name in ("stand", "walk", "run")}

    def flip(physics: Any) -> float:
        turning = min(max(physics.data.subtree_angmom[1, 1] / FLIP_MOMENTUM, 0), 1)
        return rewards["stand"](physics) * (5 * turning + 1) / 6

    return rewards | {"flip": flip}


def episode(env: Any, agent: intentlab.Agent, z: np.ndarray, reward: Callable[[Any], float]) -> float:
    env.reset()
    data, total = env.physics.data, 0.0
    for step in range(STEPS):
        if step % agent.action_repeat == 0:
            action = agent.act(agent.body.observe(data.qpos[None], data.qvel[None]), z[None])[0]
        env.step(action)
        total += reward(env.physics)
    return total


def in_the_suite(agent: intentlab.Agent) -> dict[str, np.ndarray]:
    gl.backend()
    from dm_control import suite

    domain, embedder = agent.body.name, Embedder(agent)
    rewards, physics = suite_rewards(suite, domain), suite.load(domain, "run").physics

    def labels(states: States) -> Any:
        for state in np.column_stack([states.qpos, states.qvel]):
            physics.set_state(state)
            physics.forward()
            yield [reward(physics) for reward in rewards.values()]

    vectors = embedder.embed(np.array(list(labels(embedder.states))))
    return {
        name: np.array([episode(suite.load(domain, "run", {"random": s}), agent, z, reward) for s in range(EPISODES)])
        for (name, reward), z in zip(rewards.items(), vectors, strict=True)
    }


def on_its_tasks(agent: intentlab.Agent) -> dict[str, np.ndarray]:
    names, embedder = agent.tasks.standard, Embedder(agent)
    tasks = [agent.tasks.parse(name) for name in names]
    vectors = embedder.embed(embedder.rewards(tasks))
    return {n: roll(agent, z, range(5)).returns([task])[:, 0] for n, task, z in zip(names, tasks, vectors, strict=True)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("where", choices=["suite", "tasks"])
    parser.add_argument("--agent", default="walker")
    options = parser.parse_args()
    returns = (in_the_suite if options.where == "suite" else on_its_tasks)(intentlab.load_agent(options.agent))
    print("| task | mean return | worst episode |\n|---|---|---|")
    for task, values in returns.items():
        print(f"| `{task}` | {values.mean():.0f} | {values.min():.0f} |")
    print(f"| mean | {np.mean(list(returns.values())):.0f} | |")
