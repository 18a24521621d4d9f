"""A small model from what a scene holds to what CLIP makes of it."""

from dataclasses import dataclass

import numpy as np
import scipy

from intentlab.arrays import Array

LENGTH_FACTORS = (0.02, 0.07, 0.3, 1.5)  # of the typical distance between two scenes
RIDGES = (1e-4, 1e-3, 1e-2, 1e-1, 1.0)
SMOOTH_RIDGE, CHUNK = 0.05, 256


@dataclass(frozen=True)
class Kernel:
    """Matérn 3/2, with the ridge that goes with it."""

    length: float
    ridge: float

    def __call__(self, a: Array, b: Array) -> Array:
        return _matern(_distances(a / self.length, b / self.length))


def _matern(distances: Array) -> Array:
    return (1 + distances) * np.exp(-distances)


def _squared_lengths(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


def _distances(a: Array, b: Array, b_squared: Array | None = None) -> Array:
    squares = (-2 * a) @ b.T
    squares += _squared_lengths(a)[:, None]
    squares += _squared_lengths(b) if b_squared is None else b_squared
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def _typical_distance(inputs: Array) -> float:
    return float(_distances(inputs, inputs).mean()) or 1.0


def best_kernel(inputs: Array, targets: Array) -> Kernel:
    """Return the kernel with the least leave-one-out error, for `inputs` (n, features) and `targets` (n, outputs)."""
    typical, errors = _typical_distance(inputs), {}
    for length in (typical * factor for factor in LENGTH_FACTORS):
        values, vectors = np.linalg.eigh(Kernel(length, 0)(inputs, inputs))
        rotated, squares = vectors.T @ (targets - targets.mean(axis=0)), vectors**2
        for ridge in RIDGES:
            left_out = vectors @ (rotated / (values + ridge)[:, None]) / (squares @ (1 / (values + ridge)))[:, None]
            errors[Kernel(length, ridge)] = float((left_out**2).mean())
    return min(errors, key=lambda kernel: errors[kernel])


def smooth_kernel(inputs: Array, best: Kernel) -> Kernel:
    """Return a kernel that follows the trend of the targets, and not their ripples."""
    length = _typical_distance(inputs) * LENGTH_FACTORS[-1]
    return best if best.length >= length else Kernel(length, SMOOTH_RIDGE)


class KernelRidge:
    """Regression from `inputs` (n, features), in comparable units, to `targets` (n, outputs)."""

    def __init__(self, inputs: Array, targets: Array, kernel: Kernel, precision: type = np.float64) -> None:
        self._kernel, self._mean = kernel, targets.mean(axis=0)
        self._inputs: Array = inputs.astype(precision) / kernel.length
        self._squared = _squared_lengths(self._inputs)
        gram = kernel(inputs, inputs) + kernel.ridge * np.eye(len(inputs))
        self._weights: Array = np.linalg.solve(gram, targets - self._mean).astype(precision)

    def __call__(self, inputs: Array) -> Array:
        chunks = (inputs[at : at + CHUNK].astype(self._inputs.dtype) for at in range(0, len(inputs), CHUNK))
        distances = (_distances(chunk / self._kernel.length, self._inputs, self._squared) for chunk in chunks)
        return np.concatenate([_matern(one) @ self._weights for one in distances]) + self._mean


def spread_out(points: Array, count: int) -> Array:
    """Return indices of `count` points, each the farthest from those before it."""
    chosen, gaps = [0], np.full(len(points), np.inf)
    while len(chosen) < min(count, len(points)):
        gaps = np.minimum(gaps, scipy.spatial.distance.cdist(points[chosen[-1:]], points, "sqeuclidean")[0])
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)
