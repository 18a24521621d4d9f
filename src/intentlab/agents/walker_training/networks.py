"""The networks as they are trained. `agents.walker` runs the same weights without torch."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from intentlab.bodies.walker.body import OBSERVATION_SIZE, SUMMARY

ACTION_SIZE = 6
# Typical magnitudes. B sees the summary alone, with the features that tell behaviours apart made largest.
OBSERVATION_SCALE = torch.tensor([0.3, 0.6, 0.6, 1.2, 1.2, 5] + [0.4] * 6 + [0.7] * 6 + [10] * 6 + [0.7] * 14)
SUMMARY_SCALE = torch.tensor([0.25, 0.6, 0.6, 1, 2.5, 8, 0.45, 0.45, 0.35, 0.35, 0.6, 0.9])


class Mlp(nn.Module):
    """LayerNorm and tanh after the first layer, ReLU after the others but the last."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(sizes))
        self.norm = nn.LayerNorm(sizes[1])

    def forward(self, x: Tensor) -> Tensor:
        first, *middle, last = self.layers
        # Half precision triples the speed of the wide layers. Values need the last one in full.
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self.training):
            x = torch.tanh(self.norm(first(x)))
            for layer in middle:
                x = torch.relu(layer(x))
        return last(x.float())


def on_sphere(z: Tensor) -> Tensor:
    return z.shape[-1] ** 0.5 * nn.functional.normalize(z, dim=-1)


class Networks(nn.Module):
    observation_scale: Tensor
    summary_scale: Tensor

    def __init__(self, z_size: int, actor_width: int, critic_width: int) -> None:
        super().__init__()
        self.register_buffer("observation_scale", OBSERVATION_SCALE.clone())
        self.register_buffer("summary_scale", SUMMARY_SCALE.clone())
        self.actor = Mlp(OBSERVATION_SIZE + z_size, *[actor_width] * 3, ACTION_SIZE)
        self.backward_map = Mlp(len(SUMMARY), 128, 128, z_size).eval()
        self.heads = nn.ModuleList(
            Mlp(OBSERVATION_SIZE + ACTION_SIZE + z_size, *[critic_width] * 3, z_size + 1) for _ in range(2)
        )

    def act(self, observation: Tensor, z: Tensor) -> Tensor:
        """The action before its tanh: (n, 6)."""
        return self.actor(torch.cat([observation / self.observation_scale, z], dim=1))

    def b(self, observation: Tensor) -> Tensor:
        return on_sphere(self.backward_map(observation[:, : len(SUMMARY)] / self.summary_scale))

    def f(self, observation: Tensor, action: Tensor, z: Tensor) -> tuple[Tensor, Tensor]:
        """Each head's (1 − γ)·F, (2, n, z), and its value of the practice reward behind z, (2, n)."""
        x = torch.cat([observation / self.observation_scale, action, z], dim=1)
        both = torch.stack([head(x) for head in self.heads])
        return both[..., :-1], both[..., -1]
