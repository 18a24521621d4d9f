"""The InfeRL paper's reward, r = α·cos(vision(window), text), paid step by step to a batch of environments."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.settings.frames import Window
from intentlab.vision.batches import is_blank
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder

# From n inputs (frames, or scenes) to their unit embeddings (n, d).
FeatureExtractor = Callable[[Sequence[Array]], Array]


def exact_features(encoder: Encoder) -> FeatureExtractor:
    """Return a function that encodes frames. It accepts blank ones, as in a fade, once it has seen a real picture."""
    pictures: list[Array] = []

    def extract(frames: Sequence[Array]) -> Array:
        drawn = [frame for frame in frames if not is_blank(frame)]
        pictures[:] = [frame.copy() for frame in drawn[:1]] or pictures
        return encoder.frames(frames if drawn else [*frames, *pictures])[: len(frames)]

    return extract


class RewardStream:
    """Keeps each environment's window, which never reaches into another episode."""

    def __init__(self, extract: FeatureExtractor, scorers: Sequence[Scorer], window: Window, environments: int) -> None:
        self.extract, self._scorers, self.window = extract, scorers, window
        self._recent: list[deque[Array]] = [deque(maxlen=window.pooled) for _ in range(environments)]
        self.scales, self.offsets = np.ones(len(scorers)), np.zeros(len(scorers))

    def check_exposure(self, steps: int) -> None:
        """Refuse an environment whose pictures span `steps` steps, if the window asks for another exposure."""
        if self.window.exposed not in (1, steps):
            raise InputError(f"this reward needs each environment in intentlab.LongExposure(env, {self.window.size})")

    def reset(self) -> None:
        for recent in self._recent:
            recent.clear()

    def _reward(self, window: Sequence[Array], goal: int) -> float:
        return self.scales[goal] * (self._scorers[goal].of_window(np.array(window)) - self.offsets[goal])

    def __call__(self, inputs: Sequence[Array], goals: Sequence[int], ended: Sequence[bool]) -> Array:
        return self.pay(self.extract(inputs), goals, ended)

    def pay(self, embeddings: Array, goals: Sequence[int], ended: Sequence[bool]) -> Array:
        """Return each environment's reward for one step, from the embedding of its picture."""
        if self.window.pooled == 1:
            scores = np.array([scorer(embeddings) for scorer in self._scorers])
            return ((scores.T - self.offsets) * self.scales)[np.arange(len(goals)), goals]
        rewards = np.zeros(len(embeddings))
        for i, (recent, features) in enumerate(zip(self._recent, embeddings, strict=True)):
            recent.append(features)
            if self.window.form == "future" and ended[i]:  # every step still owed is paid on the frames it has
                rewards[i] = sum(self._reward(list(recent)[at:], goals[i]) for at in range(len(recent)))
            elif self.window.form != "future" or len(recent) == self.window.size:
                rewards[i] = self._reward(recent, goals[i])
            if ended[i]:
                recent.clear()
        return rewards
