"""The behaviours that the InfeRL paper shows, each with a true reward and a measured test of whether it was reached."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from intentlab.arrays import Array
from intentlab.envs.episodes import EpisodeSummary
from intentlab.envs.names import BEHAVIOUR_ENVS, ICONS

UNDER_ICON, IN_PLACE = 0.5, 2.0  # metres
UPRIGHT = 0.21  # radians, beyond which Gymnasium's pole has fallen
WALKING, SPINNING = 0.5, 1.0  # metres and radians a second


@dataclass(frozen=True)
class BehaviourTest:
    truth: Callable[[Array, Array], Array]
    test: str  # in words
    measure: Callable[[EpisodeSummary], float]  # what the test holds against its bar
    unit: str
    passes: Callable[[EpisodeSummary], bool]

    def reached(self, episode: EpisodeSummary) -> bool:
        return episode.stayed_up and self.passes(episode)


def _under(name: str, icon: str) -> BehaviourTest:
    place = ICONS[BEHAVIOUR_ENVS[name]][icon]

    def truth(observations: Array, _: Array) -> Array:
        return (np.abs(observations[:, 2]) < UPRIGHT) * (1 - np.abs(observations[:, 0] - place) / 5)

    def distance(episode: EpisodeSummary) -> float:
        return abs(episode.final_position - place)

    test = f"the cart ends within {UNDER_ICON} m of the {icon}, with the pole up"
    return BehaviourTest(truth, test, distance, f"m from the {icon}", lambda episode: distance(episode) <= UNDER_ICON)


def _walking(observations: Array, _: Array) -> Array:
    height, lean, speed = observations[:, [0, 1, 8]].T
    return ((height > 0.8) & (np.abs(lean) < 1)) * (1 + np.minimum(np.abs(speed), 2))


def _spinning(observations: Array, _: Array) -> Array:
    height, tilt, yaw_rate = observations[:, 0], np.linalg.norm(observations[:, 2:4], axis=1), observations[:, 18]
    return ((height < 1) & (tilt < 0.4)) * (3 + yaw_rate.clip(-3, 3))


BEHAVIOURS = {
    "fire": _under("fire", "fire"),
    "water": _under("water", "water"),
    "umbrella": _under("umbrella", "right umbrella"),
    "walk": BehaviourTest(
        _walking,
        f"it stays up and moves at {WALKING} m/s or more, either way",
        lambda episode: abs(episode.velocity),
        "m/s",
        lambda episode: abs(episode.velocity) >= WALKING,
    ),
    "spin": BehaviourTest(
        _spinning,
        f"it stays up and turns at {SPINNING:g} rad/s or more, and ends within {IN_PLACE:g} m of its start",
        lambda episode: abs(episode.yaw_rate),
        "rad/s",
        lambda episode: abs(episode.yaw_rate) >= SPINNING and episode.drift <= IN_PLACE,
    ),
}
