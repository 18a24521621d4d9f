"""ViT-B/32 beside plain open_clip, by processor time on one core: python benchmarks/encoding.py"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import open_clip
import torch
from PIL import Image
from timing import compare

import intentlab
from intentlab.envs.episodes import frames, play, random_policy
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.vision import weights
from intentlab.vision.unrelated import BANK

COUNT, BATCH = 32, 16


def timed(encode: Callable[[list], Any], items: list) -> tuple[float, np.ndarray]:
    """Return the seconds and the embeddings of all but the first item, which loads and prepares the model."""
    encode(items[:1])
    started = time.process_time()
    embeddings = np.concatenate([encode(items[at : at + BATCH]) for at in range(1, len(items), BATCH)])
    return time.process_time() - started, embeddings


@torch.no_grad()
def main() -> None:
    with intentlab.make_env("Walker2d", COUNT + 1) as env:
        pictures = list(frames(env, play(env, random_policy(env, 0), 0), range(COUNT + 1)))
    clip, source = intentlab.Clip(), weights.locate(DEFAULT_MODEL)
    model, _, transform = open_clip.create_model_and_transforms(source.model_name, str(source.path()))
    model.eval()

    def plain_frames(batch: list) -> torch.Tensor:
        return model.encode_image(torch.stack([transform(Image.fromarray(one)) for one in batch]), normalize=True)

    def plain_texts(batch: list) -> torch.Tensor:
        return model.encode_text(open_clip.tokenize(batch), normalize=True)

    for name, items, *ways in (
        ("frames", pictures, clip.frames, plain_frames),
        ("sentences", list(BANK[: COUNT + 1]), clip.texts, plain_texts),
    ):
        (ours, found), (theirs, expected) = (timed(way, items) for way in ways)
        compare(f"{COUNT} {name}", ours, "open_clip", theirs)
        print(f"  no number of an embedding differs by more than {np.abs(found - expected).max():.0e}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["INTENTLAB_CACHE"]:
        main()
