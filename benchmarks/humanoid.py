"""The humanoid beside upstream's own loop. Needs metamotivo and humenv: python benchmarks/humanoid.py"""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import humenv
import mujoco
import numpy as np
import random_model
import torch
from metamotivo.buffers.buffers import DictBuffer
from metamotivo.wrappers.humenvbench import RewardWrapper
from timing import compare, seconds

import intentlab
from intentlab import cores
from intentlab.agents.hub import BUFFER_FILE
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import RolloutCache, roll
from intentlab.bodies.humanoid.body import Humanoid
from intentlab.editing.bisection import BisectionProblem, bisect, edited
from intentlab.editing.pairs import sample_pairs
from intentlab.goals.embedding import Embedder
from intentlab.settings.editing import Bisection, Embedding

STATES, SLICE, EPISODES, PAIRS = 100_000, 300, 32, 15
NAMES = Humanoid.own_tasks.standard
EPISODE_STEPS = Humanoid.episode_steps
TASKS = [Humanoid.own_tasks.parse(name) for name in NAMES]


def embed_all(agent: Agent) -> np.ndarray:
    embedder = Embedder(agent, Embedding(samples=STATES))
    return embedder.embed(embedder.rewards(TASKS))


def upstream_embedding(model: torch.nn.Module, folder: Path) -> float:
    """Seconds a task. Five tasks are timed on two sizes of slice, so that set-up is not scaled up with the states."""
    buffer = DictBuffer(capacity=4 * SLICE, device="cpu")
    with h5py.File(folder / BUFFER_FILE) as file:
        buffer.extend({key: value[: 4 * SLICE] for key, value in file.items()})

    def timed(samples: int, workers: int) -> float:
        settings = {"inference_function": "reward_wr_inference", "max_workers": workers}
        wrapper = RewardWrapper(model=model, inference_dataset=buffer, num_samples_per_inference=samples, **settings)
        return seconds(lambda: [wrapper.reward_inference(name) for name in NAMES[::9]]) / 5

    workers = min({1, cores.granted()}, key=lambda workers: timed(SLICE, workers))
    small, large = timed(SLICE, workers), timed(3 * SLICE, workers)
    return small + (large - small) / (2 * SLICE) * (STATES - SLICE)


def upstream_episode(model: torch.nn.Module, vectors: np.ndarray) -> float:
    env, _ = humenv.make_humenv(task="move-ego-0-2")

    def play() -> None:
        for z in torch.tensor(vectors)[:, None]:
            seen, _ = env.reset(seed=0)
            for _ in range(EPISODE_STEPS):
                seen, *_ = env.step(model.act(torch.tensor(seen["proprio"][None]).float(), z)[0].numpy())

    return seconds(play) / len(vectors)


def bare_physics(agent: Agent, controls: np.ndarray) -> float:
    """The same episodes from their recorded controls, on as many threads."""

    def replay(episode: np.ndarray) -> None:
        data = mujoco.MjData(agent.body.model)
        data.qpos[:] = agent.body.start([0])[0][0]
        for ctrl in episode:
            data.ctrl[:] = ctrl
            mujoco.mj_step(agent.body.model, data, 15)

    with ThreadPoolExecutor(cores.granted()) as pool:
        return seconds(lambda: list(pool.map(replay, controls)))


def search_pairs(agent: Agent, pairs: list[tuple[int, int]], plain_rollouts: list[int]) -> None:
    """For one seed. Also counts what the printed algorithm would roll out: each step, and four evaluations."""
    z, rollouts = embed_all(agent), RolloutCache.of_tasks(agent, TASKS)
    traces = bisect(
        rollouts,
        [BisectionProblem(z[[wanted]], z[[unwanted]], [0], unwanted) for wanted, unwanted in pairs],
        Bisection(),
    )
    rollouts(
        np.array([edited(z[w], z[u], t.strength) for (w, u), t in zip(pairs, traces, strict=True)]), [0] * len(pairs)
    )
    plain_rollouts += [4 + (len(t.lambdas) if t.stop == "tolerance" else Bisection.max_steps) for t in traces]


def main(folder: Path) -> None:
    random_model.write(folder, STATES)
    agent = intentlab.load_agent(folder)
    print(f"{cores.granted()} cores")
    task_seconds = upstream_embedding(agent.model, folder)
    compare("embed 45 tasks", seconds(lambda: embed_all(agent)), "RewardWrapper (scaled)", len(NAMES) * task_seconds)

    z, played = embed_all(agent)[:EPISODES], []
    ours = seconds(lambda: (played.append(roll(agent, z, [0] * EPISODES)), played[0].returns(TASKS[3:4])))
    episode_seconds = upstream_episode(agent.model, z[::4])
    what = f"{EPISODES * EPISODE_STEPS} control steps"
    compare(what, ours, "env.step and model.act (scaled)", EPISODES * episode_seconds)
    compare(what, ours, "bare mj_step", bare_physics(agent, played[0].states.ctrl))

    pairs = [(NAMES.index(w), NAMES.index(u)) for w, u in sample_pairs(NAMES, 3, 42, published=True)[:PAIRS]]
    plain_rollouts: list[int] = []
    ours = seconds(lambda: search_pairs(agent, pairs, plain_rollouts))
    theirs = len({task for pair in pairs for task in pair}) * task_seconds + sum(plain_rollouts) * episode_seconds
    compare(f"embed, search and evaluate {PAIRS} pairs", ours, "a plain loop (scaled)", theirs)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch) / "random")
