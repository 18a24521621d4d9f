"""Train plain FB (Touati and Ollivier, 2021) on random transitions, with no reward: python train.py [UPDATES] [OUT]"""

import copy
import sys
from pathlib import Path

import numpy as np
import torch
from point_mass import Z_SIZE, ForwardBackward, move, on_sphere
from safetensors.torch import save_file
from tqdm import trange

DISCOUNT, BATCH, TRANSITIONS, INFERENCE_STATES = 0.95, 256, 200_000, 10_000
LEARNING_RATE, TARGET_RATE, ACTION_NOISE = 1e-3, 0.02, 0.2


def train(updates: int, out: Path) -> None:
    torch.manual_seed(0)
    positions, moves = np.random.default_rng(0).uniform(-1, 1, (2, TRANSITIONS, 2)).astype(np.float32)
    data = [torch.tensor(array) for array in (positions, moves, move(positions, moves))]
    model = ForwardBackward()
    target = copy.deepcopy(model).requires_grad_(False)
    groups = [{"params": model.forward_map.parameters()}, {"params": model.backward_map.parameters(), "lr": 1e-4}]
    critic = torch.optim.Adam(groups, LEARNING_RATE, fused=True)
    actor = torch.optim.Adam(model.actor.parameters(), LEARNING_RATE / 2, fused=True)
    off_diagonal = (1 - torch.eye(BATCH)) / (BATCH * (BATCH - 1))
    for _ in trange(updates, disable=None):
        rows = torch.randint(TRANSITIONS, (BATCH,))
        seen, actions, after = (part[rows] for part in data)
        with torch.no_grad():  # half of the task vectors are random, and half are of a state to reach
            goals, random = model.backward(after[torch.randperm(BATCH)]), on_sphere(torch.randn(BATCH, Z_SIZE))
            z = torch.where(torch.rand(BATCH, 1) < 0.5, goals, random)
            onward = (model.act(after, z) + ACTION_NOISE * torch.randn(BATCH, 2)).clamp(-1, 1)
            later = target.successors(after, onward, z) @ target.backward(after).T

        b = model.backward(after)
        error = model.successors(seen, actions, z) @ b.T - DISCOUNT * later
        successor_loss = (off_diagonal * error**2).sum() / 2 - error.diagonal().mean()
        orthonormality_loss = (off_diagonal * (b @ b.T) ** 2).sum() / 2
        critic.zero_grad()
        (successor_loss + orthonormality_loss).backward()
        critic.step()

        chosen = model.act(seen, z)
        values = (model.successors(seen, chosen, z) * z).sum(dim=1)
        actor.zero_grad()
        (-values.mean()).backward(inputs=list(model.actor.parameters()))
        actor.step()
        for slow, fast in zip(target.parameters(), model.parameters(), strict=True):
            slow.lerp_(fast.detach(), TARGET_RATE)
    save_file(model.state_dict() | {"observations": data[2][:INFERENCE_STATES].clone()}, out)


if __name__ == "__main__":
    arguments = dict(enumerate(sys.argv))
    train(int(arguments.get(1, 15_000)), Path(arguments.get(2, Path(__file__).with_name("agent.safetensors"))))
