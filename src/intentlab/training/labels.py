"""Scenes labelled by exact CLIP, the surrogate that is fitted to them, and its fidelity."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import gymnasium as gym
import numpy as np
from scipy.linalg import null_space, orth

from intentlab import progress
from intentlab.arrays import Array
from intentlab.envs.episodes import Episode, frames_at
from intentlab.envs.exploring import exploring_episodes, exploring_horizon
from intentlab.envs.make import make_state_env
from intentlab.training.results import Fidelity
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.surrogate import KernelRidge, best_kernel, spread_out

POOL_PER_LABEL, SPREAD_COORDINATES = 40, 16
GOOD_CORRELATION = 0.85
# A steady policy shows CLIP nearly one picture, so r says little. Its error is then held against the whole signal.
NEGLIGIBLE_ERROR = 0.25


@dataclass(frozen=True)
class Labels:
    scenes: Array  # (n, features)
    embeddings: Array  # (n, d)

    def __add__(self, other: "Labels") -> "Labels":
        return Labels(np.concatenate([self.scenes, other.scenes]), np.concatenate([self.embeddings, other.embeddings]))

    def __len__(self) -> int:
        return len(self.scenes)


def label(env: gym.Env, episodes: Sequence[Episode], rows: Array, clip: Encoder) -> Labels:
    """Render and encode the steps `rows`, which are sorted and count through all the episodes."""
    pictures = frames_at(env, episodes, rows)
    embeddings = clip.frames(next(pictures) for _ in progress.shown(rows, "labelling frames"))
    return Labels(np.concatenate([episode.scenes for episode in episodes])[rows], embeddings)


def sample_rows(episodes: Sequence[Episode], count: int, seed: int) -> Array:
    return np.sort(np.random.default_rng(seed).permutation(sum(map(len, episodes)))[:count])


def spread_rows(env: gym.Env, scenes: Array, count: int) -> Array:
    """Return the sorted rows of `count` scenes that lie far apart."""
    return np.sort(spread_out(scenes / scene_units(env, scenes), count))


def first_labels(env_name: str, terminating: bool, count: int, clip: Encoder, exposure: int = 1) -> Labels:
    """Encode `count` scenes that are spread over all that random play reaches. No reward helps to choose them."""
    horizon = None if terminating else exploring_horizon(env_name)
    with closing(make_state_env(env_name, horizon, exposure=exposure)) as env:
        episodes = exploring_episodes(env, env_name, POOL_PER_LABEL * count)
        scenes = np.concatenate([episode.scenes for episode in episodes])
        return label(env, episodes, spread_rows(env, scenes, count), clip)


def scene_units(env: gym.Env, scenes: Array) -> Array:
    return np.ones(1) if env.get_wrapper_attr("units_known") else scenes.std(axis=0) + 1e-9


class Surrogate:
    """A `FeatureExtractor` of scenes. It predicts the few coordinates of an embedding that the rewards depend on.

    Those lie along the prompts' directions and, for pooling a window, along the labels' mean and principal axes.
    """

    def __init__(self, labels: Labels, units: Array, scorers: Sequence[Scorer], windowed: bool) -> None:
        self._units, self._scorers, self._count = units, scorers, len(labels)
        inputs, axes = labels.scenes / units, np.concatenate([scorer.directions for scorer in scorers]).T
        kernel = best_kernel(inputs, labels.embeddings @ axes)
        if windowed:
            centred = labels.embeddings - (mean := labels.embeddings.mean(axis=0, dtype=np.float64))
            axes = np.column_stack([axes, mean, np.linalg.eigh(centred.T @ centred)[1][:, -SPREAD_COORDINATES:]])
        self._basis = orth(axes)
        self._spare = null_space(self._basis.T)[:, :1].sum(axis=1)  # takes the rest of an embedding's unit length
        self._model = KernelRidge(inputs, labels.embeddings @ self._basis, kernel)

    def __call__(self, scenes: Sequence[Array] | Array) -> Array:
        coordinates = self._model(np.asarray(scenes) / self._units)
        rest = np.sqrt(np.maximum(1 - (coordinates**2).sum(axis=1, keepdims=True), 0))
        return coordinates @ self._basis.T + rest * self._spare

    def fidelity(self, fresh: Labels, signal: float) -> Fidelity:
        predicted, found = self(fresh.scenes), []
        for scorer in self._scorers:
            guess, exact = scorer(predicted), scorer(fresh.embeddings)
            r = float(np.corrcoef(guess, exact)[0, 1]) if np.ptp(guess) and np.ptp(exact) else np.nan
            rmse = float(np.sqrt(((guess - exact) ** 2).mean()))
            good = r >= GOOD_CORRELATION or rmse <= NEGLIGIBLE_ERROR * signal
            found.append(Fidelity(r, rmse, rmse / signal, len(fresh), self._count, good))
        return min(found, key=lambda fidelity: (fidelity.good, fidelity.r))
