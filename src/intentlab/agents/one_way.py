"""Choosing one way of earning a reward, for an agent whose task vector holds only a histogram of each feature.

Such a vector cannot say "this or that". Asked to run in either direction, the agent would stand between the two.
"""

import numpy as np

from intentlab.arrays import Array

DRAWS = 2000  # states that stand for the weights
MOST_CUTS = 3
SEPARATE = 0.87  # of a feature's variance that lies between two groups. A bell has 0.64, and an even spread 0.75.
LEAST_SPREAD = 0.1  # the deviation between the groups, with features from −1 to 1


def _clearest_cut(points: Array) -> tuple[int, float, bool] | None:
    """Find the feature whose values fall most clearly into two groups, by Otsu's (1979) criterion, if one does.

    Returns its column, the value between the groups, and whether the lower group is the larger.
    """
    ordered, below = np.sort(points, axis=0), np.arange(1, len(points))[:, None]
    between = (ordered - ordered.mean(axis=0)).cumsum(axis=0)[:-1] ** 2 / (below * (len(points) - below))
    most = between.max(axis=0)
    shares = np.where(most > LEAST_SPREAD**2, most / points.var(axis=0).clip(1e-12), 0)
    if shares[column := int(shares.argmax())] < SEPARATE:
        return None
    row = int(between[:, column].argmax())
    return column, float(ordered[row : row + 2, column].mean()), 2 * (row + 1) >= len(points)


def one_way(weights: Array, positions: Array) -> Array:
    """Where the weighted states (n, features) form separate groups, keep the weights (n,) of the heaviest alone."""
    for _ in range(MOST_CUTS):
        total = weights.clip(0).cumsum()
        drawn = np.searchsorted(total, total[-1] * (np.arange(DRAWS) + 0.5) / DRAWS)
        if not (cut := _clearest_cut(positions[drawn])):
            break
        column, value, keep_lower = cut
        weights = weights * ((positions[:, column] < value) == keep_lower)
    return weights
