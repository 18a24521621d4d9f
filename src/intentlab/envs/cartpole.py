"""Gymnasium's CartPole in a square frame that holds the whole track."""

import math
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control.cartpole import CartPoleEnv
from gymnasium.error import ResetNeeded
from PIL import Image, ImageDraw

from intentlab.arrays import Array
from intentlab.envs import icons
from intentlab.envs.names import ICONS
from intentlab.errors import InputError
from intentlab.vision.video import soften

SIZE, OVERSAMPLING = 224, 6
PIXELS_PER_METRE, TRACK_ROW, POLE_LENGTH, POLE_WIDTH = 35.0, 150.0, 70.0, 8.0
WALL = 2.6
BLUR_REACH = 4  # pixels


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


def _finish(image: Image.Image) -> Array:
    return soften(np.asarray(image.reduce(OVERSAMPLING)))


@cache
def _finished_backdrop(variant: str) -> Array:
    return _finish(_backdrop(variant))


def _box(corners: Array, margin: int) -> Array:
    """Return the left, top, right and bottom of the frame's pixels within `margin` of a box around the corners."""
    points = np.floor([corners.real, corners.imag]).astype(int)
    return np.concatenate([points.min(axis=1) - margin, points.max(axis=1) + 1 + margin]).clip(0, SIZE)


def _within(frame: Array, box: Array) -> Array:
    return frame[box[1] : box[3], box[0] : box[2]]


class CartPole(CartPoleEnv):
    """With `terminates` off, the pole swings freely after a fall and walls keep the cart in view."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012
    steps_beyond_terminated: Any

    def __init__(self, variant: str = "CartPole", terminates: bool = True, render_mode: str | None = None) -> None:
        super().__init__(render_mode=render_mode)
        self._variant, self._terminates = variant, terminates
        if not terminates:
            bound = np.array([2 * WALL, np.inf, 2 * np.pi, np.inf], np.float32)
            self.observation_space = spaces.Box(-bound, bound)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Take Gymnasium's Euler step in Python's floats, which is several times as quick as in NumPy's."""
        if action not in (0, 1):
            raise InputError(f"CartPole's actions are 0 and 1, not {action!r}")
        x, speed, angle, rate = self._numbers()
        cos, sin, force = math.cos(angle), math.sin(angle), self.force_mag if action else -self.force_mag
        push = (force + self.polemass_length * (rate * rate) * sin) / self.total_mass
        inertia = self.length * (4 / 3 - self.masspole * (cos * cos) / self.total_mass)
        turning = (self.gravity * sin - cos * push) / inertia
        speeding = push - self.polemass_length * turning * cos / self.total_mass
        x, speed = x + self.tau * speed, speed + self.tau * speeding
        angle, rate = angle + self.tau * rate, rate + self.tau * turning
        if not self._terminates:
            if abs(x) > WALL:
                x, speed = math.copysign(WALL, x), 0.0
            if abs(angle) > math.pi:
                angle -= math.copysign(2 * math.pi, angle)
        self.state = np.array([x, speed, angle, rate])
        healthy = self.is_healthy
        ended = self._terminates and not healthy
        paid = healthy or (ended and self.steps_beyond_terminated is None)  # Gymnasium pays the step that fails
        if ended:
            self.steps_beyond_terminated = 0
        return self.state.astype(np.float32), float(paid), ended, False, {}

    def _numbers(self) -> list[float]:
        if self.state is None:
            raise ResetNeeded("reset the environment first")
        return np.asarray(self.state).tolist()

    @property
    def is_healthy(self) -> bool:
        """Whether the pole is up and the cart is on the track."""
        x, _, angle, _ = self._numbers()
        return abs(x) <= self.x_threshold and abs(angle) <= self.theta_threshold_radians

    def scene(self) -> Array:
        """Return the cart's place and the pole's direction. CLIP is twice as sensitive to a pixel of the first."""
        x, _, angle, _ = self._numbers()
        return np.array([2 * x * PIXELS_PER_METRE / POLE_LENGTH, math.sin(angle), math.cos(angle)])

    def render(self) -> Array:
        """Draw only the box around the cart and the pole, and set it into the finished backdrop."""
        x, _, angle, _ = self._numbers()
        pole = np.array([-1, 1, 1, -1]) * POLE_WIDTH / 2 + 1j * np.array([4, 4, -POLE_LENGTH, -POLE_LENGTH])
        outlines = {  # by colour, with each corner as column + i·row
            "black": np.array([-18 - 10j, 18 - 10j, 18 + 10j, -18 + 10j]),
            "#ca9865": pole * np.exp(1j * angle) - 5j,
            "#8184cb": 4 * np.exp(1j * np.linspace(0, 2 * np.pi, 24)) - 5j,
        }
        shapes = {colour: _column(x) + 1j * TRACK_ROW + corners for colour, corners in outlines.items()}
        drawn, changed = (_box(np.concatenate(list(shapes.values())), times * BLUR_REACH) for times in (2, 1))
        frame = _finished_backdrop(self._variant).copy()
        if (changed[:2] < changed[2:]).all():
            image = _backdrop(self._variant).crop(tuple(drawn * OVERSAMPLING))
            for colour, corners in shapes.items():
                points = corners * OVERSAMPLING - complex(*drawn[:2]) * OVERSAMPLING
                ImageDraw.Draw(image).polygon(list(zip(points.real, points.imag, strict=True)), fill=colour)
            _within(frame, changed)[:] = _within(_finish(image), changed - np.tile(drawn[:2], 2))
        return frame
