"""Which pictures of an agent an image-text model is shown.

A biped is posed for a portrait. Any other body is seen as its own episodes show it, since its inference states may be
no more than observations.
"""

from collections.abc import Iterator

import numpy as np
import scipy

from intentlab import progress
from intentlab.agents.episodes import Episodes
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.states import States
from intentlab.vision.camera import SIZE
from intentlab.vision.surrogate import spread_out

POOL_PER_POSE = 30
POOL_EPISODES, POOL_STEPS = 64, 200  # in which a body that cannot be posed is watched


def portraits(body: Biped, qpos: Array, level: bool = False) -> Iterator[Array]:
    return (body.picture(pose, level=level) for pose in progress.shown(qpos, "encoding poses"))


def pictures(episodes: Episodes, rows: Array) -> Iterator[Array]:
    """Pictures of the states `episodes.flat[rows]`, for ascending `rows`."""
    if isinstance(episodes.body, Biped):
        yield from portraits(episodes.body, episodes.flat.qpos[rows])
        return
    which, steps = (place[rows] for place in np.nonzero(episodes.running))
    for row in progress.shown(np.unique(which), "encoding frames"):
        yield from episodes.frames(row, steps[which == row], SIZE)


def _typical(points: Array, count: int) -> Array:
    """Rows near the centres of up to `count` clusters. Started far apart, they don't all crowd the commonest pose."""
    centres, _ = scipy.cluster.vq.kmeans(points, points[spread_out(points, count)], thresh=1e-3)
    return np.unique(scipy.cluster.vq.vq(centres, points)[0])


def typical_poses(agent: Agent, body: Biped, poses: int) -> States:
    """Inference states, by k-means. Two thirds are slow ones, since a sentence mostly names a pose that is held."""
    pool = agent.drawn(POOL_PER_POSE * poses).states
    measures = body.measures(pool)
    slow, fast = np.array_split(np.argsort(measures.motion, kind="stable"), 2)
    shares = (slow, poses - poses // 3), (fast, poses // 3)
    chosen = np.concatenate([rows[_typical(measures.pose[rows], count)] for rows, count in shares])
    return States(body.portrait(pool.qpos[chosen]), pool.qvel[chosen], pool.ctrl[chosen])


def typical_scenes(agent: Agent, count: int) -> tuple[Episodes, Array]:
    """Episodes in which the agent heads for random inference states, and typical rows of their `flat` states."""
    z = agent.project(agent.drawn(POOL_EPISODES).backward)
    episodes = roll(agent, z, range(len(z)), min(POOL_STEPS, agent.body.episode_steps))
    poses = agent.body.measures(episodes.flat).pose
    return episodes, _typical(poses / (poses.std(axis=0) + 1e-9), count)


def visibility(poses: Array, embeddings: Array, bins: int = 8) -> Array:
    """A weight for each feature of `poses` (n, features), by how much of the pictures' variance it explains alone.

    An observation holds speeds and forces that no picture shows, and these get next to no weight.
    """
    centred, explained = embeddings - embeddings.mean(axis=0), []
    for feature in poses.T:
        groups = np.digitize(feature, np.quantile(feature, np.arange(1, bins) / bins))
        between = sum((centred[groups == g].sum(axis=0) ** 2).sum() / (groups == g).sum() for g in np.unique(groups))
        explained.append(between / max((centred**2).sum(), 1e-12) - (len(np.unique(groups)) - 1) / len(poses))
    return np.sqrt(np.clip(explained, 1e-6, None)) / np.maximum(poses.std(axis=0), 1e-3 * poses.std(axis=0).max())
