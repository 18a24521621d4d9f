"""From a sentence to a reward on embeddings."""

from collections.abc import Callable, Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.settings.rewards import Prompt
from intentlab.vision.protocol import Encoder, unit

TEMPLATES = ("{}", "a picture of {}", "a 3D render of {}", "a simple drawing of {}")
CONSTANT_REWARD = 0.27  # a typical cosine, so that the control has a prompt's offset and none of its content


def as_prompts(prompts: str | Prompt | Sequence[str | Prompt]) -> list[Prompt]:
    listed = [prompts] if isinstance(prompts, str | Prompt) else prompts
    return [Prompt(prompt) if isinstance(prompt, str) else prompt for prompt in listed]


def phrased(sentences: Sequence[str], templates: Sequence[str]) -> list[str]:
    """Each sentence in each template."""
    return [template.format(sentence) for sentence in sentences for template in templates]


def directions(embed: Callable[[list[str]], Array], sentences: Sequence[str], templates: Sequence[str]) -> Array:
    """Unit embeddings (n, d) of the sentences, each averaged over the templates."""
    embedded = embed(phrased(sentences, templates)).astype(np.float64)
    return unit(embedded.reshape(len(sentences), len(templates), -1).mean(axis=1))


def goal_baseline(to_goal: Array, to_baseline: Array, between: float, strength: float) -> Array:
    """Rocamonde et al. (2024): 1 − ½‖α·proj(s) + (1 − α)·s − g‖², from the cosines among unit s, g and b."""
    along = (to_goal - to_baseline - (1 - between)) ** 2 / (2 - 2 * between)
    return 1 - 0.5 * (along + (1 - strength) ** 2 * (2 - 2 * to_goal - along))


def _pooled(encoder: Encoder, window: Array) -> Array:
    return window[0] if len(window) == 1 else encoder.pool(window)


class Scorer:
    """A prompt's reward, as a function of an embedding's cosines with the prompt's `directions` (m, d)."""

    def __init__(self, encoder: Encoder, prompt: Prompt) -> None:
        self.prompt, self._encoder = prompt, encoder
        self.directions = directions(encoder.texts, prompt.sentences, TEMPLATES if prompt.templates else TEMPLATES[:1])

    def __call__(self, embeddings: Array) -> Array:
        """Unit embeddings (..., d) to rewards (...)."""
        cosines = embeddings @ self.directions.T
        if self.prompt.contrast is not None:
            return cosines[..., 0] - cosines[..., 1]
        if self.prompt.baseline is not None:
            between = float(self.directions[0] @ self.directions[1])
            return goal_baseline(cosines[..., 0], cosines[..., 1], between, self.prompt.projection)
        return cosines[..., 0]

    def of_window(self, window: Array) -> float:
        """The reward of a window of frames, from their embeddings (t, d), the oldest first."""
        return float(self(_pooled(self._encoder, window)))


def past_windows(encoder: Encoder, embeddings: Array, size: int) -> Array:
    """For one episode's frames (t, d), the embedding of each frame together with up to `size` − 1 before it."""
    ends = range(1, len(embeddings) + 1)
    return np.array([_pooled(encoder, embeddings[max(end - size, 0) : end]) for end in ends], np.float64)
