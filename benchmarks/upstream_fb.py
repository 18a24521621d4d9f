"""Train upstream's FBModel on dm_control's walker with upstream's own example, then compare and edit it here.

python benchmarks/upstream_fb.py METAMOTIVO_CHECKOUT FOLDER

The data is that of walker-v1, under noise. It all takes about 10 minutes on one core, and is skipped if FOLDER
holds a run already.
"""

import json
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import mujoco
import numpy as np
import torch

import intentlab
from intentlab.bodies import control_suite

EPISODES, STANDING_STARTS, STEPS, UPDATES, EVALUATIONS = 1000, 300, 200, 20_001, 30
SHARES = {"move-ego-0-0": 0.35, "move-ego-0-1": 0.15, "move-ego-0-2": 0.1, "move-ego-180-1": 0.1, "kneel": 0.06}
SHARES |= {"bow": 0.06, "move-ego-low-0-0": 0.08, "raiseleg-0.6": 0.05, "lieonground-up": 0.05}


def collect(folder: Path) -> None:
    """Episodes in ExORL's format."""
    agent, random, env = (
        intentlab.load_agent("walker-v1"),
        np.random.default_rng(0),
        control_suite.load("dm_control/walker-stand"),
    )
    body, (qpos, qvel) = intentlab.load_body(), np.zeros((2, EPISODES, 9))
    env.task.random.seed(0)
    for row in qpos:
        env.reset()
        row[:] = env.physics.data.qpos
    qpos[:STANDING_STARTS], qvel[:STANDING_STARTS] = body.start(range(STANDING_STARTS))
    z = np.array([intentlab.embed(task, agent=agent) for task in SHARES])[
        random.choice(len(SHARES), EPISODES, p=list(SHARES.values()))
    ]
    noise, physics, actions = (
        random.uniform(0.2, 1, (EPISODES, 1)),
        [np.hstack([qpos, qvel])],
        [np.zeros((EPISODES, 6))],
    )
    for _ in range(STEPS):
        actions.append((agent.act(body.observe(qpos, qvel), z) + noise * random.normal(size=(EPISODES, 6))).clip(-1, 1))
        qpos, qvel = body.step(qpos, qvel, actions[-1])
        physics.append(np.hstack([qpos, qvel]))
    data = mujoco.MjData(body.model)

    def observe(state: np.ndarray) -> np.ndarray:
        data.qpos[:] = state[:9]
        mujoco.mj_kinematics(body.model, data)
        return np.concatenate([data.xmat[1:, [0, 2]], data.xpos[1, 2], state[9:]], axis=None, dtype=np.float32)

    folder.mkdir(parents=True)
    for at, (states, own) in enumerate(zip(np.stack(physics, 1), np.stack(actions, 1), strict=True)):
        episode = {"observation": list(map(observe, states)), "action": own.astype(np.float32), "physics": states}
        np.savez(folder / f"episode_{at:04}.npz", **episode, discount=np.ones((STEPS + 1, 1), np.float32))


def workspace(example: Any, work_dir: str, **settings: int) -> Any:
    """The example's own settings, with networks small enough for a processor."""
    agent = example.create_agent("walker", "walk")
    sizes, agent.model.norm_obs = agent.model.archi, True
    sizes.z_dim, sizes.f.hidden_dim, sizes.actor.hidden_dim, sizes.b.hidden_dim = 24, 192, 128, 96
    agent.train.batch_size, agent.train.lr_f, agent.train.lr_actor, agent.train.fb_target_tau = 192, 5e-4, 5e-4, 0.02
    config = example.TrainConfig("data", work_dir=work_dir, eval_tasks=["stand"], device="cpu", **settings)
    return example.Workspace(config, agent)


def legs_apart(observations: np.ndarray, actions: np.ndarray) -> np.ndarray:
    """The thighs point more than about 30° apart."""
    return np.linalg.norm(observations[:, 2:4] - observations[:, 8:10], axis=1) > 0.5


def main(example: Any) -> None:
    if not Path("run").exists():
        collect(Path("data/walker/rnd/buffer"))
        checks = {"num_eval_episodes": 3, "num_inference_samples": 5000, "eval_every_steps": 7500}
        workspace(example, "run", num_train_steps=UPDATES, **checks).train()
    theirs = workspace(example, "evaluation", num_eval_episodes=EVALUATIONS)
    theirs.agent, data = example.FBAgent.load("run/checkpoint", "cpu"), example.load_data("data", "rnd", "walker", 5000)
    theirs.replay_buffer = {"train": example.DictBuffer(capacity=len(data["action"]), device="cpu")}
    theirs.replay_buffer["train"].extend(data)
    agent = intentlab.load_agent("run")
    ours = intentlab.rollout("stand", agent=agent, weighting="plain", seeds=range(EVALUATIONS))
    first, second = theirs.reward_inference("stand"), theirs.reward_inference("stand")
    print("cosine of our vector with upstream's:", torch.cosine_similarity(first, torch.tensor(ours.vector)).item())
    print("cosine of two of upstream's:", torch.cosine_similarity(first, second).item())
    returns = ours.episodes.returns([agent.body.task("stand")])
    print(f"our return: mean {returns.mean():.0f}, deviation {returns.std():.0f}; upstream's:")
    theirs.eval(0)
    edit = intentlab.edit("stand", legs_apart, agent=agent, weighting="plain", seeds=range(EVALUATIONS), observer=False)
    print(json.dumps([edit.status, edit.reason, vars(edit.wanted), vars(edit.unwanted[0])]))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(sys.argv[1]).resolve() / "examples"))
    sys.modules.update({name: ModuleType(name) for name in ("wandb", "tyro")})  # its logging and command line, unused
    Path(sys.argv[2]).mkdir(exist_ok=True)
    os.chdir(sys.argv[2])
    main(__import__("fb_train_dmc"))
