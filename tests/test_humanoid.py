import csv

import mujoco
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import intentlab
from intentlab.analysis import published
from intentlab.analysis.published import IIP_TABLE_6
from intentlab.bodies.humanoid.tasks import TASKS
from intentlab.editing.pairs import sample_pairs
from intentlab.editing.seeds import reserved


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


def test_a_control_step_matches_mujoco_3_2_3(body, robot_xml):
    old = np.load(robot_xml.with_name("step_mujoco_3.2.3.npz"))
    qpos, qvel = body.step(old["qpos"], old["qvel"], old["ctrl"])
    matches = np.abs(np.column_stack([qpos - old["next_qpos"], qvel - old["next_qvel"]])).max(axis=1) < 1e-5
    assert matches[~old["saturates"]].mean() >= 0.95
    assert old["saturates"].any() and matches[old["saturates"]].all()


def test_a_step_depends_on_nothing_else_in_its_batch(body, expected):
    qpos, qvel, ctrl = (expected[name][:4].copy() for name in ("qpos", "qvel", "ctrl"))
    alone = body.step(qpos[3:], qvel[3:], ctrl[3:])[0]
    qvel[2] = 1e12
    together = body.step(qpos, qvel, ctrl)[0]
    assert np.isnan(together[2]).all() and (together[3] == alone[0]).all()


def test_search_confirmation_and_evaluation_start_from_different_states(body, robot_xml):
    seeds = [*reserved("search", 0, 3), *reserved("confirmation", 0, 10), *range(5)]
    qpos, qvel = body.start(seeds)
    assert pdist(qpos).min() > 0.1 and (body.start(seeds)[0] == qpos).all()
    assert (body.rewards(["move-ego-0-0~dont_move"], qpos, qvel, np.zeros((18, 69))) > 0.99).all()
    data = mujoco.MjData(body.model)
    for data.qpos[:] in qpos:
        mujoco.mj_forward(body.model, data)
        assert (data.contact.dist > -0.002).all()
    papers = intentlab.load_body("humanoid", xml=robot_xml, start="Default").start(seeds)
    assert pdist(np.column_stack(papers)).max() == 0


def test_a_portrait_keeps_the_pose_and_loses_the_heading(body, expected):
    qpos, qvel, ctrl = (expected[name][:20] for name in ("qpos", "qvel", "ctrl"))
    before, after = (body.measure(q, qvel, ctrl) for q in (qpos, body.portrait(qpos)))
    np.testing.assert_allclose(after.pose, before.pose, atol=1e-6)
    np.testing.assert_allclose(after.yaw[:, 0], 0, atol=1e-6)


def test_published_sampling_gives_the_papers_pairs_in_order():
    with IIP_TABLE_6.open() as file:
        theirs = [(row["wanted"], row["unwanted"]) for row in csv.DictReader(file)]
    assert sample_pairs(TASKS.standard, 3, 42, published=True) == theirs
    assert len({unwanted for _, unwanted in sample_pairs(TASKS.standard, 3, 42, published=False)}) > 30


def test_the_published_rows_go_with_the_humanoids_tasks_alone():
    assert len(published.edits(TASKS.standard)) == 135 and not published.edits(intentlab.load_body("walker").tasks)


def test_terms_have_the_names_of_the_papers_formulas():
    assert set(TASKS.parse("sitonground-v2").term_labels) == {"small_control", "dont_move", "knee_reward"}
    assert set(TASKS.parse("jump-2").term_labels) == {"jumping", "upright", "up_velocity"}


def test_wrong_shapes_and_wrong_models_are_refused(body, tmp_path):
    with pytest.raises(intentlab.InputError, match=r"qvel must have the shape \(states, 75\)"):
        body.observe(np.zeros((2, 76)), np.zeros((3, 75)))
    (tmp_path / "box.xml").write_text("<mujoco><worldbody><body><geom size='1'/></body></worldbody></mujoco>")
    with pytest.raises(intentlab.InputError, match="not HumEnv's humanoid"):
        intentlab.load_body("humanoid", xml=tmp_path / "box.xml")
