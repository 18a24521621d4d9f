"""The closed-form measurements of the built-in bodies, against MuJoCo's and dm_control's own."""

import mujoco
import numpy as np
import pytest

import intentlab
from intentlab.states import States
from intentlab.vision import gl


def scattered(body, count=8):
    """Random states, and MuJoCo's data for each."""
    random, model = np.random.default_rng(0), body.model
    qpos = body.joints.tumbled(body.joints.bent(np.tile(model.qpos0, (count, 1)), random), random)
    qvel, act, ctrl = (random.normal(size=(count, size)) for size in (model.nv, model.na, model.nu))
    found = [mujoco.MjData(model) for _ in qpos]
    for data, *state in zip(found, qpos, qvel, strict=True):
        data.qpos[:], data.qvel[:] = state
        mujoco.mj_forward(model, data)
        mujoco.mj_subtreeVel(model, data)
    return States(qpos, qvel, ctrl, act), found


def test_the_walkers_angular_momentum():
    states, data = scattered(body := intentlab.load_body())
    ours = body.angular_momentum(body.observations(states))
    np.testing.assert_allclose(ours, [one.subtree_angmom[1, 1] for one in data], atol=1e-9)


def test_the_cheetahs_measurements():
    states, data = scattered(body := intentlab.load_body("cheetah"))
    measures = body.measures(states)
    np.testing.assert_allclose(measures.velocity, [one.subtree_linvel[1, [0, 2]] for one in data], atol=1e-9)
    np.testing.assert_allclose(np.sin(measures.pitch), [one.body("torso").xmat[6] for one in data], atol=1e-9)
    tips = [
        [2 * one.geom(foot).xpos[2] - one.body(foot).xpos[2] - 0.046 for foot in ("bfoot", "ffoot")] for one in data
    ]
    np.testing.assert_allclose(measures.foot_heights, tips, atol=1e-9)


def test_the_cheetah_steps_and_scores_as_dm_controls_does():
    gl.backend()
    from dm_control import suite

    body, env = intentlab.load_body("cheetah"), suite.load("cheetah", "run", {"random": 0})
    env.reset()
    env.physics.data.qvel[0] = 4
    env.physics.forward()
    for action in np.random.default_rng(0).uniform(-1, 1, (10, 1, 6)):
        ours = body.step(env.physics.data.qpos[None], env.physics.data.qvel[None], action)
        reward = env.step(action[0]).reward
        np.testing.assert_allclose(np.concatenate(ours, axis=1)[0], env.physics.get_state(), atol=1e-4)
        assert reward > 0.1 and body.rewards("run", *ours, action) == pytest.approx(reward, abs=1e-4)


def test_the_quadrupeds_measurements():
    states, data = scattered(body := intentlab.load_body("quadruped"))
    measures, frames = body.measures(states), np.array([one.body("torso").xmat.reshape(3, 3) for one in data])
    ahead = frames[:, :2, 0] / np.linalg.norm(frames[:, :2, 0], axis=1, keepdims=True)
    left = ahead @ [[0, 1], [-1, 0]]
    along = [(way * states.qvel[:, :2]).sum(axis=1) for way in (ahead, left)]
    np.testing.assert_allclose(measures.velocity, np.column_stack([*along, states.qvel[:, 2]]), atol=1e-9)
    np.testing.assert_allclose(measures.upright, frames[:, 2, 2], atol=1e-9)
    np.testing.assert_allclose(measures.turning, [one.cvel[1, 2] for one in data], atol=1e-9)


@pytest.mark.parametrize("name", ["walker", "cheetah", "quadruped"])
def test_a_random_pose_just_clears_the_floor_and_its_place_does_not_matter(name):
    states, data = scattered(body := intentlab.load_body(name))
    for one in data:
        gaps = [mujoco.mj_geomDistance(body.model, one, 0, geom, 9, None) for geom in range(1, body.model.ngeom)]
        assert min(gaps) == pytest.approx(0.005, abs=1e-6)
    moved = states.qpos.copy()
    moved[:, {"walker": [1], "cheetah": [0], "quadruped": [0, 1]}[name]] += 7
    np.testing.assert_allclose(body.recentred(moved), states.qpos, atol=1e-9)
