"""Vectors for rewards that several unlike states earn, or only a few."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intentlab
from intentlab.agents.one_way import OneWay
from intentlab.goals.embedding import softmax_weights, spread_weights


def one_way(weights, positions, speeds=0):
    return OneWay(positions, np.arange(positions.shape[1]) < speeds)(weights)


@given(st.integers(0, 1000), st.floats(0.55, 0.8), st.sampled_from([-1, 1]), st.integers(0, 2))
def test_the_heavier_of_two_groups_is_kept_and_one_group_is_left_whole(seed, share, side, column):
    random = np.random.default_rng(seed)
    positions = np.column_stack([random.uniform(-1, 1, 3000), random.normal(0, 0.3, 3000), np.zeros(3000)])
    weights = random.uniform(0.5, 1, 3000)
    assert (one_way(weights, positions) == weights).all()
    heavier = np.arange(3000) < share * 3000
    positions[:, column] = np.where(heavier, side, -side) * random.uniform(0.4, 0.6, 3000)
    assert (one_way(weights, positions) == weights * heavier).all()


def test_of_a_ring_of_speeds_one_half_is_kept_and_speeds_with_a_direction_or_at_rest_are_left_whole():
    speeds = np.vstack([np.zeros((2000, 2)), np.random.default_rng(0).normal(0, 0.3, (6000, 2))])
    ring, forward, slow = (
        1.0 * one for one in (np.hypot(*speeds.T) > 0.2, speeds[:, 0] > 0.2, np.hypot(*speeds.T) < 0.2)
    )
    kept = one_way(ring, speeds, 2)
    assert 0.5 <= kept.sum() / ring.sum() < 0.55 and np.abs(kept @ speeds / kept.sum()).max() > 0.2
    assert all((one_way(weights, speeds, 2) == weights).all() for weights in (forward, slow))


def test_the_quadruped_moves_when_any_direction_will_do():
    def moving(m):
        return np.hypot(m.velocity[:, 0], m.velocity[:, 1]) > 0.9

    assert intentlab.rollout(moving, agent="quadruped", seeds=[500]).returns["moving"] > 250


def test_an_edit_says_if_the_wanted_goal_is_beyond_the_agent():
    missed, met = (intentlab.edit(name, "lieonground-up", seeds=[500], observer=False) for name in ("jump-2", "kneel"))
    assert "The wanted goal is not met" in missed.notes[-1] and not met.notes


def test_no_reward_gives_no_weight():
    assert not one_way(spread_weights(np.zeros(50)), np.linspace(-1, 1, 50)[:, None]).any()


def test_the_softmax_is_softened_only_where_a_few_states_would_take_it_all():
    common, rare = (np.repeat([1, 0.3], [count, 8000 - count]) for count in (800, 2))
    rare[2000:] = 0
    assert (spread_weights(common) == softmax_weights(common)).all()
    assert softmax_weights(rare)[:2].sum() / softmax_weights(rare).sum() > 0.75
    assert spread_weights(rare).max() / spread_weights(rare).sum() < 20**-0.5  # which 20 effective states imply


@pytest.mark.parametrize(
    ("name", "needed"),
    [("move-ego-0-1.5~angle_reward", 240), ("lieonground-down~orient_reward", 220), ("crawl-0.45-0-d~dont_move", 100)],
)
def test_the_walker_picks_a_way_that_it_can_keep_up(name, needed):
    assert intentlab.rollout(name, seeds=[500, 501]).returns[name] >= needed


def test_only_the_way_that_was_taken_is_told():
    assert intentlab.rollout("lieonground-up~orient_reward", seeds=[500]).did == "lying face down"
