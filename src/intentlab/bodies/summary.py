"""The summary features of a body: the few measures by which pretraining tells one behaviour from another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from intentlab.arrays import Array
from intentlab.errors import InputError, unknown

Kind = Literal["height", "tilt", "limb", "travel", "burst"]
TRUNK_KINDS, RATES = ("height", "tilt"), ("travel", "burst")


@dataclass(frozen=True)
class Feature:
    """One summary feature, which mostly lies between `low` and `high`.

    Its kind says how it is practised. `height` and `tilt` are the trunk's, and `limb` is the place of a part.
    `travel` is a speed that can be kept up, and `burst` one that takes a leap or a tumble. A speed's range is
    symmetric about zero. `width` is the smallest difference that matters, by default a tenth of the range, or less for
    a speed. `weight` is a speed's share of the practice in moving, relative to the other speeds'.
    """

    name: str
    low: float
    high: float
    kind: Kind = "limb"
    width: float | None = None
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise unknown("kind of feature", str(self.kind), get_args(Kind))
        if not -float("inf") < self.low < self.high < float("inf"):
            raise InputError(f"the feature {self.name} needs a finite low below its high, not {self.low}, {self.high}")
        if self.kind in RATES and self.low != -self.high:
            raise InputError(f"the feature {self.name} is a speed, so its low must be minus its high")
        if not (self.weight > 0 and (self.width is None or self.width > 0)):
            raise InputError(f"the feature {self.name} needs a width and a weight above zero")


@dataclass(frozen=True)
class Summary:
    """`inputs` turns observations into all that a pretrained policy sees, which opens with the `features`."""

    features: tuple[Feature, ...]
    inputs: Callable[[Array], Array]
