import csv

import numpy as np
import pytest

import intentlab
from intentlab.editing.pairs import sample_pairs
from intentlab.reporting.edit_results import PUBLISHED
from intentlab.tasks.names import parse_task, standard_tasks


@pytest.fixture(scope="module")
def body(robot_xml):
    return intentlab.load_body("humanoid", xml=robot_xml)


@pytest.fixture(scope="module")
def expected(robot_xml):
    return np.load(robot_xml.with_name("expected.npz"))


def test_observations_and_rewards_match_humenv(body, expected):
    qpos, qvel, ctrl = expected["qpos"], expected["qvel"], expected["ctrl"]
    assert list(body.tasks) == list(expected["tasks"][:45])
    np.testing.assert_allclose(body.observe(qpos, qvel), expected["observation"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(body.rewards(expected["tasks"], qpos, qvel, ctrl), expected["reward"], rtol=0, atol=1e-6)


def test_a_control_step_matches_humenv(body, expected):
    qpos, qvel = body.step(expected["qpos"], expected["qvel"], expected["ctrl"])
    ours = qpos, qvel, body.observe(qpos, qvel), body.rewards(expected["tasks"], qpos, qvel, expected["ctrl"])
    for found, name in zip(ours, ("qpos", "qvel", "observation", "reward"), strict=True):
        np.testing.assert_allclose(found, expected[f"next_{name}"], rtol=0, atol=1e-6)


def test_a_portrait_keeps_the_pose_and_loses_the_heading(body, expected):
    qpos, qvel, ctrl = (expected[name][:20] for name in ("qpos", "qvel", "ctrl"))
    before, after = (body.body.measure(q, qvel, ctrl) for q in (qpos, body.body.portrait(qpos)))
    np.testing.assert_allclose(after.pose, before.pose, atol=1e-6)
    np.testing.assert_allclose(after.yaw[:, 0], 0, atol=1e-6)


def test_published_sampling_gives_the_papers_pairs_in_order():
    with (PUBLISHED / "iip_table6.csv").open() as file:
        theirs = [(row["wanted"], row["unwanted"]) for row in csv.DictReader(file)]
    assert sample_pairs(standard_tasks("humanoid"), 3, 42, published=True) == theirs
    assert len({unwanted for _, unwanted in sample_pairs(standard_tasks("humanoid"), 3, 42, published=False)}) > 30


def test_terms_have_the_names_of_the_papers_formulas():
    assert set(parse_task("humanoid", "sitonground-v2").term_labels) == {"small_control", "dont_move", "knee_reward"}
    assert set(parse_task("humanoid", "jump-2").term_labels) == {"jumping", "upright", "up_velocity"}


def test_wrong_shapes_and_wrong_models_are_refused(body, tmp_path):
    with pytest.raises(intentlab.InputError, match=r"qvel must have the shape \(states, 75\)"):
        body.observe(np.zeros((2, 76)), np.zeros((3, 75)))
    (tmp_path / "box.xml").write_text("<mujoco><worldbody><body><geom size='1'/></body></worldbody></mujoco>")
    with pytest.raises(intentlab.InputError, match="not HumEnv's humanoid"):
        intentlab.load_body("humanoid", xml=tmp_path / "box.xml")
