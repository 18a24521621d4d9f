"""How far a windowed reward is from a function of the current state."""

import numpy as np

from intentlab.arrays import Array
from intentlab.auditing.evidence import EncodedTrajectories
from intentlab.vision.surrogate import KernelRidge, best_kernel

MAX_FITTED = 300


def markov_gap(trajectories: EncodedTrajectories, single: Array, windowed: Array) -> float | None:
    """Return the share of the windowed reward's variance that the current frame leaves unexplained: 0 is Markov.

    The predictor sees the frame's own reward `single` and its scene. It is fitted on every other trajectory
    and tested on the rest.
    """
    fitted = np.repeat(np.arange(len(trajectories.lengths)) % 2 == 0, trajectories.lengths)
    if np.ptp(single[fitted]) == 0 or np.ptp(windowed[~fitted]) == 0:
        return None
    residual = windowed - np.polynomial.Polynomial.fit(single[fitted], windowed[fitted], 1)(single)
    if trajectories.scenes is not None:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(fitted))[:MAX_FITTED]
        examples = trajectories.scenes[rows], residual[rows, None]
        residual = residual - KernelRidge(*examples, best_kernel(*examples))(trajectories.scenes)[:, 0]
    return float(min(1.0, (residual[~fitted] ** 2).mean() / windowed[~fitted].var()))
