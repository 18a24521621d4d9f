"""The searches' logic, on landscapes whose answer is known."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from intentlab.editing import tuning
from intentlab.editing.bound import least_return
from intentlab.editing.candidates import Directions
from intentlab.editing.guarded import PARTS, search
from intentlab.editing.seeds import reserved
from intentlab.editing.trials import extrapolated, preview_steps
from intentlab.settings.base import EVALUATION_LIMIT
from intentlab.settings.editing import Guard, Tuning

# A vector is (x, y). The line runs along x from the unedited vector, and local steps keep to their y.
BASE = np.array([0, 1], np.float32)
LINE = np.column_stack([np.linspace(0.1, 1, 10), np.ones(10)]).astype(np.float32)
FRESH = reserved("confirmation", 0, 10)


def landscape(scores, goals):
    """Trials and proposals in which `scores(x, y, seed)` gives the returns and then the change."""

    def whole(z, seeds):
        return np.array([[scores(*vector, seed) for seed in seeds] for vector in z.tolist()], float)

    trials = SimpleNamespace(
        whole=whole,
        preview=lambda z, turn=0, _=False: whole(z, [turn])[:, 0],
        seeds=[0, 1, 2],
        base_rewards=np.empty((0, goals)),
        start_counting=lambda: None,
        rollouts=lambda **_: 0,
        steps=300,
        base_length=300,
        population=24,
    )
    proposals = SimpleNamespace(
        base=BASE,
        line=lambda: LINE,
        ways=lambda: np.array([[0, -1]], np.float32),
        directions=lambda start: Directions(*np.array([[[0.5, 0]]] * 2)),
        project=lambda z: z.clip([0, -1], 1).astype(np.float32),
        scaled=lambda z, shares: (BASE + np.outer(shares, z - BASE)).clip(-1, 1).astype(np.float32),
    )
    return trials, proposals


def run(returns, veto=lambda _: False, states=None, **settings):
    """`returns(x, seed)` gives the wanted return and then the unwanted ones. An edit's change is its x."""
    goals = len(returns(0, 0))
    trials, proposals = landscape(lambda x, y, seed: (*returns(x, seed), x), goals)
    rewards = np.eye(goals) if states is None else np.array(states)
    return search(trials, proposals, Guard(**settings), rewards, ("line", "local"), veto)


@given(st.floats(0, 300), st.floats(0, 100), st.floats(0.5, 1), st.floats(0, 0.9))
def test_the_floor_holds_and_the_status_is_true(cost, gain, floor, target):
    def returns(x, seed):
        return 300 - cost * x, 100 - gain * x

    found = run(returns, floor=floor, target=target, rounds=2)
    wanted, unwanted = returns(found.vector[0], 0)
    assert wanted >= 300 * floor - 1e-3
    assert (found.status == "edited") == (unwanted <= 100 * target) or unwanted == pytest.approx(100 * target)
    assert (found.status == "unchanged") == (found.vector == BASE).all()


def test_it_takes_as_much_as_the_floor_allows():
    found = run(lambda x, seed: (300 - 100 * x, 100 - 100 * x))
    assert found.status == "partial" and 0.2 < found.vector[0] <= 0.3


def test_it_goes_on_to_the_aim_and_changes_no_more_than_that_needs():
    def returns(x, seed):
        return 300, max(100 - 200 * x, 0)

    assert run(returns).vector[0] == pytest.approx(0.5)
    assert run(returns, aim=0.5).vector[0] == pytest.approx(0.3)


def test_an_edit_that_relapses_on_some_seeds_gives_way_to_one_that_does_not():
    found = run(lambda x, seed: (300, 100 if x < 0.15 or (x < 0.45 and seed == FRESH[0]) else 0))
    assert found.status == "edited" and found.vector[0] >= 0.45


def test_another_way_is_tuned_before_it_is_judged():
    def scores(x, y, seed):
        return (300, 100, 0) if y > 0 else (200 + 100 * min(x / 0.6, 1), 0, 1)

    def status(*parts):
        return search(*landscape(scores, 2), Guard(), np.eye(2), parts).status

    line, *_, ways, local = PARTS
    assert (status(line, local), status(line, ways), status(line, ways, local)) == ("unchanged", "unchanged", "edited")


def test_goals_that_overlap_in_every_state_are_impossible_and_not_searched():
    found = run(lambda x, seed: (300, 240), states=[[1, 0.8], [0.5, 0.4]])
    assert (found.status, found.frontier, found.bounds) == ("impossible", [], pytest.approx([0.9]))
    assert run(lambda x, seed: (300, 240), states=[[1, 0.8], [0.95, 0.1]]).status == "unchanged"
    assert run(lambda x, seed: (300, 240, 100 - 100 * x), states=[[1, 0.8, 0]]).status == "partial"


@given(st.integers(0, 1000), st.floats(0, 0.99))
def test_the_bound_is_the_optimum_of_the_linear_programme(seed, share):
    wanted, unwanted = np.random.default_rng(seed).random((2, 12))
    floor = share * wanted.max()
    # Shares of the time in each state, which sum to less than one where an episode ends early.
    best = scipy.optimize.linprog(unwanted, [-wanted, np.ones(12)], [-floor, 1])
    assert least_return(wanted, unwanted, 50 * floor, 50) == pytest.approx(50 * best.fun, abs=1e-3)


def test_a_preview_is_as_short_as_still_foretells_the_return():
    def reached_at(step):
        return np.tile(np.arange(300) >= step, (3, 1))[..., None].astype(float)

    assert extrapolated(reached_at(30)[:, :100], 300).tolist() == [[270]] * 3
    assert [preview_steps(reached_at(step), np.full(3, 300), 300) for step in (30, 85, 200)] == [100, 150, 300]
    assert preview_steps(reached_at(0), np.array([300, 300, 290]), 300) == 300


@pytest.mark.parametrize(
    ("on_fresh_seeds", "vetoed", "tuned"),
    [(1, False, True), (-1, False, False), (np.nan, False, False), (1, True, False)],
)
def test_tuning_climbs_and_keeps_only_a_gain_that_is_confirmed(on_fresh_seeds, vetoed, tuned):
    def scores(x, y, seed):
        return 100 + (x and 100 * (on_fresh_seeds if seed in FRESH else 1) * (0.7 - abs(x - 0.7))), 0

    found = tuning.search(*landscape(scores, 1), BASE[None], Tuning(), lambda _: vetoed)
    assert found.vector[0] == (pytest.approx(0.7, abs=0.02) if tuned else 0)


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


def test_the_costly_veto_is_asked_only_about_the_edit_that_would_be_chosen():
    asked = []
    found = run(lambda x, seed: (300, 100 if x < 0.15 or (x < 0.45 and seed == FRESH[0]) else 0), asked.append)
    assert np.array_equal(asked, [found.vector])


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
