from dataclasses import replace

import numpy as np
import pytest
from conftest import HOSTILE

import intentlab
from intentlab.agents.load import as_agent
from intentlab.api import workbench
from intentlab.bodies.walker.body import Walker
from intentlab.goals.pose_index import pose_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.vision.video import write_image


def test_sentences_steer_the_agent_apart_by_pictures(cli):
    standing = cli("rollout", "looks:a person standing", "--seeds", 0, "--clip", DEFAULT_MODEL, "--no-video")
    low = cli("rollout", "looks:a person lying on their back", "--seeds", 0, "--clip", DEFAULT_MODEL, "--no-video")
    assert standing["returns"]["move-ego-0-0"] > 240 > low["returns"]["move-ego-0-0"]
    assert low["returns"]["lieonground-up"] > 200 > standing["returns"]["lieonground-up"]
    (understood,) = standing["understood"].values()
    assert standing["achieved"] and understood["route"] == "pictures" and "move-ego-0-0" in understood["nearest_tasks"]


class TwoAxes:
    """A text encoder with one axis for sentences that say "either", and one for all other captions."""

    def texts(self, texts):
        return np.array([[1.0, 0] if "either" in text else [0, 1.0] for text in texts])


def test_a_sentence_that_fits_two_postures_leads_to_one_and_rewards_both(clip):
    walker = intentlab.load_agent("walker-v1")
    index, names = pose_index(walker, clip), ["move-ego-0-0", "lieonground-up"]
    tasks, qpos = list(map(walker.tasks.parse, names)), index.states.qpos
    fits = walker.body.rewards(tasks, qpos, 0 * qpos, 0 * index.states.ctrl).max(axis=1)
    seen = np.column_stack([fits, -fits])
    made_up = replace(index, arrays=index.states.known | {"embeddings": seen})
    goals = Goals(walker, Embedding(samples=10_000), lambda: Words(walker, TwoAxes(), made_up))
    either = goals.goal("looks:either")
    best = [goals.best_states(goals.goal(name)) for name in names]
    assert min(walker.body.score([either.task], states).mean() for states in best) > 0.6
    own = goals.vectors(list(map(goals.goal, names))) / walker.z_size  # products with these are cosines
    plain, focused = own @ goals.vectors([either])[0], own @ goals.focused_vector(either)
    assert plain.min() > 0.2 and focused.min() < 0.05 and focused.max() > 0.8


def test_a_picture_of_the_body_is_a_goal_and_noise_is_declined(walker, clip, tmp_path):
    (kneeling,) = walker.body.grounded(np.deg2rad([[0, 0, 0, *(0, -100, -45) * 2]]))
    write_image(tmp_path / "pose.png", walker.body.picture(kneeling))
    result = intentlab.rollout(f"image:{tmp_path / 'pose.png'}", seeds=[1], clip=clip)
    assert result.returns["kneel"] > 150
    assert next(iter(result.understood[result.goal].nearest_tasks)) == "kneel"  # and not the tolerant move-ego-low-0-0
    write_image(tmp_path / "noise.png", np.random.default_rng(0).integers(0, 255, (64, 64, 3), dtype=np.uint8))
    result = intentlab.rollout(f"image:{tmp_path / 'noise.png'}", seeds=[0], clip=clip)
    assert result.achieved is False and result.understood[result.goal].route == "declined"


@pytest.mark.parametrize(
    ("goal", "reason"), [("text:a bowl of soup", "matches nothing"), ("looks:a person walking", "names a motion")]
)
def test_pictures_say_what_they_cannot_do(goal, reason, clip):
    result = intentlab.rollout(goal, seeds=[0], clip=clip)
    assert result.achieved is False and any(reason in said for said in result.shortfalls)


def test_a_hostile_sentence_is_only_a_sentence(cli, tmp_path):
    result = cli("rollout", f"text:{HOSTILE}", "--seeds", 0, "--no-video", "--clip", DEFAULT_MODEL)
    assert list(result["understood"]) == [f"text:{HOSTILE}"]
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["rollout.json"]


def test_the_audit_tells_a_fitting_description_from_its_opposite(cli):
    prompts = ("--prompt", "a person standing upright", "--prompt", "a person lying on the floor")
    fitting, opposite = cli("audit", "walker", "--truth", "move-ego-0-0", "--episodes", 4, *prompts)["prompts"]
    assert fitting["verdict"] == "informative" != opposite["verdict"]


def test_the_exact_figure_and_the_video_are_of_the_evaluated_episodes(clip, tmp_path, monkeypatch):
    filmed, frames = [], Walker.frames
    monkeypatch.setattr(
        Walker,
        "frames",
        lambda body, *given: filmed.append(given[1].qpos) or frames(body, 0, given[1], [0], 16) * len(given[2]),
    )
    avoid = "looks:a person down on one knee"
    edit = intentlab.edit("move-ego-low-0-0", avoid, seeds=[3], observer=False, clip=clip, out=tmp_path)
    assert np.array_equal(filmed[-2:], [edit.before.states.qpos[0], edit.after.states.qpos[0]])
    goals = workbench.goals_of(as_agent("walker"), DEFAULT_MODEL, Embedding())
    states = edit.after.flat[np.sort(np.random.default_rng(0).choice(300, 48, replace=False))]
    rewards = goals.goal(avoid, wanted=False).reading.exact(
        clip.frames(map(goals.agent.body.picture, states.qpos)), states
    )
    assert edit.exact[0].edited.mean == pytest.approx(300 * rewards.mean())
    assert edit.exact[0].base.mean > edit.exact[0].edited.mean
