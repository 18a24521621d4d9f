"""How a sentence about a pose is put to CLIP."""

from collections.abc import Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.vision.encoder import Clip

TEMPLATES = ("{}", "a 3D render of {}", "a cartoon of {}, side view", "a picture of {}")

# What all sentences about a body have in common is taken away, by way of these. They name no task.
BACKGROUND = (
    "a person",
    "a man",
    "a human figure",
    "a person posing",
    "a person exercising",
    "a person resting",
    "a person moving",
    "a person stretching",
    "a person doing yoga",
    "a person on the floor",
    "a person on their feet",
    "a person falling",
)


def direction(clip: Clip, sentences: Sequence[str]) -> Array:
    """Unit embeddings (n, d), each averaged over the templates."""
    embedded = clip.texts([template.format(sentence) for sentence in sentences for template in TEMPLATES])
    mean = embedded.astype(np.float64).reshape(len(sentences), len(TEMPLATES), -1).mean(axis=1)
    return mean / np.linalg.norm(mean, axis=1, keepdims=True)
