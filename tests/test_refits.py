import dataclasses

import numpy as np
import pytest
from stable_baselines3 import DQN
from toy_encoder import TOY, UP

import intentlab
from intentlab.training import learner
from intentlab.training.algorithms.dqn import Dqn
from intentlab.training.labels import Labels, Surrogate, coverage
from intentlab.training.policies import save_policy
from intentlab.training.spec import Labelling, Run
from intentlab.vision.prompts import Scorer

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


def test_dqn_ends_with_the_policy_that_earned_most_and_a_wider_saved_one_still_loads(monkeypatch, tmp_path):
    def balancing(policy):
        """Value a push by the pole's angle plus its rate, which holds the pole up for over 100 steps."""
        first, second, last = (layer.weight.data.zero_() for layer in policy.q_net.q_net[::2])
        first[0, 2:], first[1, 2:], second[0, 0], second[1, 1], last[1, 0], last[0, 1] = 1, -1, 1, 1, 1, 1
        for layer in policy.q_net.q_net[::2]:
            layer.bias.data.zero_()

    def train(model, **_):
        weights = learner._weights_of(model.policy)
        weights[:] = 0  # which always pushes left
        if model.num_timesteps == 1280:
            balancing(model.policy)

    run = Run("CartPole", reward="true", algo="dqn", steps=2048, horizon=100)
    with monkeypatch.context() as patch:
        patch.setattr(DQN, "train", train)
        patch.setitem(Dqn.policy_settings, "net_arch", [256, 256])
        trained = learner.Learner(run, TOY)
        save_policy(trained.learn(), run, trained.env.action_space, tmp_path)
    assert learner.play(trained.env, learner.greedy(intentlab.load_policy(tmp_path)), 0).rewards.sum() == 100


def test_a_smoothed_surrogate_keeps_the_trend_and_loses_the_ripples():
    scorer, places = Scorer(TOY, PROMPTS[0]), np.linspace(-2.4, 2.4, 240)[:, None]
    trend, ripples = 0.1 * places, 0.05 * np.sin(14 * places)
    faithful = Surrogate(Labels(places, (trend + ripples) * scorer.directions[0]), np.ones(1), [scorer], False)
    for surrogate, expected in ((faithful, trend + ripples), (faithful.smoothed(), trend)):
        assert np.abs(scorer(surrogate(places)) - expected[:, 0])[20:-20].max() < 0.01


def test_crowded_scenes_count_for_the_area_that_they_cover():
    grid = np.stack(np.meshgrid(*[np.arange(10.0)] * 2), axis=-1).reshape(-1, 2)
    scenes = np.concatenate([grid + 5, grid / 10])  # the second hundred cover a hundredth of the first's area
    assert coverage(scenes)[100:].sum() == pytest.approx(1 / 101)
