"""Soft bounds, from which terms are built."""

import numpy as np

from intentlab.arrays import Array


def _outside(x: Array, low: float | Array, high: float | Array) -> Array:
    return np.maximum(np.maximum(low - x, x - high), 0.0)


def ramp(x: Array, low: float | Array, high: float | Array, margin: float, at_margin: float = 0.0) -> Array:
    """1 within [low, high], falling in a straight line to `at_margin` at `margin` outside, and on to 0."""
    if margin <= 0:
        return (_outside(x, low, high) == 0).astype(float)
    return np.maximum(1 - (1 - at_margin) * _outside(x, low, high) / margin, 0.0)


def bell(x: Array, low: float, high: float, margin: float, at_margin: float = 0.1) -> Array:
    """1 within [low, high], falling as a Gaussian that is `at_margin` at `margin` outside."""
    return np.exp(np.log(at_margin) * (_outside(x, low, high) / margin) ** 2)
