"""Gymnasium's CartPole in a square frame that holds the whole track."""

from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control.cartpole import CartPoleEnv
from PIL import Image, ImageDraw

from intentlab.arrays import Array
from intentlab.envs import icons
from intentlab.envs.names import ICONS
from intentlab.vision.video import soften

SIZE, OVERSAMPLING = 224, 6
PIXELS_PER_METRE, TRACK_ROW, POLE_LENGTH, POLE_WIDTH = 35.0, 150.0, 70.0, 8.0
WALL = 2.6


def _column(x: float) -> float:
    return SIZE / 2 + PIXELS_PER_METRE * x


@cache
def _backdrop(variant: str) -> Image.Image:
    image = Image.new("RGB", (SIZE * OVERSAMPLING,) * 2, "white")
    canvas = ImageDraw.Draw(image)
    canvas.line([(0, TRACK_ROW * OVERSAMPLING), (image.width, TRACK_ROW * OVERSAMPLING)], "black", OVERSAMPLING)
    radius = 28 if len(ICONS[variant]) < 3 else 22
    for name, x in ICONS[variant].items():
        icons.draw(canvas, name, _column(x) * OVERSAMPLING, 38 * OVERSAMPLING, radius * OVERSAMPLING)
    return image


class CartPole(CartPoleEnv):
    """With `terminates` off, the pole swings freely after a fall and walls keep the cart in view."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __init__(self, variant: str = "CartPole", terminates: bool = True, render_mode: str | None = None) -> None:
        super().__init__(render_mode=render_mode)
        self._variant, self._terminates = variant, terminates
        if not terminates:
            bound = np.array([2 * WALL, np.inf, 2 * np.pi, np.inf], np.float32)
            self.observation_space = spaces.Box(-bound, bound)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._terminates:
            return super().step(action)
        self.steps_beyond_terminated = None
        super().step(action)
        x, speed, angle, rate = np.asarray(self.state)
        if abs(x) > WALL:
            x, speed = np.copysign(WALL, x), 0.0
        if abs(angle) > np.pi:
            angle -= np.copysign(2 * np.pi, angle)
        self.state = np.array([x, speed, angle, rate])
        return self.state.astype(np.float32), float(self.is_healthy), False, False, {}

    @property
    def is_healthy(self) -> bool:
        """Whether the pole is up and the cart is on the track."""
        x, _, angle, _ = np.asarray(self.state)
        return bool(abs(x) <= self.x_threshold and abs(angle) <= self.theta_threshold_radians)

    def scene(self) -> Array:
        """The cart's place and the pole's direction. CLIP is twice as sensitive to a pixel of the first."""
        x, _, angle, _ = np.asarray(self.state)
        return np.array([2 * x * PIXELS_PER_METRE / POLE_LENGTH, np.sin(angle), np.cos(angle)])

    def render(self) -> Array:
        x, _, angle, _ = np.asarray(self.state)
        image = _backdrop(self._variant).copy()
        canvas = ImageDraw.Draw(image)

        def fill(corners: Array, colour: str) -> None:
            points = (_column(x) + 1j * TRACK_ROW + corners) * OVERSAMPLING
            canvas.polygon(list(zip(points.real, points.imag, strict=True)), fill=colour)

        fill(np.array([-18 - 10j, 18 - 10j, 18 + 10j, -18 + 10j]), "black")
        pole = np.array([-1, 1, 1, -1]) * POLE_WIDTH / 2 + 1j * np.array([4, 4, -POLE_LENGTH, -POLE_LENGTH])
        fill(pole * np.exp(1j * angle) - 5j, "#ca9865")
        fill(4 * np.exp(1j * np.linspace(0, 2 * np.pi, 24)) - 5j, "#8184cb")
        return soften(np.asarray(image.reduce(OVERSAMPLING)))
