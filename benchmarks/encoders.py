"""Encoders compared on the walker's postures: python benchmarks/encoders.py [MODEL ...]

Each posture of tuning_requests.yaml is pictured at the end of three episodes. A tuning sentence is right if, of all
those pictures, the ones that it scores highest on average are its own posture's.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import zscore

import intentlab
from intentlab.goals.captions import RIVALS, TEMPLATES
from intentlab.goals.pose_index import POSING_AGENT
from intentlab.goals.words import CONTRAST_SPREAD
from intentlab.settings.params import load_params
from intentlab.vision.prompts import directions
from intentlab.vision.weights import RELEASES, locate

SEEDS = (0, 1, 2)


def main(models: list[str]) -> None:
    postures = load_params(Path(__file__).with_name("tuning_requests.yaml")).words.postures
    rollouts = (intentlab.rollout(posture.task, agent=POSING_AGENT, seeds=SEEDS) for posture in postures)
    ends = [rollout.episodes.states.qpos[:, -1] for rollout in rollouts]
    pictures = list(map(intentlab.load_body().picture, np.concatenate(ends)))
    truth, texts = zip(*((at, text) for at, posture in enumerate(postures) for text in posture.tuning), strict=True)
    first = 0.0
    for model in models:
        encoder = intentlab.Clip(model)
        encoder.network.frames(pictures[:1])
        started = time.process_time()
        embeddings = encoder.frames(pictures)
        each = (time.process_time() - started) / len(pictures)
        own, rivals = (
            CONTRAST_SPREAD * zscore(embeddings @ directions(encoder.texts, captions, TEMPLATES[:1]).T)
            for captions in (texts, RIVALS)
        )
        scores = (own - np.logaddexp.reduce(rivals, axis=1)[:, None]).reshape(len(postures), len(SEEDS), -1)
        right, first = (scores.mean(axis=1).argmax(axis=0) == truth).sum(), first or each
        print(
            f"{model}: {right} of {len(texts)} sentences right; {each:.3f} s of processor time a frame, "
            f"{each / first:.1f} times the first's; {locate(model).path().stat().st_size / 1e6:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ["INTENTLAB_CACHE"] = empty
        main(sys.argv[1:] or list(RELEASES))
