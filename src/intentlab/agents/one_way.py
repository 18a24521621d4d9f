"""Choosing one way of earning a reward, for an agent whose task vector holds only a histogram of each feature.

Such a vector cannot say "this or that". Asked to run in either direction, the agent would stand between the two.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from intentlab.arrays import Array

DRAWS = 2000  # states that stand for the weights
MOST_CUTS = 3
SEPARATE = 0.87  # of a feature's variance that lies between two groups. A bell has 0.64, and an even spread 0.75.
LEAST_SPREAD = 0.1  # the deviation between the groups, with features from −1 to 1
STILL = 0.06  # on that scale, a speed under this counts as none
RESTLESS = 0.3  # a reward shuns rest if states at rest have less than this share of the mean weight
AIMLESS = 0.5  # a speed has no direction if its mean is under this share of its root mean square

Cut = tuple[int, float, bool]  # a feature's column, the value between two groups, and whether the lower is the heavier


def _clearest_cut(points: Array) -> Cut | None:
    """Find the feature whose values fall most clearly into two groups, by Otsu's (1979) criterion, if one does."""
    ordered, below = np.sort(points, axis=0), np.arange(1, len(points))[:, None]
    between = (ordered - ordered.mean(axis=0)).cumsum(axis=0)[:-1] ** 2 / (below * (len(points) - below))
    most = between.max(axis=0)
    shares = np.where(most > LEAST_SPREAD**2, most / points.var(axis=0).clip(1e-12), 0)
    if shares[column := int(shares.argmax())] < SEPARATE:
        return None
    row = int(between[:, column].argmax())
    return column, float(ordered[row : row + 2, column].mean()), 2 * (row + 1) >= len(points)


@dataclass(frozen=True)
class OneWay:
    """Called with the weights (n,) of some states, it keeps those of the heaviest group and sets the others to zero."""

    positions: Array  # (n, features) from −1 to 1
    is_speed: Array  # (features,)

    @cached_property
    def _still(self) -> Array:
        return np.abs(self.positions[:, self.is_speed]) < STILL

    def _direction_cut(self, drawn: Array) -> Cut | None:
        """For a reward that asks for motion in no one direction, cut at zero the speed that it least allows to be zero.

        Such states may form a ring, or two groups with only a narrow gap between them.
        """
        resting, speeds = np.asarray(self._still.all(axis=1)), self.positions[drawn][:, self.is_speed]
        if not resting.any() or resting[drawn].mean() >= RESTLESS * resting.mean():
            return None
        if (speeds.mean(axis=0) ** 2 > AIMLESS**2 * (speeds**2).mean(axis=0)).any():
            return None
        at = (self._still[drawn].mean(axis=0) / self._still[~resting].mean(axis=0).clip(1e-9)).argmin()
        return int(np.flatnonzero(self.is_speed)[at]), 0.0, bool((speeds[:, at] < 0).mean() >= 0.5)

    def __call__(self, weights: Array) -> Array:
        for _ in range(MOST_CUTS):
            total = weights.clip(0).cumsum()
            drawn = np.searchsorted(total, total[-1] * (np.arange(DRAWS) + 0.5) / DRAWS)
            if not (cut := _clearest_cut(self.positions[drawn]) or self._direction_cut(drawn)):
                break
            column, value, keep_lower = cut
            weights = weights * ((self.positions[:, column] < value) == keep_lower)
        return weights
