"""Coverage, by seeded simulation. A method that covers 95% passes each check 999 times in 1,000."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from intentlab.analysis.intervals import Estimate, mean_interval, share_interval, tau_interval
from intentlab.auditing.monotonicity import monotonicity


def assert_covers(estimates, truth):
    covered = [found.low <= truth <= found.high for found in estimates if not np.isnan(found.low)]
    assert len(covered) > 100
    assert sum(covered) >= stats.binom.ppf(0.001, len(covered), 0.95), np.mean(covered)


@pytest.mark.parametrize("size", [2, 3, 5, 10, 100])
@pytest.mark.parametrize(
    "returns", [stats.norm(), stats.uniform(), stats.expon(), stats.lognorm(0.75)], ids=lambda d: d.dist.name
)
def test_a_mean_with_no_known_range_is_covered(returns, size):
    assert_covers(map(mean_interval, returns.rvs((500, size), random_state=size)), returns.mean())


@pytest.mark.parametrize("size", [2, 3, 5, 10, 48])
@pytest.mark.parametrize(
    "shares",
    [stats.beta(0.1, 0.1), stats.bernoulli(0.9), stats.beta(0.05, 2), stats.beta(5, 1)],
    ids=["all or nothing", "a rare collapse", "rare rewarding frames", "skewed"],
)
def test_a_bounded_return_is_covered(shares, size):
    samples = 200 * shares.rvs((200 if size < 48 else 110, size), random_state=size)
    assert_covers((mean_interval(sample, (0, 200)) for sample in samples), 200 * shares.mean())


def test_returns_of_all_or_nothing_get_the_exact_binomial_interval():
    found = mean_interval([500] * 8 + [0] * 2, (0, 500))
    assert (found.low / 500, found.high / 500) == pytest.approx((0.4439, 0.9748), abs=0.01)
    assert mean_interval([500] * 5, (0, 500)).low == pytest.approx(500 * 0.025 ** (1 / 5), rel=0.02)


def test_students_interval_against_a_table():
    found = mean_interval([1, 2, 3, 4, 5, np.nan])
    assert (found.mean, found.high - 3) == pytest.approx((3, 4.604 * np.sqrt(2.5 / 5)), rel=1e-4)
    assert mean_interval([1, 2, 3, 4, 5], bounds=(0, 1)) == found


@pytest.mark.parametrize("total", [1, 5, 44])
def test_a_share_is_covered(total):
    intervals = [share_interval(count, total) for count in range(total + 1)]
    for share in np.linspace(0.01, 0.99, 50):
        covering = [found.low <= share <= found.high for found in intervals]
        assert stats.binom.pmf(range(total + 1), total, share) @ covering >= 0.95


def correlated(random, size, rho):
    x = random.normal(size=size)
    return x, rho * x + np.sqrt(1 - rho**2) * random.normal(size=size)


PAIRS = {
    "independent": (0, lambda x, y, _: (x, y)),
    "correlated": (0.7, lambda x, y, _: (x, y)),
    "almost perfect": (0.99, lambda x, y, _: (x, y)),
    "a rare success": (0.8, lambda x, y, _: (1.0 * (x > 1.3), y)),
    "ties on both sides": (0.95, lambda x, y, _: (x.round(), y.round())),
    "high at both ends": (0, lambda x, y, _: (x, x**2)),
    "outliers": (0.995, lambda x, y, random: (x, np.where(random.random(len(x)) < 0.1, -y, y))),
}


@pytest.mark.parametrize("size", [4, 8, 30, 48])
@pytest.mark.parametrize("kind", PAIRS)
def test_kendalls_tau_is_covered(kind, size):
    random, (rho, change) = np.random.default_rng(size), PAIRS[kind]

    def draw(count):
        return change(*correlated(random, count, rho), random)

    assert_covers((tau_interval(*draw(size)) for _ in range(400)), stats.kendalltau(*draw(50_000)).statistic)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=3, max_size=30))
def test_tau_is_scipys_and_lies_in_an_interval_of_some_width(pairs):
    first, second = np.array(pairs).T
    found = tau_interval(first, second)
    assert found.mean == pytest.approx(stats.kendalltau(first, second).statistic, nan_ok=True)
    assert np.isnan(found.mean) or (-1 <= found.low <= found.mean <= found.high <= 1 and found.low < found.high)


def test_a_small_sample_is_never_shown_as_certain():
    shown = Estimate.shown
    assert shown(mean_interval([1.0])) == shown(mean_interval([1.0], (0, 1))) == "1.00"
    assert shown(mean_interval([0.1] * 4)) == "0.10"
    assert shown(mean_interval([1.0] * 4, (0, 1))).endswith(", 1.00]") and mean_interval([1] * 4, (0, 1)).low < 0.45
    assert shown(Estimate(0.0002, -0.0004, 0.0008)) == "0.000 [0.000, 0.001]"
    assert monotonicity(np.arange(4), np.arange(4)).tau_low < 0
