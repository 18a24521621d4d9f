"""Vectors for rewards that several unlike states earn, or only a few."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intentlab
from intentlab.goals.embedding import softmax_weights, spread_weights
from intentlab.goals.one_way import one_way


@given(st.integers(0, 1000), st.floats(0.55, 0.8), st.sampled_from([-1, 1]), st.integers(0, 2))
def test_the_heavier_of_two_groups_is_kept_and_one_group_is_left_whole(seed, share, side, column):
    random = np.random.default_rng(seed)
    positions = np.column_stack([random.uniform(-1, 1, 3000), random.normal(0, 0.3, 3000), np.zeros(3000)])
    weights = random.uniform(0.5, 1, 3000)
    assert (one_way(weights, positions) == weights).all()
    heavier = np.arange(3000) < share * 3000
    positions[:, column] = np.where(heavier, side, -side) * random.uniform(0.4, 0.6, 3000)
    assert (one_way(weights, positions) == weights * heavier).all()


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
