"""A varied set of an agent's inference states, encoded once by CLIP."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans, vq

from intentlab import files
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.bodies.base import States
from intentlab.errors import InputError
from intentlab.goals.captions import RIVALS, direction
from intentlab.goals.portraits import Studio
from intentlab.vision import unrelated
from intentlab.vision.encoder import Clip
from intentlab.vision.surrogate import Kernel, best_kernel, spread_out

FORMAT, VERSION = "intentlab-pose-index", 1
DEFAULT_POSES, POOL_PER_POSE = 600, 30


@dataclass(frozen=True)
class PoseIndex:
    agent: str  # the identities of the agent and of the encoder
    clip: str
    states: States
    embeddings: Array  # (poses, d)
    kernel: Kernel  # from pose to embedding
    rivals: Array  # (captions, d), of other things that might be said of a pose
    unrelated_match: float  # the best cosine that any unrelated sentence finds here

    def save(self, folder: Path) -> None:
        arrays = vars(self.states) | {"embeddings": self.embeddings, "rivals": self.rivals}
        files.write_arrays(folder / "index.safetensors", {k: v.astype(np.float16) for k, v in arrays.items()})
        described = {name: getattr(self, name) for name in ("agent", "clip", "kernel", "unrelated_match")}
        files.write_json(folder / "index.json", {"format": FORMAT, "version": VERSION, **described})


def load_index(folder: Path, agent: Agent, clip: Clip) -> PoseIndex:
    saved = files.read_versioned(folder / "index.json", FORMAT, VERSION)
    if (saved["agent"], saved["clip"]) != (agent.identity, clip.sha256):
        raise InputError(f"the pose index in {folder} was made for another agent or encoder")
    arrays = {name: value.astype(np.float64) for name, value in files.read_arrays(folder / "index.safetensors").items()}
    states, kernel = States(arrays["qpos"], arrays["qvel"], arrays["ctrl"]), Kernel(**saved["kernel"])
    return PoseIndex(
        agent.identity,
        clip.sha256,
        states,
        arrays["embeddings"],
        kernel,
        arrays["rivals"],
        saved["unrelated_match"],
    )


def _typical(points: Array, count: int) -> Array:
    """Rows near the centres of up to `count` clusters. Started far apart, they don't all crowd the commonest pose."""
    centres, _ = kmeans(points, points[spread_out(points, count)], thresh=1e-3)
    return np.unique(vq(centres, points)[0])


def build_index(agent: Agent, clip: Clip, poses: int) -> PoseIndex:
    """Typical poses, by k-means. Two thirds are of slow states, since a sentence mostly names one that is held."""
    drawn = np.random.default_rng(0).permutation(agent.state_count)[: POOL_PER_POSE * poses]
    pool = agent.inference(np.sort(drawn)).states
    measures = agent.body.measure(pool.qpos, pool.qvel, pool.ctrl)
    motion = np.linalg.norm(measures.velocity, axis=1) + 0.2 * np.linalg.norm(measures.spin, axis=1)
    slow, fast = np.array_split(np.argsort(motion, kind="stable"), 2)
    shares = (slow, poses - poses // 3), (fast, poses // 3)
    chosen = np.concatenate([rows[_typical(measures.pose[rows], count)] for rows, count in shares])
    states = States(agent.body.portrait(pool.qpos[chosen]), pool.qvel[chosen], pool.ctrl[chosen])
    embeddings = Studio(agent.body).embed(clip, states.qpos)
    return PoseIndex(
        agent=agent.identity,
        clip=clip.sha256,
        states=states,
        embeddings=embeddings,
        kernel=best_kernel(measures.pose[chosen], embeddings),
        rivals=direction(clip, RIVALS),
        unrelated_match=float((embeddings @ direction(clip, unrelated.BANK).T).max()),
    )
