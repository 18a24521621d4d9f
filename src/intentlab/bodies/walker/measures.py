"""What rewards read from the walker."""

from dataclasses import dataclass

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.biped.measures import BipedMeasures


@dataclass(eq=False)
class WalkerMeasures(BipedMeasures):
    facing: Array  # (n, 5) the upward part of the front of the torso, both thighs and both shins

    @property
    def plain(self) -> dict[str, Array]:
        lean = np.degrees(np.arcsin(-self.facing[:, 0].clip(-1, 1)))
        return {"forward lean (°)": lean, "forward velocity (m/s)": self.velocity[:, 0]} | super().plain
