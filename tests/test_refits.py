import dataclasses

import numpy as np
import pytest
from stable_baselines3 import DQN
from toy_encoder import TOY, UP

import intentlab
from intentlab.training import learner
from intentlab.training.algorithms.dqn import Dqn
from intentlab.training.spec import Labelling, Run

PROMPTS = (intentlab.Prompt(UP), intentlab.Prompt("a cart"))
RUN = Run("CartPole", PROMPTS[:1], algo="dqn", steps=1024, horizon=30, labelling=Labelling(24, 4, 36, 8))


def replays(monkeypatch, run, surrogates):
    """The replay buffer's rewards at the end of a run whose refits make each of `surrogates` in turn."""
    with monkeypatch.context() as patch:
        patch.setattr(DQN, "train", lambda *_, **__: None)  # so that what the agent does is the same in every run
        trained, waiting = learner.Learner(run, TOY), iter(surrogates)
        fitted = trained._fit()
        trained._fit = lambda: (lambda factor: lambda scenes: factor * fitted(scenes))(next(waiting))
        trained._refit = lambda *_: setattr(trained, "surrogate", trained._fit())
        trained.learn()
    return trained.state.model["replay/rewards"]


@pytest.mark.parametrize("capacity", [25_000, 150])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"window": intentlab.Window(4)},
        {"window": intentlab.Window(4, "future"), "prompts": PROMPTS, "horizon": None},
    ],
)
def test_replay_holds_the_rewards_that_the_latest_surrogate_would_have_paid(monkeypatch, changes, capacity):
    monkeypatch.setattr(Dqn, "replay_steps", capacity)
    run = dataclasses.replace(RUN, **changes)
    refitted, throughout = (replays(monkeypatch, run, factors) for factors in ([0.2, 0.5, 0.7, 1], [1] * 4))
    assert len(refitted) == min(capacity, 256) and np.ptp(throughout) > 0.1
    np.testing.assert_allclose(refitted, throughout, atol=1e-4)


def test_a_refit_of_dqn_plays_half_of_its_episodes_with_exploration(monkeypatch):
    play, varied = learner.play, []

    def watched(env, policy, seed):
        observation, _ = env.reset(seed=seed)
        varied.append(len({int(policy(observation)) for _ in range(400)}) > 1)
        return play(env, policy, seed)

    monkeypatch.setattr(learner, "play", watched)
    learner.Learner(RUN, TOY).learn()
    assert varied[:18] == [False, True] * 9  # the episodes after those choose the best policy
