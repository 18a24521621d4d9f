"""What rewards read from the walker."""

from dataclasses import dataclass

from intentlab.arrays import Array
from intentlab.bodies.biped.measures import BipedMeasures


@dataclass(eq=False)
class WalkerMeasures(BipedMeasures):
    facing: Array  # (n, 5) the upward part of the front of the torso, both thighs and both shins
