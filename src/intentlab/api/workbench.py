"""What is costly to set up, kept between calls and, in the user's cache, between processes."""

import hashlib
import io
import pickle
import sys
from functools import lru_cache
from pathlib import Path

import numpy as np

from intentlab import cache
from intentlab.agents.load import load_agent
from intentlab.agents.protocol import Agent
from intentlab.agents.sources import BUILT_IN
from intentlab.arrays import Array
from intentlab.editing.audience import standard_plans
from intentlab.editing.seeds import reserved
from intentlab.errors import InputError
from intentlab.goals.pose_index import DEFAULT_POSES, PoseIndex, build_index, load_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.provenance.code import code_of
from intentlab.settings.editing import Embedding
from intentlab.vision.encoder import Clip

OBSERVER_PLANS = 8


@lru_cache(maxsize=2)
def clip_named(model: str) -> Clip:
    return Clip(model)


@lru_cache(maxsize=1)
def _built_in() -> Agent:
    return load_agent()


def as_agent(agent: str | Path | Agent) -> Agent:
    if agent == "walker":
        return _built_in()
    return agent if hasattr(agent, "inference") else load_agent(agent)  # type: ignore[return-value]


def _key(function: str, agent: Agent, *more: object) -> str:
    code = code_of([function, "intentlab.agents.load.open_agent"])
    return hashlib.sha256(repr((code, agent.identity, more)).encode() + pickle.dumps(agent.body.model)).hexdigest()


def _index(agent: Agent, clip: Clip) -> PoseIndex:
    """The shipped one, where it fits. Any other agent or encoder gets its own, once."""
    try:
        return load_index(BUILT_IN, agent, clip)
    except InputError:
        folder = cache.folder() / "indexes" / _key("intentlab.goals.pose_index.build_index", agent, clip.sha256)
    try:
        return load_index(folder, agent, clip)
    except InputError:
        print(f"Encoding {DEFAULT_POSES} poses of {agent.name}. This happens once.", file=sys.stderr)
        build_index(agent, clip, DEFAULT_POSES).save(folder)
        return load_index(folder, agent, clip)


@lru_cache(maxsize=2)
def goals_of(agent: Agent, clip: str, embedding: Embedding) -> Goals:
    return Goals(agent, embedding, lambda: Words(agent.body, clip_named(clip), _index(agent, clip_named(clip))))


def observer_plans(goals: Goals) -> Array:
    starts = goals.agent.body.start(reserved("observer", 0, OBSERVER_PLANS))[0]
    particulars = goals.vectors_or_zero(goals.standard).tobytes(), starts.tobytes()
    kept, key = cache.Cache("observers"), _key("intentlab.editing.audience.standard_plans", goals.agent, *particulars)
    if (saved := kept.get(key)) is None:
        np.save(buffer := io.BytesIO(), standard_plans(goals, OBSERVER_PLANS))
        kept.put(key, saved := buffer.getvalue())
    return np.load(io.BytesIO(saved))
