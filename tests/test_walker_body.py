import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intentlab
from intentlab.bodies.walker.body import Walker
from intentlab.tasks.tolerance import bell, ramp
from intentlab.vision import gl

gl.backend()
from dm_control import suite  # noqa: E402
from dm_control.utils.rewards import tolerance  # noqa: E402

BODY = intentlab.load_body("walker")


def random_states(count):
    random = np.random.default_rng(0)
    return random.uniform(-1.5, 1.5, (count, 9)), random.normal(0, 2, (count, 9)), random.uniform(-1, 1, (count, 6))


def test_steps_as_dm_control_does():
    env = suite.load("walker", "walk")
    env.reset()
    qpos, qvel = BODY.start([3])
    with env.physics.reset_context():
        env.physics.data.qpos[:], env.physics.data.qvel[:] = qpos[0], qvel[0]
    for ctrl in np.random.default_rng(0).uniform(-1, 1, (10, 1, 6)):
        env.step(ctrl[0])
        qpos, qvel = BODY.step(qpos, qvel, ctrl)
    np.testing.assert_allclose(qpos[0], env.physics.data.qpos, atol=1e-5)


def test_closed_form_kinematics_match_mujoco():
    body, (qpos, qvel, ctrl) = Walker(), random_states(20)
    measures, data = body.measure(qpos, qvel, ctrl), mujoco.MjData(body.model)
    for row in range(20):
        data.qpos[:], data.qvel[:] = qpos[row], qvel[row]
        mujoco.mj_forward(body.model, data)
        np.testing.assert_allclose(measures.velocity[row], data.sensordata[[0, 2]], atol=1e-9)
        np.testing.assert_allclose(measures.ankle_heights[row, 1], data.joint("left_ankle").xanchor[2], atol=1e-9)
        np.testing.assert_allclose(measures.knee_heights[row, 0], data.joint("right_knee").xanchor[2], atol=1e-9)
        np.testing.assert_allclose(measures.facing[row, 0], data.body("torso").xmat[6], atol=1e-9)


def test_the_costume_changes_no_motion():
    body = Walker()
    ends = []
    for model in (body.model, body.stage().model):
        data = mujoco.MjData(model)
        data.ctrl[:] = 0.3
        mujoco.mj_step(model, data, 500)
        ends.append(data.qpos.copy())
    np.testing.assert_allclose(*ends, atol=1e-6)


def test_starts_are_seeded_and_standing():
    qpos, qvel = BODY.start([0, 1, 0])
    assert (qpos[0] == qpos[2]).all() and (qpos[0] != qpos[1]).any()
    assert (BODY.rewards(["move-ego-0-0"], qpos, qvel, np.zeros((3, 6))) > 0.8).all()


def test_a_divergence_spoils_no_neighbour():
    qpos, qvel = BODY.start([0, 1, 2])
    ctrl, wild = np.zeros((3, 6)), qvel.copy()
    wild[1] = 1e12
    stepped = BODY.step(qpos, wild, ctrl)[0]
    assert np.isnan(stepped[1]).all()
    assert (stepped[[0, 2]] == BODY.step(qpos, qvel, ctrl)[0][[0, 2]]).all()


@pytest.mark.parametrize("name", BODY.tasks)
def test_every_reward_is_in_the_unit_range_and_can_be_earned(name, walker):
    states = walker.inference(np.arange(0, walker.state_count, 2)).states
    rewards = BODY.rewards([name], states.qpos, states.qvel, states.ctrl)
    assert rewards.min() >= 0 and 0.1 < rewards.max() <= 1


@given(st.floats(-5, 5), st.floats(-2, 2), st.floats(0, 2), st.floats(0.05, 2), st.floats(0.01, 0.9))
def test_tolerances_match_dm_control(x, low, width, margin, edge):
    for ours, sigmoid in ((ramp, "linear"), (bell, "gaussian")):
        theirs = tolerance(x, (low, low + width), margin, sigmoid, edge)
        assert ours(np.array([x]), low, low + width, margin, edge)[0] == pytest.approx(theirs, abs=1e-12)


@given(st.sampled_from([0, 180, -180, 360]), st.integers(1, 900), st.booleans())
def test_a_name_gives_the_speed_that_it_spells(angle, hundredths, low):
    speed, (qpos, qvel) = hundredths / 100, np.zeros((2, 1, 9))
    qvel[0, 1] = -speed if angle % 360 else speed
    task = f"move-ego-{'low-' * low}{angle}-{speed}~stand_reward"
    assert BODY.rewards([task], qpos, qvel, np.zeros((1, 6)))[0, 0] == pytest.approx(1, abs=1e-3)


@given(
    st.one_of(
        st.text(max_size=30), st.from_regex(r"(move-ego|crawl|split|jump|rotate-x)[-0-9.*~ud]{0,9}", fullmatch=True)
    )
)
def test_any_name_is_a_task_or_one_clear_error(name):
    try:
        rewards = BODY.rewards([name], *random_states(4))
    except intentlab.InputError as error:
        assert "choice" in str(error) or "angle" in str(error)
    else:
        assert ((rewards >= 0) & (rewards <= 1)).all()


def test_tasks_multiply_and_drop_terms():
    names = ["bow", "jump-2", "bow*jump-2", "sitonground-v2", "sitonground~stand_reward~pelvis_reward"]
    bow, jump, both, v2, dropped = BODY.rewards(names, *random_states(200)).T
    np.testing.assert_allclose(both, bow * jump)
    assert both.any() and (v2 == dropped).all()
    with pytest.raises(intentlab.InputError, match="'knee_reward'"):
        BODY.task("sitonground~knees_reward")


def test_a_registered_task_steers_the_agent():
    def low_head(measures):
        return (measures.head_height < 0.3) * 1.0

    intentlab.register_task("walker", "head-down", intentlab.Task.of(intentlab.term(low_head)))
    assert intentlab.rollout("head-down", seeds=[0]).returns["head-down"] > 200
    with pytest.raises(intentlab.InputError, match="built-in"):
        intentlab.register_task("walker", "jump-3", BODY.task("bow"))
