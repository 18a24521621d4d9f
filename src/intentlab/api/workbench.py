"""What is costly to set up, kept between calls and, in the user's cache, between processes."""

from functools import lru_cache

import numpy as np

from intentlab import cache
from intentlab.agents.protocol import Agent
from intentlab.agents.rollouts import roll
from intentlab.arrays import Array
from intentlab.editing.recognition import standard_plans
from intentlab.editing.seeds import reserved
from intentlab.goals.names import goal_hashes
from intentlab.goals.pose_index import pose_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.provenance.code import code_of
from intentlab.settings.editing import Embedding
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

OBSERVER_PLANS, TRIAL_STEPS = 8, 4


@lru_cache(maxsize=2)
def _goals(agent: Agent, encoder: Encoder, embedding: Embedding) -> Goals:
    return Goals(agent, embedding, lambda: Words(agent, encoder, pose_index(agent, encoder)))


def goals_of(agent: Agent, clip: str | Encoder, embedding: Embedding) -> Goals:
    return _goals(agent, load_encoder(clip), embedding)


def observer_plans(goals: Goals) -> Array:
    """A few steps of the agent are in the key, because its device shapes the plans too."""
    agent, seeds = goals.agent, reserved("observer", 0, OBSERVER_PLANS)
    if not goals.standard:
        return standard_plans(goals, OBSERVER_PLANS)
    vectors = goals.vectors_or_zero(goals.standard)
    trial = roll(agent, vectors[np.arange(len(seeds)) % len(vectors)], seeds, TRIAL_STEPS)
    code = code_of(["intentlab.editing.recognition.standard_plans", "intentlab.agents.load.open_agent"])
    tasks = goal_hashes(agent.tasks, agent.tasks.standard)
    key = cache.key_of(code, agent.hashes, tasks, vectors, *trial.states.known.values())
    return cache.Cache("observers").arrays(key, lambda: {"plans": standard_plans(goals, OBSERVER_PLANS)})["plans"]
