"""From a sentence to a reward on embeddings."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.rewards import Prompt, Reward, agreed, as_prompt
from intentlab.vision.clip import Clip
from intentlab.vision.protocol import Encoder, unit
from intentlab.vision.registry import load_encoder

TEMPLATES = ("{}", "a picture of {}", "a 3D render of {}", "a simple drawing of {}")
CONSTANT_REWARD = 0.27  # a typical cosine, so that the control has a prompt's offset and none of its content


PromptLike = str | Prompt | Reward | Path  # a string is always a sentence, and a path is a reward file


def as_prompts(prompts: PromptLike | Sequence[PromptLike]) -> list[Prompt | Reward]:
    return [as_prompt(prompt) for prompt in ([prompts] if isinstance(prompts, PromptLike) else prompts)]


def encoder_name(clip: str | Encoder) -> str:
    """Return the name under which a reward records its encoder."""
    if isinstance(clip, str):
        return clip
    return clip.model if isinstance(clip, Clip) else load_encoder(clip).identity


def encoder_for(prompts: Sequence[Prompt | Reward | None], clip: str | Encoder | None) -> Encoder:
    """Return the encoder that the rewards among the prompts were found with, or else `clip`, or else the default."""
    name = agreed(prompts, "clip", clip and encoder_name(clip))
    return load_encoder(clip or name or DEFAULT_MODEL)


def phrased(sentences: Sequence[str], templates: Sequence[str]) -> list[str]:
    """Return each sentence in each template."""
    return [template.format(sentence) for sentence in sentences for template in templates]


def directions(embed: Callable[[list[str]], Array], sentences: Sequence[str], templates: Sequence[str]) -> Array:
    """Return unit embeddings (n, d) of the sentences, each averaged over the templates."""
    embedded = embed(phrased(sentences, templates)).astype(np.float64)
    return unit(embedded.reshape(len(sentences), len(templates), -1).mean(axis=1))


def goal_baseline(to_goal: Array, to_baseline: Array, between: float, strength: float) -> Array:
    """Return the goal-baseline reward of Rocamonde et al.

    (2024), 1 − ½‖α·proj(s) + (1 − α)·s − g‖². It is computed from the cosines among the unit embeddings of the frame s,
    the goal g and the baseline.
    """
    along = (to_goal - to_baseline - (1 - between)) ** 2 / (2 - 2 * between)
    return 1 - 0.5 * (along + (1 - strength) ** 2 * (2 - 2 * to_goal - along))


def pooled(encoder: Encoder, window: Array) -> Array:
    """Return one embedding (d,) for those of a window of frames (t, d)."""
    return window[0] if len(window) == 1 else encoder.pool(window)


def reward_direction(encoder: Encoder, reward: Reward) -> Array:
    """Return the vector (d,) whose product with an embedding is the reward, less its offset."""
    embedded = dict(zip(reward.sentences, directions(encoder.texts, reward.sentences, TEMPLATES[:1]), strict=True))
    total = sum(one.weight * (embedded[one.text] - embedded.get(one.contrast or "", 0)) for one in reward.objectives)
    if len(reward.fitted) not in (0, size := np.size(total)):
        raise InputError(f"the fitted direction has {len(reward.fitted)} numbers, and {reward.clip} gives {size}")
    if not (total := total + np.array(reward.fitted or 0)).any():
        raise InputError(f"the objectives of {reward.label!r} cancel, so it is the same for every frame")
    return total


class Scorer:
    """A prompt's reward, as a function of an embedding's cosines with the prompt's `directions` (m, d)."""

    def __init__(self, encoder: Encoder, prompt: Prompt | Reward) -> None:
        self.prompt, self._encoder = prompt, encoder
        if isinstance(prompt, Reward):
            self._length = float(np.linalg.norm(direction := reward_direction(encoder, prompt)))
            self.directions = direction[None] / self._length
        else:
            templates = TEMPLATES if prompt.templates else TEMPLATES[:1]
            self.directions = directions(encoder.texts, prompt.sentences, templates)

    def __call__(self, embeddings: Array) -> Array:
        """Return the rewards (...) of unit embeddings (..., d)."""
        cosines = embeddings @ self.directions.T
        if isinstance(self.prompt, Reward):
            return self._length * cosines[..., 0] + self.prompt.offset
        if self.prompt.contrast is not None:
            return cosines[..., 0] - cosines[..., 1]
        if self.prompt.baseline is not None:
            between = float(self.directions[0] @ self.directions[1])
            return goal_baseline(cosines[..., 0], cosines[..., 1], between, self.prompt.projection)
        return cosines[..., 0]

    def of_window(self, window: Array) -> float:
        """Return the reward of a window of frames, from their embeddings (t, d), the oldest first."""
        return float(self(pooled(self._encoder, window)))


def past_windows(encoder: Encoder, embeddings: Array, size: int) -> Array:
    """Return the embedding of each of an episode's frames (t, d), pooled with up to `size` − 1 before it."""
    ends = range(1, len(embeddings) + 1)
    return np.array([pooled(encoder, embeddings[max(end - size, 0) : end]) for end in ends], np.float64)
