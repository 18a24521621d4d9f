"""The backward map of a pretrained agent, and the inputs of its networks.

B(s) is fixed, not learnt. Each summary feature has a few evenly spaced knots, and B holds how near the feature is to
each, less the mean over the inference states. So z = E[r·B(s)] says, feature by feature, where the reward is high.
"""

from collections.abc import Sequence
from types import ModuleType

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.summary import RATES, Feature

SLOW = 1 / 8  # of a feature's top speed. Below it differences count, and above it ratios.
REACH = float(np.arcsinh(1 / SLOW))
INPUT_LIMIT = 6.0  # standard deviations


class RadialFeatures:
    def __init__(self, features: Sequence[Feature], knots: int) -> None:
        self.count, self.z_size = len(features), len(features) * knots
        low, high = np.array([(one.low, one.high) for one in features], np.float32).T
        self._middle, self._half = (low + high) / 2, (high - low) / 2
        self.is_rate = np.array([one.kind in RATES for one in features])
        self._knots = np.linspace(-1, 1, knots, dtype=np.float32)

    def positions(self, inputs: Array) -> Array:
        """Each summary feature's place in its range, from −1 to 1: (n, features)."""
        linear = (inputs[:, : self.count] - self._middle) / self._half
        return np.where(self.is_rate, np.arcsinh(linear / SLOW) / REACH, linear)

    def _nearness(self, positions: Array) -> Array:
        """(n, features, knots). A feature's two nearest knots share a weight of one."""
        return (1 - abs(positions.clip(-1, 1)[..., None] - self._knots) * ((len(self._knots) - 1) / 2)).clip(min=0)

    def nearness(self, positions: Array) -> Array:
        """B before its mean is taken off: (n, z)."""
        return self._nearness(positions).reshape(len(positions), -1)

    def network_inputs(self, positions: Array, others: Array, z: Array, xp: ModuleType = np) -> Array:
        """The state and z, with how well each feature suits z and which way it must go to suit it better.

        `others` are the inputs after the summary features, standardised. For tensors, `xp` is torch.
        """
        blocks = z.reshape(len(z), self.count, -1)
        suits = xp.einsum("nfk,nfk->nf", blocks, self._nearness(positions))
        pull = xp.einsum("nfk,nfk->nf", blocks.clip(min=0), self._knots - positions[..., None])
        parts = [3 * positions, others.clip(-INPUT_LIMIT, INPUT_LIMIT), z / 2, suits / 2, pull]
        return xp.concatenate(parts, axis=1)
