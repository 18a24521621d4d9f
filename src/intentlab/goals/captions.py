"""How a sentence about a pose is put to CLIP."""

from collections.abc import Sequence

import numpy as np

from intentlab.arrays import Array
from intentlab.vision.encoder import Clip

TEMPLATES = ("{}", "a 3D render of {}", "a cartoon of {}, side view", "a picture of {}")

# A sentence is scored against what else might be said of a pose. None of these is tied to a task.
RIVALS = (
    "a person standing",
    "a person walking",
    "a person running",
    "a person jumping",
    "a person sitting on a chair",
    "a person sitting on the floor",
    "a person lying on the back",
    "a person lying face down",
    "a person lying on the side",
    "a person kneeling",
    "a person crouching",
    "a person crawling",
    "a person bending over",
    "a person leaning back",
    "a person kicking",
    "a person doing a lunge",
    "a person doing a handstand",
    "a person doing sit-ups",
    "a person doing push-ups",
    "a person doing a bridge",
    "a person curled up in a ball",
    "a person falling over",
    "a person with legs in the air",
    "a person doing yoga",
)


def direction(clip: Clip, sentences: Sequence[str]) -> Array:
    """Unit embeddings (n, d), each averaged over the templates."""
    embedded = clip.texts([template.format(sentence) for sentence in sentences for template in TEMPLATES])
    mean = embedded.astype(np.float64).reshape(len(sentences), len(TEMPLATES), -1).mean(axis=1)
    return mean / np.linalg.norm(mean, axis=1, keepdims=True)
