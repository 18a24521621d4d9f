"""The humanoid's parts, and what rewards read from them."""

from dataclasses import dataclass

from intentlab.arrays import Array
from intentlab.bodies.biped.measures import BipedMeasures

_LEGS = [f"{side}_{part}" for side in "LR" for part in ("Hip", "Knee", "Ankle", "Toe")]
_ARMS = [f"{side}_{part}" for side in "LR" for part in ("Thorax", "Shoulder", "Elbow", "Wrist", "Hand")]
PARTS = ("Pelvis", *_LEGS, "Torso", "Spine", "Chest", "Neck", "Head", *_ARMS)


def parts(*names: str) -> list[int]:
    return [PARTS.index(name) for name in names]


@dataclass(eq=False)
class HumanoidMeasures(BipedMeasures):
    """By part, in the order of PARTS. In a part's own frame x is to the side, y up and z forward."""

    heights: Array  # (n, 24)
    upward: Array  # (n, 24, 3) the upward component of each of its axes
    yaw: Array  # (n, 24) of its x axis
