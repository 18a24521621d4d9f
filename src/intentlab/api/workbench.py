"""What is costly to set up, kept between calls and, in the user's cache, between processes."""

import pickle
from functools import lru_cache
from pathlib import Path

import numpy as np

from intentlab import cache
from intentlab.agents.load import load_agent
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.editing.audience import standard_plans
from intentlab.editing.seeds import reserved
from intentlab.goals.pose_index import pose_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.provenance.code import code_of
from intentlab.settings.editing import Embedding
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

OBSERVER_PLANS, TRIAL_STEPS = 8, 4


@lru_cache(maxsize=1)
def _built_in() -> Agent:
    return load_agent()


def as_agent(agent: str | Path | Agent) -> Agent:
    if agent == "walker":
        return _built_in()
    return agent if hasattr(agent, "inference") else load_agent(agent)  # type: ignore[return-value]


@lru_cache(maxsize=2)
def _goals(agent: Agent, encoder: Encoder, embedding: Embedding) -> Goals:
    return Goals(agent, embedding, lambda: Words(agent.body, encoder, pose_index(agent, encoder)))


def goals_of(agent: Agent, clip: str | Encoder, embedding: Embedding) -> Goals:
    return _goals(agent, load_encoder(clip), embedding)


def observer_plans(goals: Goals) -> Array:
    """A few steps of the agent are in the key, because its device and a user's own code shape the plans too."""
    agent, seeds = goals.agent, reserved("observer", 0, OBSERVER_PLANS)
    vectors = goals.vectors_or_zero(goals.standard)
    trial = roll(agent, vectors[np.arange(len(seeds)) % len(vectors)], seeds, TRIAL_STEPS)
    code = code_of(["intentlab.editing.audience.standard_plans", "intentlab.agents.load.open_agent"])
    key = cache.key_of(code, agent.identity, pickle.dumps(agent.body.model), vectors, *vars(trial.states).values())
    return cache.Cache("observers").arrays(key, lambda: {"plans": standard_plans(goals, OBSERVER_PLANS)})["plans"]
