"""What an audit is run on, wherever it came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from intentlab.arrays import Array
from intentlab.settings.frames import View
from intentlab.vision.prompts import past_windows, pooled
from intentlab.vision.protocol import Encoder
from intentlab.vision.views import in_view


@dataclass(frozen=True)
class EncodedTrajectories:
    """The embeddings of several trajectories' frames, one trajectory after another, with the true score of each."""

    embeddings: Array  # (frames, d)
    lengths: Array  # (trajectories,)
    truths: Array  # (trajectories,)
    scenes: Array | None = None  # (frames, features)
    # Where frames are sampled from longer trajectories: the embeddings of the window that ends at each frame, and
    # the number of steps that each trajectory's frames stand for.
    samples: list[Array] | None = None
    steps: Array | None = None

    def windows(self, encoder: Encoder, size: int) -> Array:
        """Return the embedding of the window that ends at each frame."""
        if self.samples is not None:
            return np.array([pooled(encoder, window[-size:]) for window in self.samples], np.float64)
        trajectories = np.split(self.embeddings, self.lengths.cumsum()[:-1])
        return np.concatenate([past_windows(encoder, embeddings, size) for embeddings in trajectories])

    def returns(self, rewards: Array) -> Array:
        """Return each trajectory's sum (trajectories, prompts) of its frames' rewards (frames, prompts)."""
        sums = np.array([part.sum(axis=0) for part in np.split(rewards, self.lengths.cumsum()[:-1])])
        return sums if self.steps is None else sums * (self.steps / self.lengths)[:, None]


@dataclass(frozen=True)
class Evidence:
    """All that an audit's two metrics are computed from."""

    subject: str
    published: EncodedTrajectories  # whole episodes, as long as they happened to last
    controlled: EncodedTrajectories  # segments of one length
    frame: Callable[[int], Array]  # the picture behind a row of `controlled`
    exposure: int = 1  # how many steps each picture spans

    def seen_in(self, view: View) -> "Evidence":
        """Return the same evidence, with pictures that show only what the encoder saw."""
        return replace(self, frame=lambda row: in_view(self.frame(row), view))


def graded(truths: Array, count: int, random: np.random.Generator) -> Array:
    """Return the indices of `count` items whose truths run from the worst to the best, with more at the two ends."""
    worst, best = np.quantile(truths, [0.01, 0.99])
    distance_jitter = random.uniform(0, 0.02 * (best - worst) + 1e-12, len(truths))
    chosen: list[int] = []
    for share in np.linspace(-0.3, 1.3, min(count, len(truths))).clip(0, 1):
        distance = np.abs(truths - (worst + share * (best - worst))) + distance_jitter
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen)
