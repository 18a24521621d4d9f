"""Controls, the verdict on a prompt, and the behaviours that are reached."""

from dataclasses import replace

import made_up
import numpy as np
import pandas as pd
import pytest
from toy_encoder import DOWN, UP

import intentlab
from intentlab.analysis.teaching import judge_teaching
from intentlab.api import training
from intentlab.envs.behaviours import BEHAVIOURS
from intentlab.envs.episodes import describe, play
from intentlab.reporting.reached_section import reached_section
from intentlab.settings.rewards import Prompt
from intentlab.settings.training import Labelling
from intentlab.training.learner import Learner
from intentlab.training.spec import Run
from intentlab.vision.unrelated import BANK

RANDOM = [20, 22, 21]


@pytest.mark.parametrize(
    ("ours", "unrelated", "unfaithful", "taught"),
    [
        ([189, 200, 170], [164, 20, 60], 0, "yes"),
        ([189, 200, 150], [164, 20, 60], 0, "inconclusive"),
        ([500, 500, 500], [500, 500, 500], 0, "no"),
        ([9, 10, 11], [1, 2, 3], 0, "no"),
        ([9, 10, 11], [1, 2, 3], 1, "inconclusive"),
        ([200, 200], [1, 2], 0, "inconclusive"),
    ],
)
def test_the_verdict(ours, unrelated, unfaithful, taught):
    assert judge_teaching(ours, RANDOM, unrelated, unfaithful).taught == taught


def test_a_prompt_that_is_no_better_than_unrelated_ones_seldom_gets_a_yes():
    trials = 100 + np.random.default_rng(0).exponential(50, (200, 2, 3))
    assert 3 <= sum(judge_teaching(ours, RANDOM, other).taught == "yes" for ours, other in trials) <= 17


def test_each_seeds_control_has_other_unrelated_sentences_in_the_prompts_form():
    run = Run("CartPole", (Prompt(UP, DOWN, templates=True),)).with_reward("unrelated")
    goals = [replace(run, seed=seed).goals[0] for seed in range(5)]
    assert len(set(goals)) == 5 and all(goal.templates and {goal.text, goal.contrast} <= set(BANK) for goal in goals)


def test_a_short_training_has_every_control_and_both_curves_and_resumes(tmp_path, monkeypatch):
    def train():
        settings = {"steps": 256, "horizon": 3, "labels": 64, "clip": "toy", "out": tmp_path}
        return intentlab.train("CartPole", UP, truth=lambda observations, _: 7 + 0 * observations[:, 0], **settings)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "judge_teaching", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        train()
    monkeypatch.setattr(training, "train_run", None)
    result, curves = train(), pd.read_csv(tmp_path / "curves.csv")
    assert result.returns == dict.fromkeys(["inferred", "unrelated", "true", "random"], [21] * 3) | {"constant": [21]}
    assert result.taught == "no" and result.video.exists() and result.curves.exists()
    ours = curves[curves.reward == "inferred"]
    assert ours.groupby("seed").size().tolist() == [11] * 3 and ours.inferred_return.between(0.001, 3).all()


def test_a_conditioned_policy_sees_nearly_equal_goals_far_apart_and_takes_raw_embeddings():
    toy, labelling = intentlab.load_encoder("toy"), Labelling(24, 4, 36, 8)
    shared = intentlab.Objective("a cart", weight=50)
    goals = [intentlab.Reward((shared, intentlab.Objective(text)), clip="toy") for text in (UP, DOWN)]
    learner = Learner(Run("CartPole", goals, steps=1, horizon=5, labelling=labelling), toy)
    policy = learner.learn()
    seen = policy.extract_features(policy.obs_to_tensor(np.pad(learner.goals, [(0, 0), (4, 0)]))[0])
    assert learner.goals[0] @ learner.goals[1] > 0.999 and float((seen[0] - seen[1]).norm()) == pytest.approx(2, 0.01)


def test_a_controller_that_parks_under_the_fire_reaches_that_and_not_the_water():
    def parking(place):
        return lambda seen: int((seen - [place, 0, 0, 0]) @ [0.5, 1, 10, 2] > 0)

    env = intentlab.make_env("CartPole-FireWater", 400)
    parked = describe(play(env, parking(-1.6), 0), 0.02)
    assert BEHAVIOURS["fire"].reached(parked) and not BEHAVIOURS["water"].reached(parked)
    fallen = describe(play(env, lambda seen: int(seen[0] + seen[1] < -1.6), 0), 0.02)
    assert BEHAVIOURS["fire"].passes(fallen) and not BEHAVIOURS["fire"].reached(fallen)


def test_reached_csv_counts_seeds_by_their_episodes(tmp_path):
    (tmp_path / "video.mp4").touch()
    ours = made_up.trained(3, "Ant", measured={"yaw_rate": -2, "stayed_up": 1}, folder=tmp_path, truth="spin")
    ours[0][0].outcomes[0].rollouts[0] = replace(ours[0][0].outcomes[0].rollouts[0], drift=2.5)
    paper = made_up.trained(1, "Ant", prompt="theirs", measured={"yaw_rate": 0.9, "stayed_up": 1}, folder=tmp_path)
    content = reached_section(tmp_path / "out", ours + paper, ["spin"] * 4)
    (row,) = pd.read_csv(tmp_path / "out/tables/reached.csv").to_dict("records")
    expected = {"behaviour": "spin", "reached": 2, "seeds": 3, "reward": "a prompt", "paper_reached": 0}
    assert expected.items() <= row.items() and len(list(tmp_path.glob("out/pages/*/*.mp4"))) == 4
    assert "“spin” on 2 of 3 seeds" in content.findings[0]
