"""From a sentence to a reward on embeddings."""

from collections.abc import Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.settings.rewards import Prompt
from intentlab.vision.encoder import Clip

TEMPLATES = ("{}", "a picture of {}", "a 3D render of {}", "a simple drawing of {}")
CONSTANT_REWARD = 0.27  # a typical cosine, so that the control has a prompt's offset and none of its content


def as_prompts(prompts: str | Prompt | Sequence[str | Prompt]) -> list[Prompt]:
    listed = [prompts] if isinstance(prompts, str | Prompt) else prompts
    return [Prompt(prompt) if isinstance(prompt, str) else prompt for prompt in listed]


def directions(clip: Clip, sentences: Sequence[str], templates: bool) -> Array:
    """Unit embeddings (n, d), each averaged over the templates if asked."""
    forms = TEMPLATES if templates else TEMPLATES[:1]
    embedded = clip.texts([form.format(sentence) for sentence in sentences for form in forms]).astype(np.float64)
    mean = embedded.reshape(len(sentences), len(forms), -1).mean(axis=1)
    return mean / np.linalg.norm(mean, axis=1, keepdims=True)


def goal_baseline(to_goal: Array, to_baseline: Array, between: float, strength: float) -> Array:
    """Rocamonde et al. (2024): 1 − ½‖α·proj(s) + (1 − α)·s − g‖², from the cosines among unit s, g and b."""
    along = (to_goal - to_baseline - (1 - between)) ** 2 / (2 - 2 * between)
    return 1 - 0.5 * (along + (1 - strength) ** 2 * (2 - 2 * to_goal - along))


class Scorer:
    """A prompt's reward as a function of cosines with its `directions` (m, d), which a surrogate can predict."""

    def __init__(self, clip: Clip, prompt: Prompt) -> None:
        self.prompt = prompt
        self.directions = directions(clip, prompt.sentences, prompt.templates)

    def from_cosines(self, cosines: Array) -> Array:
        """(..., m) to (...)."""
        if self.prompt.contrast is not None:
            return cosines[..., 0] - cosines[..., 1]
        if self.prompt.baseline is not None:
            between = float(self.directions[0] @ self.directions[1])
            return goal_baseline(cosines[..., 0], cosines[..., 1], between, self.prompt.projection)
        return cosines[..., 0]

    def __call__(self, embeddings: Array) -> Array:
        """Unit embeddings (..., d) to rewards (...)."""
        return self.from_cosines(embeddings @ self.directions.T)


def past_windows(embeddings: Array, size: int) -> Array:
    """For one episode's frames (t, d), the normalised mean of each frame and up to `size` − 1 before it."""
    sums = np.cumsum(embeddings, axis=0, dtype=np.float64)
    sums[size:] = sums[size:] - sums[:-size]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)
