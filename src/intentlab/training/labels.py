"""Scenes labelled by exact CLIP, the surrogate that is fitted to them, and its fidelity."""

import copy
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import cast

import gymnasium as gym
import numpy as np
import scipy
from scipy.linalg import null_space, orth

from intentlab import progress
from intentlab.arrays import Array
from intentlab.envs.cartpole import CartPole
from intentlab.envs.episodes import Episode, frames_at
from intentlab.envs.exploring import exploring_episodes, exploring_horizon
from intentlab.envs.exposure import exposure_steps
from intentlab.envs.make import make_state_env
from intentlab.envs.names import ICONS
from intentlab.training.results import Fidelity
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.surrogate import KernelRidge, best_kernel, smooth_kernel, spread_out

POOL_PER_LABEL, POOL_PER_TRACK_LABEL = 40, 300  # steps of play for each frame that is chosen from them
STANDING_SHARE, TRACK_LABELS = 5 / 8, 240
BALANCED_SCALES = (0.35, 0.015)  # metres and radians
SPREAD_COORDINATES = 16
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


def playing_horizon(env_name: str, terminating: bool) -> int | None:
    """Return the horizon of the episodes that frames are first taken from, or None if a failure ends them.

    Under random actions a cart gets far only after a fall, and its pole then passes upright again. So it plays on.
    """
    return None if terminating and env_name not in ICONS else exploring_horizon(env_name)


def _shares(env: gym.Env, env_name: str, terminating: bool, count: int) -> tuple[int, int, int]:
    """Split `count` frames into those of a cart along its track, of a balanced cart, and of any other scene.

    Under random actions a cart's pole is seldom up, and never steady, whereas a trained policy shows little else.
    """
    if env_name not in ICONS:
        return 0, 0, count
    standing = count if terminating else round(STANDING_SHARE * count)
    along = standing if exposure_steps(env) > 1 else min(standing, TRACK_LABELS)
    return along, standing - along, count - standing


def spread_over_play(env: gym.Env, env_name: str, terminating: bool, count: int) -> tuple[list[Episode], Array]:
    """Play at random, and return the episodes with the sorted rows of up to `count` scenes that lie far apart."""
    along, _, others = _shares(env, env_name, terminating, count)
    episodes = exploring_episodes(env, env_name, max(POOL_PER_LABEL * others, POOL_PER_TRACK_LABEL * along))
    scenes = np.concatenate([episode.scenes for episode in episodes])
    upright = np.concatenate([episode.upright for episode in episodes]) & (along > 0)
    shares = ((np.flatnonzero(upright), along), (np.flatnonzero(~upright), others))
    rows = [among[spread_rows(env, scenes[among], share)] for among, share in shares if share]
    return episodes, np.sort(np.concatenate(rows))


def _balanced_labels(cart: CartPole, count: int, clip: Encoder) -> Labels:
    """Encode poses that crowd around an upright pole in the middle of the track, where every episode starts."""
    evenly = scipy.stats.qmc.Halton(2, scramble=False).random(count + 1)[1:]
    scenes = []

    def picture(place: float, angle: float) -> Array:
        cart.state = np.array([place, 0, angle, 0])
        scenes.append(cart.scene())
        return cart.render()

    poses = scipy.stats.laplace.ppf(evenly, scale=BALANCED_SCALES).clip(-cart.x_threshold, cart.x_threshold)
    embeddings = clip.frames(picture(*pose) for pose in progress.shown(poses, "labelling frames"))
    return Labels(np.array(scenes), embeddings)


def first_labels(env_name: str, terminating: bool, count: int, clip: Encoder, exposure: int = 1) -> Labels:
    """Encode the `count` scenes that a surrogate starts from. No reward helps to choose them."""
    with closing(make_state_env(env_name, playing_horizon(env_name, terminating), exposure=exposure)) as env:
        labels = label(env, *spread_over_play(env, env_name, terminating, count), clip)
        _, balanced, _ = _shares(env, env_name, terminating, count)
        return labels + _balanced_labels(cast(CartPole, env.unwrapped), balanced, clip) if balanced else labels


def scene_units(env: gym.Env, scenes: Array) -> Array:
    return np.ones(1) if env.get_wrapper_attr("units_known") else scenes.std(axis=0) + 1e-9


def coverage(scenes: Array) -> Array:
    """Return weights that sum to 1, under which scenes that crowd together count for no more than one that is alone."""
    gaps = scipy.spatial.distance.cdist(scenes, scenes, "sqeuclidean")
    np.fill_diagonal(gaps, np.inf)
    areas = np.minimum(nearest := gaps.min(axis=1), np.quantile(nearest, 0.75)) + 1e-12
    return areas / areas.sum()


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
        self._inputs, self._targets, self._kernel = inputs, labels.embeddings @ self._basis, kernel
        self._model = KernelRidge(inputs, self._targets, kernel)

    def smoothed(self) -> "Surrogate":
        """Return a copy without the ripples that a score has as things cross the model's patches."""
        smooth = copy.copy(self)
        smooth._model = KernelRidge(self._inputs, self._targets, smooth_kernel(self._inputs, self._kernel))
        return smooth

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
