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
from intentlab.provenance.code import source_hash
from intentlab.settings.editing import Embedding
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

OBSERVER_PLANS, TRIAL_STEPS = 8, 4
FEW_TASKS, QUICK_PLANS, QUICK_STEPS = 8, 4, 100


@lru_cache(maxsize=2)
def _goals(agent: Agent, encoder: Encoder, embedding: Embedding) -> Goals:
    return Goals(agent, embedding, lambda: Words(agent, encoder, pose_index(agent, encoder)))


def goals_of(agent: Agent, clip: str | Encoder, embedding: Embedding) -> Goals:
    return _goals(agent, load_encoder(clip), embedding)


def observer_plans(goals: Goals, thorough: bool = False) -> Array:
    """Return the observer's plans for the standard tasks. Unless `thorough`, many tasks get fewer and shorter ones.

    A few steps of the agent are in the cache's key, because its device shapes the plans too.
    """
    agent, seeds = goals.agent, reserved("observer", 0, OBSERVER_PLANS)
    if not goals.standard:
        return standard_plans(goals, OBSERVER_PLANS)
    quick = not thorough and len(goals.standard) > FEW_TASKS and agent.body.episode_steps > QUICK_STEPS
    size = (QUICK_PLANS, QUICK_STEPS) if quick else (OBSERVER_PLANS, None)
    vectors = goals.vectors_or_zero(goals.standard)
    trial = roll(agent, vectors[np.arange(len(seeds)) % len(vectors)], seeds, TRIAL_STEPS)
    tasks = goal_hashes(agent.tasks, agent.tasks.standard)
    key = cache.key_of(source_hash(), agent.hashes, tasks, size, vectors, *trial.states.known.values())
    return cache.Cache("observers").arrays(key, lambda: {"plans": standard_plans(goals, *size)})["plans"]
