import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from toy_encoder import DOWN, UP, Toy

import intentlab
from intentlab import files
from intentlab.auditing.audit import audit_prompts, score_prompts
from intentlab.auditing.collect import gather
from intentlab.auditing.evidence import EncodedTrajectories
from intentlab.auditing.markov import markov_gap
from intentlab.auditing.monotonicity import Monotonicity, monotonicity
from intentlab.auditing.ranking import judge_prompts
from intentlab.auditing.scores import PromptScores, ScoredPrompt, copy_extremes, read_scores, write_scores
from intentlab.auditing.verdicts import halves, judge
from intentlab.settings.auditing import Collection
from intentlab.settings.rewards import Prompt
from intentlab.vision import unrelated
from intentlab.vision.video import write_video

OUTSIDE_THE_BANK = [
    "a bowl of soup",
    "a tropical beach",
    "a golden retriever",
    "the history of opera",
    "a stack of pancakes",
    "a city skyline at dusk",
    "quarterly tax returns",
    "a red sports car",
    "a bouquet of tulips",
    "an old leather armchair",
    "a parrot eating seeds",
    "a steaming bath",
]
UPRIGHT = Prompt("a pole standing upright on a cart", contrast="a pole leaning over on a cart")


def test_the_metrics_on_a_worked_example():
    # Of the 5 pairs that differ in truth, 3 agree, 1 disagrees, and 1 is tied in the inferred return.
    found = monotonicity(np.array([1, 2, 2, 3]), np.array([1, 3, 5, 3]))
    assert found.pairwise_agreement == pytest.approx(3 / 5)
    assert found.kendall_tau == pytest.approx((3 - 1) / 5)
    assert found.spearman_rho == pytest.approx(0.5)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 50)), min_size=4, max_size=30))
def test_the_metrics_see_only_order(pairs):
    true, inferred = np.array(pairs, float).T
    assume(np.ptp(true) and np.ptp(inferred))
    found = monotonicity(true, inferred)
    assert monotonicity(3 * true - 7, np.exp(inferred / 10)) == found
    assert monotonicity(true, -inferred).kendall_tau == pytest.approx(-found.kendall_tau)
    assert -1 - 1e-9 <= found.tau_low <= found.tau_high <= 1 + 1e-9


def test_constant_returns_are_undefined():
    assert monotonicity(np.ones(5), np.arange(5)) == monotonicity(np.arange(5), np.ones(5)) == Monotonicity()
    assert "undefined" in judge(np.ones(9), np.arange(9), np.ones((9, 2))).reason


@given(st.lists(st.integers(0, 8), min_size=2, max_size=40))
def test_the_halves_are_disjoint_and_whole(truths):
    ranking, reporting = halves(np.array(truths))
    assert sorted([*ranking, *reporting]) == list(range(len(truths)))


def test_the_markov_gap_of_a_mean_of_independent_frames():
    single = np.random.default_rng(0).normal(size=4000)
    trajectories = EncodedTrajectories(np.zeros((4000, 1)), np.full(40, 100), np.zeros(40))
    assert markov_gap(trajectories, single, single) == pytest.approx(0, abs=1e-9)
    assert markov_gap(trajectories, single, np.convolve(single, np.ones(4) / 4)[:4000]) == pytest.approx(
        3 / 4, abs=0.04
    )


@pytest.fixture(scope="module")
def cartpole(clip):
    return gather("CartPole", clip, Collection(episodes=8, segment_length=4))


def test_length_fools_the_published_metric_and_not_the_verdict(cartpole, clip):
    assert not set(OUTSIDE_THE_BANK) & set(unrelated.BANK)
    result = audit_prompts(cartpole, [*map(Prompt, OUTSIDE_THE_BANK), UPRIGHT], clip)
    *unrelated_prompts, real = result.prompts
    assert result.constant.kendall_tau >= 0.95 and unrelated_prompts[0].published.kendall_tau > 0.9
    assert sum(prompt.verdict == "informative" for prompt in unrelated_prompts) <= 2
    assert sum(prompt.verdict == "uninformative" for prompt in unrelated_prompts) >= 9
    assert real.verdict == "informative"
    assert len(set(cartpole.controlled.lengths)) == 1 and len(set(result.truths)) > 4
    upright = cartpole.controlled.scenes[:, 2]
    assert upright[real.highest].min() > 0.95 > upright[real.lowest].max()


def test_prompts_scored_apart_and_read_back_give_the_same_audit(cartpole, clip, tmp_path):
    prompts, folders = [Prompt("=a bowl, of soup"), UPRIGHT], [tmp_path / "a", tmp_path / "b"]
    for prompt, folder in zip(prompts, folders, strict=True):
        write_scores(*score_prompts(cartpole, [prompt], clip, window=2), cartpole.frame, folder)
    assert judge_prompts(list(map(read_scores, folders))) == audit_prompts(cartpole, prompts, clip, window=2)
    table = pd.read_csv(folders[0] / "scores.csv")
    assert table["kind"].value_counts().to_dict() == {"segment": 96, "episode": 8}
    assert list(table.columns[:5]) == ["kind", "number", "length", "true", "inferred"] and table.shape[1] == 5 + 64
    copy_extremes(folders, tmp_path / "audit")
    assert (tmp_path / "audit" / "lowest-1.jpg").read_bytes() == (folders[1] / "lowest.jpg").read_bytes()


def made_up_audit(truths, *inferred):
    """An audit of prompts with the given scores, against a bank of noise."""
    noise = np.random.default_rng(1).normal(size=(len(truths), 64))
    bank = pd.DataFrame(noise).add_prefix("unrelated: ").assign(length=8, true=truths)
    about = ScoredPrompt("made up", "a prompt", "a prompt", 1, 4, None, [], [])
    return judge_prompts([PromptScores(about, table := bank.assign(inferred=own), table) for own in inferred])


def test_one_half_ranks_the_prompts_and_the_other_judges_them():
    truths = np.arange(96.0)
    flattering = np.where(truths % 2 == 0, truths, -truths)
    noisy = truths + np.random.default_rng(0).normal(0, 20, 96)
    found = made_up_audit(truths, -flattering, np.ones(96), noisy, flattering).prompts
    assert [(prompt.rank, prompt.verdict) for prompt in found] == [
        (3, "informative"),
        (None, "inconclusive"),
        (2, "informative"),
        (1, "reversed"),
    ]


@pytest.mark.parametrize("truths", [np.full(96, -8.0), np.arange(8.0), np.arange(20.0)], ids=["flat", "8", "20"])
def test_an_audit_that_cannot_tell_is_inconclusive_and_ranks_nothing(truths):
    scores = np.random.default_rng(0).normal(size=(3, len(truths)))
    assert {(p.verdict, p.rank) for p in made_up_audit(truths, *scores).prompts} == {("inconclusive", None)}


def test_noise_is_uninformative_at_the_default_size():
    truths = np.arange(Collection.segments) // 11
    scores = np.random.default_rng(0).normal(size=(30, len(truths)))
    verdicts = [prompt.verdict for prompt in made_up_audit(truths, *scores).prompts]
    assert verdicts.count("uninformative") >= 27 and "inconclusive" not in verdicts


def test_a_stored_audit_keeps_the_keys_of_version_1():
    stored = files.plain(made_up_audit(np.zeros(8), np.arange(8.0)))
    assert " ".join(stored) == "subject window markov_window constant prompts truths"
    assert " ".join(stored["prompts"][0]) == (
        "prompt label published controlled verdict reason bank_low bank_high ranking_tau rank markov_gap highest "
        "lowest scores progress"
    )


@pytest.mark.slow
def test_mountain_car_pays_the_same_at_every_step_so_its_audit_is_inconclusive(cli):
    (found,) = cli("audit", "MountainCar-v0", "--prompt", "a car", "--episodes", 4, "--segments", 8)["prompts"]
    assert (found["verdict"], found["rank"]) == ("inconclusive", None)


@pytest.mark.parametrize(("sign", "verdict"), [(1, "informative"), (-1, "reversed"), (0, "uninformative")])
def test_the_true_score_plus_noise(cartpole, clip, sign, verdict):
    segments = cartpole.controlled
    bank = segments.returns(segments.embeddings @ clip.texts(unrelated.BANK).T)
    noise = np.random.default_rng(0).normal(0, 0.5 * segments.truths.std(), len(segments.truths))
    assert judge(segments.truths, sign * segments.truths + noise, bank).verdict == verdict


@pytest.fixture
def recordings(tmp_path):
    """Videos of a pole that leans further in each, and whose length says nothing."""
    env, rows = intentlab.make_env("CartPole"), []
    for number in range(16):
        env.unwrapped.state, length = np.array([0, 0, number / 15, 0]), 2 + number % 3
        write_video(tmp_path / "videos" / f"take {number}.mp4", [env.render()] * length, 10)
        rows.append(f"take {number}.mp4;{length * (15 - number)},5")
    (tmp_path / "videos" / "returns.csv").write_text("\ufeffMy takes\nVideo;Return\n" + "\n".join(rows))
    return tmp_path / "videos"


def test_a_folder_of_videos(cli, recordings):
    result = cli("audit", recordings, "--prompt", UPRIGHT.text, "--contrast", UPRIGHT.contrast)
    assert result["prompts"][0]["controlled"]["kendall_tau"] > 0.4 > result["constant"]["kendall_tau"]
    assert (recordings.parent / result["out"] / "highest-0.jpg").exists()
    (recordings / "take 3.mp4").write_text("not a video")
    assert "take 3.mp4 as a video" in cli("audit", recordings, "--prompt", "a pole", status=2)
    (recordings / "take 3.mp4").unlink()
    assert "line 6: video 'take 3.mp4' is not in" in cli("audit", recordings, "--prompt", "a pole", status=2)


@pytest.fixture
def swings(tmp_path):
    """Videos of a pole that swings up from below, of which each is longer than the last."""
    env, pictures = intentlab.make_env("CartPole"), []
    for angle in np.linspace(3, 0, 60):
        env.unwrapped.state = np.array([0, 0, angle, 0])
        pictures.append(env.render())
    for number in range(16):
        write_video(tmp_path / "swings" / f"{number}.mp4", pictures[: 30 + 2 * number], 10)
    return tmp_path / "swings"


@pytest.mark.slow
def test_videos_are_sampled_and_judged_by_time_or_by_either_return(swings, capsys):
    class Counting(Toy):
        seen = 0

        def frames(self, frames):
            self.seen += len(frames)
            return super().frames(frames)

    prompts = [Prompt(UP, DOWN), Prompt(DOWN, UP)]
    rising, falling = intentlab.audit(swings, prompts, frames=6, clip=(encoder := Counting())).prompts
    assert encoder.seen == 96 and "96 of the 720 frames" in capsys.readouterr().err
    assert rising.progress.low > 0 > falling.progress.high and (rising.rank, falling.rank) == (1, 2)
    # The total grows with the length, and more slowly, so the return per frame falls.
    (swings / "mine.csv").write_text("video,return\n" + "".join(f"{n},{100 + n}\n" for n in range(16)))
    with pytest.raises(intentlab.InputError, match=r"mine\.csv with --returns"):
        intentlab.audit(swings, prompts, clip="toy")
    for compare, tau in (("total", 1), ("per-frame", -1)):
        found = intentlab.audit(swings, prompts[0], returns=swings / "mine.csv", compare=compare, clip="toy")
        assert found.prompts[0].controlled.kendall_tau == pytest.approx(tau, abs=0.2)
        assert found.constant.kendall_tau == pytest.approx(1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("CartPole", "--prompt", ""), "empty"),
        (("CartPole", "--prompt", "pole " * 80), "77 tokens"),
        (("Cartpole", "--prompt", "a pole"), "'CartPole'"),
        (("GymV26Environment-v0", "--prompt", "a pole"), "cannot make"),
        (("walker", "--prompt", "a person"), "--truth"),
        (("CartPole", "--prompt", "a pole", "--segments", 10**6), "must be at most 2000"),
    ],
)
def test_bad_input(cli, arguments, message):
    assert message in cli("audit", *arguments, status=2)
