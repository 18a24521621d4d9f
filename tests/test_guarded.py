"""The search's logic, on landscapes whose answer is known."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intentlab.editing.guarded import search
from intentlab.editing.seeds import reserved
from intentlab.settings.base import EVALUATION_LIMIT
from intentlab.settings.editing import Guard

BASE = np.zeros(1, np.float32)
LINE = np.linspace(0.1, 1, 10, dtype=np.float32)[:, None]
FRESH = reserved("confirmation", 0, 10)


def run(returns, veto=lambda _: False, **settings):
    """`returns(x, seed)` gives the wanted return and then the unwanted ones."""
    arena = SimpleNamespace(
        cross=lambda z, seeds: np.array([[returns(x, s) for s in seeds] for (x,) in z], float),
        mean_length=lambda *_: 300,
    )
    proposals = SimpleNamespace(
        base=BASE,
        line=lambda: LINE,
        nearby=lambda best, count, random: (best[0] + random.normal(0, 0.1, (count, 1))).astype(np.float32).clip(0, 1),
        milder=lambda z: np.array([0.7 * z, 0.4 * z]),
    )
    return search(arena, proposals, Guard(**settings), ("line", "local"), veto)


@given(st.floats(0, 300), st.floats(0, 100), st.floats(0.5, 1), st.floats(0, 0.9))
def test_the_floor_holds_and_the_status_is_true(cost, gain, floor, target):
    def returns(x, seed):
        return 300 - cost * x, 100 - gain * x

    found = run(returns, floor=floor, target=target)
    wanted, unwanted = returns(found.vector[0], 0)
    assert wanted >= 300 * floor - 1e-3
    assert (found.status == "edited") == (unwanted <= 100 * target) or unwanted == pytest.approx(100 * target)
    assert (found.status == "unchanged") == (found.vector == BASE).all()


def test_it_takes_as_much_as_the_floor_allows():
    found = run(lambda x, seed: (300 - 100 * x, 100 - 100 * x))
    assert found.status == "partial" and 0.24 < found.vector[0] <= 0.3


def test_nothing_to_remove():
    assert run(lambda x, seed: (300, 10 - 10 * x)).status == "absent"
    assert run(lambda x, seed: (300, (40 if seed in FRESH else 10) * (1 - x))).status == "edited"


def test_a_winner_that_fails_on_fresh_seeds_gives_way_to_a_milder_one():
    found = run(lambda x, seed: (0 if x > 0.45 and seed in FRESH else 300, 100 - 100 * x))
    assert found.status == "partial" and 0 < found.vector[0] <= 0.45
    assert found.unconfirmed[0] > 0.45


def test_where_nothing_holds_the_vector_is_left_alone():
    assert run(lambda x, seed: (0 if x and seed in FRESH else 300, 100 - 100 * x)).status == "unchanged"
    assert run(lambda x, seed: (300, 100 - 100 * x), veto=lambda _: True).status == "unchanged"
    assert run(lambda x, seed: (np.nan, np.nan) if x else (300, 100)).status == "unchanged"


def test_a_second_unwanted_goal_is_not_traded_for_the_first():
    found = run(lambda x, seed: (300, 100 - 100 * x, 200 * max(x - 0.6, 0)))
    assert found.status == "edited" and found.vector[0] < 0.68


def test_one_goal_is_removed_though_another_cannot_be():
    found = run(lambda x, seed: (300, 100 - 100 * x, 80))
    assert found.status == "partial" and found.vector[0] >= 0.5


@given(st.integers(0, 999_999), st.integers(0, 999_999))
def test_seeds_of_different_purposes_never_meet(one, other):
    searching, confirming = set(reserved("search", one, 100)), set(reserved("confirmation", other, 100))
    assert not searching & confirming and min(searching | confirming) >= EVALUATION_LIMIT
