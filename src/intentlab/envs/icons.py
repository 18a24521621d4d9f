"""The icons of the CartPole variants. Each is drawn in a square from −1 to 1, with y up."""

from collections.abc import Callable, Iterable

import numpy as np
from PIL import ImageDraw

from intentlab.arrays import Array

Fill = Callable[[Iterable, str], None]
TURN = np.linspace(0, 2 * np.pi, 80)


def _disc(x: float, y: float, radius: float) -> Array:
    return np.column_stack([x + radius * np.cos(TURN), y + radius * np.sin(TURN)])


def _drop(x: float, y: float, width: float, height: float, lean: float = 0.0) -> Array:
    up = np.cos(TURN)
    sway = lean * np.sin(2.2 * (up + 1)) * (up + 1) / 2
    return np.column_stack([x + width * np.sin(TURN) * np.sin(TURN / 2) ** 1.3 + sway, y + height * up])


def _fire(fill: Fill) -> None:
    for tongue in (_drop(-0.38, -0.25, 0.55, 0.65, 0.2), _drop(0.38, -0.2, 0.55, 0.7, -0.2), _drop(0, 0, 0.9, 1, 0.25)):
        fill(tongue, "#e22b12")
    fill(_drop(0, -0.28, 0.66, 0.68, -0.18), "#ff8c12")
    fill(_drop(0, -0.52, 0.4, 0.42, 0.08), "#ffe033")


def _water(fill: Fill) -> None:
    fill(_drop(0, 0, 0.9, 1), "#1e88e5")
    fill(_drop(-0.3, -0.4, 0.14, 0.24), "#bbdefb")


def _rain(fill: Fill) -> None:
    for puff in (_disc(-0.55, 0.35, 0.36), _disc(0, 0.52, 0.48), _disc(0.55, 0.35, 0.36)):
        fill(puff, "#78858f")
    fill([(-0.55, -0.01), (0.55, -0.01), (0.55, 0.4), (-0.55, 0.4)], "#78858f")
    for x, y in ((-0.55, -0.35), (0, -0.35), (0.55, -0.35), (-0.28, -0.8), (0.28, -0.8)):
        fill(_drop(x, y, 0.17, 0.22), "#1e88e5")


def _umbrella(fill: Fill) -> None:
    fill([(-0.05, 1), (0.05, 1), (0.05, -0.75), (-0.05, -0.75)], "#3e2723")
    hook = -TURN / 2
    outer, inner = (np.column_stack([-0.17 + r * np.cos(hook), -0.75 + r * np.sin(hook)]) for r in (0.22, 0.12))
    fill(np.concatenate([outer, inner[::-1]]), "#3e2723")
    across = np.linspace(-1, 1, 80)
    hem = np.column_stack([across, 0.05 + 0.14 * np.abs(np.sin(2 * np.pi * across))])
    for width, colour in ((1.0, "#7b1fa2"), (0.5, "#ba68c8")):
        dome = np.column_stack([width * np.cos(TURN / 2), 0.05 + 0.82 * np.sin(TURN / 2)])
        fill(np.concatenate([dome, hem[np.abs(across) <= width]]), colour)


def draw(canvas: ImageDraw.ImageDraw, name: str, x: float, y: float, radius: float) -> None:
    """Draw the icon that `name` ends with, centred on the pixel (x, y)."""

    def fill(points: Iterable, colour: str) -> None:
        canvas.polygon([(x + radius * across, y - radius * up) for across, up in points], fill=colour)

    {"fire": _fire, "water": _water, "rain": _rain, "umbrella": _umbrella}[name.split()[-1]](fill)
