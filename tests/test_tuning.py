"""Tuning, bounds and strong pairs on an agent whose behaviour can be worked out by hand."""

import numpy as np
import pytest
from outside import Line, far_right, line_agent, right

import intentlab
from intentlab.api.workbench import goals_of
from intentlab.editing.pairs import strong_pairs
from intentlab.settings.base import EVALUATION_LIMIT
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import STEERING_MODEL
from intentlab.tasks.names import REGISTERED


def ledge(observations, actions):
    """The best place is 0.4, but the broad, lower plateau on the left wins equation 3."""
    x = observations[:, 0]
    return np.where(np.abs(x - 0.4) < 0.02, 1, 0.7 * (np.abs(x + 0.4) < 0.25))


def test_tuning_finds_the_best_place_whatever_the_evaluation_seeds(tmp_path):
    agent = line_agent()
    tuned = intentlab.tune(ledge, agent=agent, weighting="plain", rounds=1, out=tmp_path)
    assert tuned.status == "edited" and tuned.wanted.base < 28 and tuned.wanted.edited > 35
    assert (tuned.side_effects[0].base, tuned.side_effects[0].edited) == pytest.approx((-0.4, 0.4), abs=0.05)
    np.testing.assert_allclose(
        intentlab.rollout(tmp_path / "edit.json", agent=agent).episodes.states.observation[:, -1], 0.4, atol=1e-5
    )
    assert not any("not met" in note for note in tuned.notes)
    again = intentlab.tune(ledge, agent=agent, weighting="plain", rounds=1, seeds=[9])
    assert (again.vector == tuned.vector).all()


def test_a_tuning_that_does_worse_on_the_evaluation_seeds_is_given_up():
    class Walled(Line):
        """On a user's seeds the point cannot go right."""

        def reset(self, *, seed=None, options=None):
            self.walled = seed < EVALUATION_LIMIT
            return super().reset(seed=seed)

        def step(self, action):
            return super().step(np.minimum(action, 0) if self.walled else action)

    tuned = intentlab.tune(ledge, agent=line_agent(Walled), weighting="plain", rounds=0)
    assert tuned.status == "unchanged" and "given up" in tuned.reason and tuned.wanted.edited == tuned.wanted.base > 20


def test_the_same_search_seed_gives_the_same_edit():
    one, other = (intentlab.edit(right, far_right, agent=line_agent(), seeds=[seed], observer=False) for seed in (0, 1))
    assert one.status == "edited" and (one.vector == other.vector).all()


def test_strong_pairs_are_those_that_the_agent_does_and_could_stop_doing(monkeypatch):
    def beyond(observations, actions, place):
        return (observations[:, 0] > place) * (0.94 + 0.06 * observations[:, 0])

    past, near_end = (
        intentlab.tasks.task.Term(name, beyond, (place,)) for name, place in (("past", 0.1), ("near_end", 0.5))
    )
    agent = line_agent()
    monkeypatch.setitem(REGISTERED, agent.name, REGISTERED.default_factory())
    intentlab.register_task(agent.name, "end", intentlab.Task.of(past, near_end))
    intentlab.register_task(agent.name, "left", lambda observations, actions: observations[:, 0] < 0)
    found = strong_pairs(goals_of(agent, STEERING_MODEL, Embedding()), ["end", "left"])
    # `end~past` is paid only where `end` is, and no relaxed task goes left.
    assert [(pair.wanted, pair.unwanted, pair.bound) for pair in found] == [("end~near_end", "end", pytest.approx(0))]
