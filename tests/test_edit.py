import json
from pathlib import Path

import numpy as np
import pytest

import intentlab
from intentlab.agents.rollouts import roll
from intentlab.api import workbench
from intentlab.editing.recognition import fit_recogniser
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.vision.video import read_video

PAIR = ("move-ego-low-0-0", "--avoid", "kneel")


def test_a_guarded_edit_is_clean_saved_filmed_and_replayed(cli, walker):
    edit = cli("edit", *PAIR, "--seeds", 0, 1, 2)
    wanted, (unwanted,) = edit["wanted"], edit["unwanted"]
    assert edit["status"] == "edited"
    assert wanted["edited"] >= 0.9 * wanted["base"] and unwanted["edited"] <= 0.55 * unwanted["base"]
    assert len({seed for seeds in edit["seeds"].values() for seed in seeds}) == sum(map(len, edit["seeds"].values()))
    assert f"keeps {wanted['edited'] / wanted['base']:.0%}" in edit["reason"]
    assert f"leaves {unwanted['edited'] / unwanted['base']:.0%}" in edit["reason"]
    assert max(term["base"] - term["edited"] for term in edit["terms"][1]) > 0.2
    frames = list(read_video(Path(edit["video"])))
    assert frames[0].shape == (256, 512, 3) and (frames[0] != frames[-1]).any()
    replay = cli("rollout", edit["edit"], "--seeds", 0, 1, 2, "--no-video")["returns"]
    assert (replay["move-ego-low-0-0"], replay["kneel"]) == pytest.approx((wanted["edited"], unwanted["edited"]))
    assert (intentlab.load_edit(edit["edit"]).tensor().numpy() == np.float32(edit["vector"])).all()
    played = roll(walker, np.array(edit["vector"]), [0, 1, 2])
    effects, pitch = {effect["name"]: effect["edited"] for effect in edit["side_effects"]}, played.states.qpos[..., 2]
    assert effects["forward lean (°)"] == pytest.approx(np.degrees(np.arcsin(np.sin(pitch))).mean())
    kneeling = played.returns([walker.tasks.parse("kneel")]) >= unwanted["base"] / 2
    assert edit["showing"][0]["edited"] == pytest.approx(kneeling.mean()) and edit["showing"][0]["base"] > 0.5


def test_bisection_does_not_renormalise(cli):
    edit = cli("edit", *PAIR, "--method", "bisection", "--seeds", 0, "--no-video", "--no-observer")
    expected = intentlab.embed("move-ego-low-0-0") - edit["trace"]["lambdas"][-1] * intentlab.embed("kneel")
    np.testing.assert_allclose(edit["vector"], expected, atol=1e-5)
    assert edit["trace"]["lambdas"][:2] == [0, 0.5] and edit["trace"]["target"] == edit["trace"]["base"] / 2


def test_absent_and_conflicting_goals_leave_the_vector_alone():
    absent = intentlab.edit("move-ego-0-0", "lieonground-up", observer=False)
    conflict = intentlab.edit("kneel", "kneel~small_control", observer=False)
    assert (absent.status, conflict.status) == ("absent", "impossible") and not conflict.frontier
    assert conflict.wanted.base == conflict.wanted.edited


def test_tuning_raises_the_return_and_replays(cli):
    tuned = cli("tune", "move-ego-low-180-1", "--seeds", 0, 1, "--rounds", 2, "--no-video")
    assert tuned["status"] == "edited" and tuned["wanted"]["edited"] > tuned["wanted"]["base"]
    replay = cli("rollout", tuned["edit"], "--seeds", 0, 1, "--no-video")["returns"]
    assert replay["move-ego-low-180-1"] == pytest.approx(tuned["wanted"]["edited"])


def test_several_goals_at_once():
    edit = intentlab.edit("move-ego-low-0-0", ["kneel", "raiseleg-0.6", "lieonground-up"], rounds=4, observer=False)
    assert edit.wanted.edited >= 0.9 * edit.wanted.base
    assert all(goal.edited < 0.9 * goal.base for goal in edit.unwanted[:2])


def test_the_observers_belief_can_be_the_objective():
    edit = intentlab.edit("move-ego-0-1", "move-ego-0-2", agent="walker-v1", objective="observer", rounds=0)
    wanted, unwanted = edit.beliefs
    assert edit.status in ("edited", "partial") and "observer" in edit.reason
    assert np.mean(unwanted.edited) < np.mean(unwanted.base) and np.mean(wanted.edited) > 0.3


def test_the_observer_names_the_goal_from_behaviour_alone(walker):
    goals = workbench.goals_of(walker, DEFAULT_MODEL, Embedding())
    recogniser, tasks = fit_recogniser(goals, workbench.observer_plans(goals)), [goal.task for goal in goals.standard]
    episodes = roll(walker, goals.vectors(goals.standard), [600] * len(tasks))
    posterior, competent = recogniser.watch(episodes), np.diag(episodes.returns(tasks)) >= 150
    np.testing.assert_allclose(posterior.sum(axis=2), 1)
    assert (posterior[:, -1].argmax(axis=1) == np.arange(len(tasks)))[competent].mean() >= 0.8
    assert np.diag(posterior[:, -1]).mean() > np.diag(posterior[:, 0]).mean()


def test_tuning_finds_a_way_to_crawl_where_the_tasks_own_vector_is_lost():
    tuned = intentlab.tune("crawl-0.45-0.8-u", rounds=2, seeds=[0, 1])
    assert tuned.wanted.base < 40 and tuned.wanted.edited > 60


def test_the_commands_observer_makes_nothing_of_steps_that_it_did_not_plan():
    """The sitting walker's knees creep up late in an episode, which its first 100 steps do not foretell."""
    sitting, crouching = intentlab.edit("sitonground", "crouch-0", seeds=[0, 1]).beliefs
    assert sitting.base[-1] == sitting.base[4] > 0.5 > crouching.base[-1]


def test_a_diverged_episode_is_counted_and_spoils_no_other():
    agent = intentlab.load_agent()
    start = agent.body.start

    def flung(seeds):
        qpos, qvel = start(seeds)
        qvel[np.equal(seeds, 1)] = 1e12
        return qpos, qvel

    agent.body.start = flung
    result = intentlab.rollout("kneel", agent=agent, seeds=[0, 1, 2])
    assert result.diverged == 1 and result.returns == intentlab.rollout("kneel", seeds=[0, 2]).returns


def test_an_edit_for_another_agent_or_version_is_refused(cli, tmp_path):
    intentlab.edit("move-ego-0-0", "headstand", seeds=[0], observer=False, out=tmp_path / "made", video=False)
    saved = json.loads((tmp_path / "made" / "edit.json").read_text())
    for change, message in (
        ({"agent": {"name": "other", "identity": "0" * 64}}, "made for the agent other"),
        ({"version": 2}, "format version 2"),
        ({"vector": [1, 2]}, "not 117 numbers"),
    ):
        (tmp_path / "bad.json").write_text(json.dumps(saved | change))
        assert message in cli("rollout", "bad.json", status=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("edit", "move-ego-0-1", "--avoid", "move-ego-0-1.0"), "the wanted goal itself"),
        (("edit", "kneel", "--avoid", "crouch-7"), "pays nothing on any inference state"),
        (("edit", *PAIR, "--floor", 0), "floor is 0.0, but must be above 0"),
        (("edit", *PAIR, "--floor", "nan"), "floor is nan"),
        (("edit", *PAIR, "--floor", 1.2), "must be at most 1"),
        (("edit", *PAIR, "--aim", 1), "aim is 1.0, but must be below 1"),
        (("tune", "crouch-7"), "pays nothing on any inference state"),
        (("tune", "kneel then bow"), "one plain goal is needed"),
        (("tune", "kneel", "--rounds", -1), "must be at least 0"),
        (("edit", *PAIR, "--method", "bisect"), "'bisection'"),
        (("edit", *PAIR, "--avoid", "bow", "--method", "bisection"), "avoids one goal"),
        (("rollout", "sitongruond"), "'sitongruond'; the nearest valid choice is 'sitonground'"),
        (("rollout", "move-ego-90-2"), "0 or 180"),
        (("rollout", "a person sitting"), "text:a person sitting"),
        (("rollout", "kneel", "--seeds", -1), "must be at least 0"),
        (("rollout", "kneel", "--agent", "waker"), "'walker'"),
        (("rollout", "text:  "), "empty"),
        (("rollout", "image:nowhere.png"), "no image file"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_nothing(cli, tmp_path, arguments, message):
    assert message in cli(*arguments, status=2)
    assert not list(tmp_path.iterdir())


def test_results_are_never_overwritten(cli, tmp_path):
    (tmp_path / "rollout.json").write_text("mine")
    assert "not empty" in cli("rollout", "kneel", "--out", tmp_path, status=2)
    assert (tmp_path / "rollout.json").read_text() == "mine"


def test_tasks_lists_each_bodys_names(cli):
    assert len(cli("tasks")["tasks"]) >= 20
    assert len(cli("tasks", "--agent", "metamotivo-S-1")["tasks"]) == 45
