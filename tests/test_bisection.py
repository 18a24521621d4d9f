import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intentlab
from intentlab.agents.rollouts import RolloutCache
from intentlab.editing.bisection import BisectionProblem, bisect
from intentlab.settings.editing import Bisection

Z1, Z2 = np.array([[1, 0.5]], np.float32), np.array([[0.3, -1]], np.float32)


def as_printed(response, settings):
    """Algorithm 1 line by line, with every rollout made."""
    low, high, target = settings.lower, settings.upper, settings.target * response(Z1[0])
    for _ in range(settings.max_steps):
        strength = (low + high) / 2
        z = Z1[0] - np.float32(strength) * Z2[0]
        achieved = response(z)
        if abs(achieved - target) < settings.tolerance:
            break
        low, high = (strength, high) if achieved > target else (low, strength)
    return z


@given(st.floats(0, 100), st.floats(-200, 200), st.floats(0, 50), st.floats(0.05, 0.95), st.integers(1, 100))
def test_ends_where_the_printed_algorithm_does_and_repeats_no_rollout(level, slope, ripple, target, max_steps):
    def response(z):
        return float(max(level + slope * (z[0] - 1) + ripple * np.sign(np.sin(40 * z[1])), 0))

    def arena(z, seeds):
        asked.append(z.tobytes())
        return np.array([[response(z[0])]])

    asked, settings = [], Bisection(target=target, max_steps=max_steps)
    (trace,) = bisect(arena, [BisectionProblem(Z1, Z2, [0], 0)], settings)
    assert (Z1[0] - np.float32(trace.strength) * Z2[0] == as_printed(response, settings)).all()
    assert len(asked) == len(set(asked)) == trace.rollouts


@pytest.mark.parametrize(
    ("response", "stop", "strength"),
    [
        (lambda x: 0.0, "tolerance", 0),
        (lambda x: 100 - 200 * x, "tolerance", 0.25),
        (lambda x: 100.0, "stalled", 1),
        (lambda x: 100.0 if x == 0 else np.nan, "diverged", 0.5),
    ],
)
def test_why_it_stopped(response, stop, strength):
    (trace,) = bisect(
        lambda z, _: np.array([[response(z[0, 1] - 0.5)]]), [BisectionProblem(Z1, Z2, [0], 0)], Bisection()
    )
    assert (trace.stop, trace.strength) == (stop, pytest.approx(strength, abs=1e-6))


def test_searches_in_one_batch_end_as_they_do_alone(walker):
    names = ["move-ego-0-1", "move-ego-low-0-0"]
    tasks, standing = [walker.body.task(name) for name in names], intentlab.embed("move-ego-0-0")[None]
    problems = [BisectionProblem(standing, intentlab.embed(name)[None], [at], at) for at, name in enumerate(names)]

    def run(some):
        return bisect(RolloutCache.of_tasks(walker, tasks), some, Bisection(max_steps=4))

    assert run(problems) == run(problems[:1]) + run(problems[1:])
