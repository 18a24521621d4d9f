"""A randomly initialised model of Meta Motivo S-1's shape, with a buffer. It is for parity and timing only."""

from pathlib import Path

import h5py
import numpy as np
import torch
from metamotivo.fb_cpr.model import FBcprModel

import intentlab
from intentlab.agents.hub import BUFFER_FILE

S1_PARAMETERS = 24_521_800
DISTINCT_STATES = 2000


def s1_shaped(observations: int = 358) -> FBcprModel:
    wide = {"hidden_dim": 1024, "model": "simple", "hidden_layers": 2, "embedding_layers": 2}
    ensemble = wide | {"num_parallel": 2, "ensemble_mode": "batch"}
    architecture = {
        "z_dim": 256,
        "norm_z": True,
        "f": ensemble,
        "b": {"hidden_dim": 256, "hidden_layers": 1, "norm": True},
        "actor": wide,
        "critic": ensemble,
        "discriminator": {"hidden_dim": 1024, "hidden_layers": 3},
    }
    torch.manual_seed(0)
    rest = {"device": "cpu", "inference_batch_size": 500_000, "seq_length": 8, "actor_std": 0.2, "norm_obs": True}
    return FBcprModel(obs_dim=observations, action_dim=69, archi=architecture, **rest)


def write(folder: Path, states: int) -> None:
    """The buffer repeats states of falls under random actions."""
    model = s1_shaped()
    assert sum(parameter.numel() for parameter in model.parameters()) == S1_PARAMETERS
    model.save(folder)
    body, random, rows = intentlab.load_body("humanoid", start="DefaultAndFall"), np.random.default_rng(0), []
    qpos, qvel = body.start(range(DISTINCT_STATES // 40))
    for _ in range(40):
        action = random.uniform(-0.6, 0.6, (len(qpos), 69))
        before = body.observe(qpos, qvel), qpos, qvel
        qpos, qvel = body.step(qpos, qvel, action)
        rows.append((action, *before, body.observe(qpos, qvel), qpos, qvel))
    names = ("action", "observation", "qpos", "qvel", "next_observation", "next_qpos", "next_qvel")
    (folder / BUFFER_FILE).parent.mkdir()
    with h5py.File(folder / BUFFER_FILE, "w") as buffer:
        for name, column in zip(names, zip(*rows, strict=True), strict=True):
            buffer[name] = np.concatenate(column).astype(np.float32)[np.arange(states) % DISTINCT_STATES]
