"""What an audit is run on, wherever it came from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from intentlab.arrays import Array
from intentlab.vision.prompts import past_windows
from intentlab.vision.protocol import Encoder


@dataclass(frozen=True)
class Footage:
    """Trajectories, end to end, with the true score of each."""

    embeddings: Array  # (frames, d)
    lengths: Array  # (trajectories,)
    truths: Array  # (trajectories,)
    scenes: Array | None = None  # (frames, features)

    def windows(self, encoder: Encoder, size: int) -> Array:
        """The embedding of the window that ends at each frame."""
        trajectories = np.split(self.embeddings, self.lengths.cumsum()[:-1])
        return np.concatenate([past_windows(encoder, embeddings, size) for embeddings in trajectories])

    def returns(self, rewards: Array) -> Array:
        """(frames, ...) to (trajectories, ...)."""
        return np.array([part.sum(axis=0) for part in np.split(rewards, self.lengths.cumsum()[:-1])])


@dataclass(frozen=True)
class Evidence:
    subject: str
    published: Footage  # whole episodes, as long as they happened to last
    controlled: Footage  # segments of one length
    frame: Callable[[int], Array]  # the picture behind a row of `controlled`


def graded(truths: Array, count: int, random: np.random.Generator) -> Array:
    """Indices of `count` distinct items whose truths run from the worst to the best, with more at the two ends."""
    worst, best = np.quantile(truths, [0.01, 0.99])
    distance_jitter = random.uniform(0, 0.02 * (best - worst) + 1e-12, len(truths))
    chosen: list[int] = []
    for share in np.linspace(-0.3, 1.3, min(count, len(truths))).clip(0, 1):
        distance = np.abs(truths - (worst + share * (best - worst))) + distance_jitter
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen)
