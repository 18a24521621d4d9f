"""What a trained policy earns and does."""

from collections.abc import Sequence

import gymnasium as gym
import numpy as np

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.arrays import Array
from intentlab.envs.episodes import Episode, locate
from intentlab.settings.frames import Window
from intentlab.training.labels import Labels, label, sample_rows
from intentlab.training.results import Solved
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder

SOLVED_RETURN, SOLVED_EPISODES = 195.0, 20


def solved(curve: Sequence[tuple[int, float, int]]) -> Solved | None:
    """Return when the mean true return of the last 20 training episodes first reached 195, CartPole-v0's pass mark."""
    for end in range(SOLVED_EPISODES, len(curve) + 1):
        if np.mean([true_return for _, true_return, _ in curve[end - SOLVED_EPISODES : end]]) >= SOLVED_RETURN:
            return Solved(end, curve[end - 1][0])
    return None


def exact_return(
    env: gym.Env, episodes: Sequence[Episode], scorer: Scorer, window: Window, clip: Encoder, frames: int
) -> tuple[Estimate, Labels]:
    """Return the mean inferred return by exact CLIP, from a seeded sample of windows, and the frames that it took."""
    anchors = sample_rows(episodes, max(frames // window.pooled, 2), seed=0)
    offsets = np.arange(window.pooled) * (1 if window.form == "future" else -1)
    windows: list[Array] = []
    start = 0
    for episode, steps in locate(episodes, anchors):
        windows += [start + span[(span >= 0) & (span < len(episode))] for span in steps[:, None] + offsets]
        start += len(episode)
    rows = np.unique(np.concatenate(windows))
    labels = label(env, episodes, rows, clip)
    rewards = np.array([scorer.of_window(labels.embeddings[np.isin(rows, members)]) for members in windows])
    return mean_interval(rewards * start / len(episodes)), labels
