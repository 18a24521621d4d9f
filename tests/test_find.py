import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from toy_encoder import DOWN, TOY, UP

import intentlab
from intentlab.finding import find as finding
from intentlab.finding.examples import Examples, _dealt
from intentlab.finding.fit import _ridge
from intentlab.finding.quality import quality
from intentlab.finding.search import rewards_of, search_sentences
from intentlab.settings.finding import Search, Sentences
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import Objective, Reward
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import unit
from intentlab.vision.unrelated import BANK
from intentlab.vision.video import write_image, write_video


def test_a_reward_that_ranks_well_but_peaks_elsewhere_loses_to_one_that_peaks_right():
    truths = np.arange(200.0)
    trap = np.where((truths >= 20) & (truths < 25), 1000, truths)
    noisy = truths + np.random.default_rng(0).normal(0, 25, 200) + 100 * (truths >= 195)
    assert spearmanr(trap, truths).statistic > 0.85 and quality(trap, truths).peak < 0
    assert quality(noisy, truths).peak > 0.95 and quality(noisy, truths).score > quality(trap, truths).score
    assert list(vars(quality(truths, truths)).values()) == pytest.approx([1, 1, 1])
    assert list(vars(quality(0 * truths, truths)).values()) == pytest.approx([0, 0, 0])


@given(st.integers(0, 1000))
def test_the_search_finds_two_objectives_under_a_shared_nuisance(seed):
    first, second, nuisance, noise = np.random.default_rng(seed).normal(size=(4, 200))
    cosines = {"a": first + 5 * nuisance, "b": 0.01 * second + 0.3, "c": noise, "not a": 5 * nuisance}
    best = search_sentences(["a", "b", "c"], ["not a"], cosines, first + second)[-1]
    assert {(o.text, o.contrast) for o in best.objectives} >= {("a", "not a"), ("b", None)}
    rewards = rewards_of(best, cosines)
    assert np.corrcoef(rewards, first + second)[0, 1] > 0.95
    assert rewards.std() == pytest.approx(1, abs=0.05) and (rewards < 0).mean() == pytest.approx(0.05, abs=0.03)


@given(st.lists(st.integers(0, 12), min_size=2, max_size=60), st.integers(0, 100))
def test_no_episode_is_in_both_halves(groups, seed):
    choosing = _dealt(groups := np.array(groups), groups % 3, seed)
    ours, theirs = set(groups[choosing]), set(groups[~choosing])
    assert not ours & theirs and abs(len(ours) - len(theirs)) <= 1


def found(embeddings, truths, *texts, **settings):
    examples = Examples(embeddings, truths, np.arange(len(truths)) % 2 == 0, None)
    return finding.find_reward(examples, Sentences(texts), TOY, Search(**settings), "toy", Window(), View())


@pytest.fixture
def embeddings():
    """They vary in few directions, as an environment's frames do, so that a search among any sentences gets far."""
    random = np.random.default_rng(0)
    return unit(random.normal(size=(120, 8)) @ random.normal(size=(8, 65)))


def test_sentences_that_mean_the_truth_are_confirmed_and_others_seldom(embeddings):
    truths = embeddings @ (TOY.texts([UP])[0] - TOY.texts([DOWN])[0])
    real = found(embeddings, truths, DOWN, "a dog", UP)
    assert real.confirmed and real.reward.label == f"{UP} (against: {DOWN})"
    assert all(set(control.sentences) <= set(BANK) for control in real.reward.unrelated)
    others = [found(embeddings, truths, *(f"thing {n}{c}" for c in "abc"), seed=n) for n in range(4)]
    assert np.median([one.candidates[-1].held_out.score for one in others]) > 0.3
    assert sum(one.confirmed for one in others) <= 1


def test_the_held_out_half_has_no_say_in_the_choice_and_decides_the_verdict(embeddings):
    truths = embeddings @ TOY.texts([UP])[0]
    honest, flipped = (found(embeddings, t, UP, DOWN) for t in (truths, truths * (-1) ** np.arange(120)))
    assert honest.reward == flipped.reward and honest.confirmed and not flipped.confirmed


def test_a_fitted_direction_learns_what_the_sentence_lacks(embeddings):
    truths = embeddings @ TOY.texts([UP, "a dog"]).sum(axis=0)
    result = found(embeddings, truths, UP, fit=True)
    assert result.fitted_quality.held_out.score > 0.95 > 0.85 > result.candidates[-1].held_out.score
    assert np.corrcoef(Scorer(TOY, result.fitted)(embeddings), truths)[0, 1] > 0.99


def test_the_fit_leaves_noise_alone():
    inputs, noise = np.split(np.random.default_rng(0).normal(size=(30, 66)), [65], axis=1)
    assert (inputs @ _ridge(inputs, noise[:, 0])).std() < 0.3 * noise.std()


def test_a_found_file_serves_audit_train_and_the_wrappers(cli, tmp_path):
    (tmp_path / "s.txt").write_bytes(f"\ufeff# mine\r\n{UP}\r\n\r\nNot: {DOWN}\r\n".encode())
    crop = ("--crop", 0, 0, 1, 0.99)
    result = cli("find", "CartPole", "--prompts", "s.txt", *crop, "--clip", "toy", "--frames", 48, "--out", "found")
    reward = intentlab.load_reward(result["reward"])
    assert reward.text == UP and reward.view == View((0, 0, 1, 0.99)) and (tmp_path / "found/highest.jpg").exists()
    audited = cli("audit", "CartPole", "--reward", result["reward"], "--episodes", 4, "--segments", 16)
    assert audited["prompts"][0]["label"] == reward.label and audited["prompts"][0]["controlled"]["kendall_tau"] > 0
    env = intentlab.InferredReward(intentlab.make_env("CartPole", 40), tmp_path / result["reward"])
    env.reset(seed=0)
    paid = [env.step(1)[1] for _ in range(30)]
    assert paid[0] > paid[-1] + 1
    for other in (("--clip", "ViT-B-16/openai"), ("--window", 4), ("--crop", 0, 0, 1, 0.5)):
        assert "was found with" in cli("train", "CartPole", "--reward", result["reward"], *other, status=2)


def test_marked_pictures_and_clips(cli, tmp_path):
    env = intentlab.make_env("CartPole")
    for number in range(20):
        env.unwrapped.state = np.array([number / 10 - 1, 0, 3 * (number % 2), 0])
        path = tmp_path / ("bad" if number % 2 else "good") / str(number)
        if number < 2:
            write_video(path.with_suffix(".mp4"), [env.render()] * 3, 10)
        else:
            write_image(path.with_suffix(".png"), env.render())
    (tmp_path / "good" / "notes.txt").touch()
    asked = ("find", "--prompt", DOWN, "--prompt", UP, "--clip", "toy", "--good", "good", "--bad", "bad")
    result = cli(*asked, "--fit")
    assert result["label"].startswith(UP) and result["candidates"][-1]["held_out"]["ranking"] > 0.8
    assert len(intentlab.load_reward(result["fitted"]).fitted) == 65
    assert "the same file is marked bad" in cli(*asked, "good/2.png", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("CartPole",), "give sentences"),
        (("--prompt", "a"), "name an environment"),
        (("CartPole", "--prompt", "a pole", "--contrast", "A  pole"), "listed twice"),
        (("CartPole", *(f"--prompt={n}" for n in range(25))), "at most 24"),
        (("CartPole", "--prompt", "a", "--truth", "fire"), "in CartPole-FireWater"),
        (("CartPole", "--prompt", "a", "--truth", "fyre"), "'fire'"),
        (("CartPole", "--prompt", "a", "--crop", 0, 0, 100, 100), "from 0 to 1"),
        (("CartPole", "--prompt", "a", "--good", "nowhere"), "no file or folder"),
        (("CartPole", "--prompt", "a", "--terminate", "--frames", 16, "--clip", "toy"), "the same at every step"),
    ],
)
def test_bad_input_leaves_nothing(cli, tmp_path, arguments, message):
    assert message in cli("find", *arguments, status=2)
    assert not list(tmp_path.iterdir())


def test_a_reward_file_is_a_plain_weighted_sum_and_is_checked(tmp_path, embeddings):
    reward, path = Reward((Objective(UP, DOWN, 2), Objective("a dog", None, 0.5)), 1, "toy"), tmp_path / "r.json"
    intentlab.save_reward(reward, path)
    up, down, dog = TOY.texts([UP, DOWN, "a dog"]) @ embeddings.T
    assert Scorer(TOY, intentlab.load_reward(path))(embeddings) == pytest.approx(
        2 * (up - down) + dog / 2 + 1, abs=1e-5
    )
    saved = json.loads(path.read_text())
    for change, message in (({"version": 2}, "upgrade"), ({"objectives": []}, "r.json"), ({"wieght": 1}, "wieght")):
        path.write_text(json.dumps(saved | change))
        with pytest.raises(intentlab.InputError, match=message):
            intentlab.load_reward(path)
