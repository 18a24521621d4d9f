"""The InfeRL paper's reward, r = α·cos(vision(window), text), paid step by step to a batch of environments."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.settings.rewards import Window
from intentlab.vision.encoder import Clip
from intentlab.vision.prompts import Scorer

# From n inputs (frames, or scenes) to features (n, ·): the cosine with each direction of each scorer, and then
# coordinates that lie as far apart as the embeddings do.
FeatureExtractor = Callable[[Sequence[Array]], Array]


def all_directions(scorers: Sequence[Scorer]) -> Array:
    return np.concatenate([scorer.directions for scorer in scorers])


def exact_features(clip: Clip, scorers: Sequence[Scorer]) -> FeatureExtractor:
    directions = all_directions(scorers)

    def extract(frames: Sequence[Array]) -> Array:
        embeddings = clip.frames(frames)
        return np.column_stack([embeddings @ directions.T, embeddings])

    return extract


class RewardStream:
    """Keeps each environment's window, which never reaches into another episode."""

    def __init__(self, extract: FeatureExtractor, scorers: Sequence[Scorer], window: Window, environments: int) -> None:
        self._extract, self._scorers, self._window = extract, scorers, window
        self._starts = np.cumsum([0, *(len(scorer.directions) for scorer in scorers)])
        self._recent: list[deque[Array]] = [deque(maxlen=window.size) for _ in range(environments)]
        self.scale, self.offset = 1.0, 0.0

    def reset(self) -> None:
        for recent in self._recent:
            recent.clear()

    def _reward(self, features: Sequence[Array], goal: int) -> float:
        cosines = slice(self._starts[goal], self._starts[goal + 1])
        if len(features) == 1:
            pooled = features[0][cosines]
        else:
            stacked = np.array(features)
            # The mean of unit vectors has the squared length 1 − their variance.
            length = np.sqrt(1 - stacked[:, self._starts[-1] :].var(axis=0).sum())
            pooled = stacked[:, cosines].mean(axis=0) / length
        return self.scale * (float(self._scorers[goal].from_cosines(pooled)) - self.offset)

    def __call__(self, inputs: Sequence[Array], goals: Sequence[int], ended: Sequence[bool]) -> Array:
        rewards = np.zeros(len(inputs))
        for i, (recent, features) in enumerate(zip(self._recent, self._extract(inputs), strict=True)):
            recent.append(features)
            if self._window.form == "future" and ended[i]:  # every step still owed is paid on the frames it has
                rewards[i] = sum(self._reward(list(recent)[at:], goals[i]) for at in range(len(recent)))
            elif self._window.form == "past" or len(recent) == self._window.size:
                rewards[i] = self._reward(recent, goals[i])
            if ended[i]:
                recent.clear()
        return rewards
