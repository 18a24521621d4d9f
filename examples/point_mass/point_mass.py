"""A point mass in a square room, and the networks of a forward-backward agent for it. Nothing here uses intentlab."""

import gymnasium as gym
import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor, nn

SPEED, Z_SIZE = 0.05, 32
START, GOAL, GOAL_RADIUS, POND_RADIUS = np.array([-0.8, 0.0]), np.array([0.7, 0.0]), 0.2, 0.3


def move(positions: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return (positions + SPEED * actions.clip(-1, 1)).clip(-1, 1).astype(np.float32)


class PointMass(gym.Env):
    """The action is a velocity. An episode starts on the left and lasts 100 steps. The scenery is only painted on."""

    observation_space = gym.spaces.Box(-1, 1, (2,))
    action_space = gym.spaces.Box(-1, 1, (2,))
    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}  # noqa: RUF012

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self.position, self.steps = (START + self.np_random.uniform(-0.1, 0.1, 2)).astype(np.float32), 0
        return self.position, {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        self.position, self.steps = move(self.position, action), self.steps + 1
        return self.position, 0.0, False, self.steps >= 100, {}

    def render(self) -> np.ndarray:
        image = Image.new("RGB", (256, 256), "ivory")
        discs = (np.zeros(2), POND_RADIUS, "skyblue"), (GOAL, GOAL_RADIUS, "palegreen"), (self.position, 0.1, "red")
        for (x, y), radius, colour in discs:
            ImageDraw.Draw(image).circle((128 + 116 * x, 128 - 116 * y), 116 * radius, colour)
        return np.asarray(image)


def mlp(inputs: int, width: int, outputs: int) -> nn.Module:
    first = nn.Linear(inputs, width), nn.LayerNorm(width), nn.Tanh()
    return nn.Sequential(*first, nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs))


def on_sphere(z: Tensor) -> Tensor:
    return Z_SIZE**0.5 * nn.functional.normalize(z, dim=-1)


class ForwardBackward(nn.Module):
    """The policy, F and B. Each sees the position at several frequencies."""

    def __init__(self) -> None:
        super().__init__()
        self.actor = mlp(14 + Z_SIZE, 128, 2)
        self.forward_map = mlp(14 + Z_SIZE + 2, 192, Z_SIZE)
        self.backward_map = mlp(14, 64, Z_SIZE)

    def _features(self, observations: Tensor) -> Tensor:
        angles = torch.cat([1.5 * observations, 3 * observations, 6 * observations], dim=1)
        return torch.cat([observations, angles.sin(), angles.cos()], dim=1)

    def act(self, observations: Tensor, z: Tensor) -> Tensor:
        return self.actor(torch.cat([self._features(observations), z / 2], dim=1)).tanh()

    def successors(self, observations: Tensor, actions: Tensor, z: Tensor) -> Tensor:
        return self.forward_map(torch.cat([self._features(observations), z / 2, actions], dim=1))

    def backward(self, observations: Tensor) -> Tensor:
        return on_sphere(self.backward_map(self._features(observations)))
