"""Crops, masks and long exposures."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stable_baselines3.common.vec_env import DummyVecEnv
from toy_encoder import UP

import intentlab
from intentlab import View, Window
from intentlab.envs.episodes import frames, play
from intentlab.envs.make import make_state_env
from intentlab.training.evaluation import exact_return
from intentlab.vision.prompts import Scorer
from intentlab.vision.views import exposure_members, in_view

TOY = intentlab.load_encoder("toy")


def test_a_mask_hides_the_pendulums_torque_and_keeps_its_angle():
    env, view = gym.make("Pendulum-v1", render_mode="rgb_array").unwrapped, View(masks=[(0.38, 0.38, 0.62, 0.62)])

    def seen(angle, torque):
        env.state, env.last_u = np.array([angle, 0]), np.float32(torque)
        return env.render()

    assert (seen(0, 2) != seen(0, -1)).any() and (in_view(seen(0, 2), view) == in_view(seen(0, -1), view)).all()
    assert (in_view(seen(0, 2), view) != in_view(seen(1, 2), view)).any()


def test_boxes_are_left_top_right_bottom_of_the_whole_frame():
    frame = np.full((10, 20, 3), 200, np.uint8)
    frame[2:4, 10:16] = 7
    assert (in_view(frame, View((0.5, 0.2, 0.8, 0.4))) == np.full((2, 6, 3), 7)).all()
    assert in_view(frame, View((0.5, 0.2, 0.8, 0.4), [(0.5, 0, 0.6, 1)]))[0, :, 0].tolist() == [200, 200, 7, 7, 7, 7]


@given(st.integers(1, 64))
def test_an_exposure_takes_up_to_eight_even_steps_and_the_last(size):
    members = exposure_members(range(size))
    assert members[-1] == size - 1 and len(set(np.diff(members))) <= 1 and min(size, 5) <= len(members) <= 8


def test_a_replayed_exposure_is_the_mean_of_the_episodes_own_frames():
    plain, exposed = make_state_env("CartPole", 30), make_state_env("CartPole", 30, exposure=4)
    stills = np.array(list(frames(plain, play(plain, lambda _: 1, 0), range(30))))
    for step, picture in zip((1, 20, 22), frames(exposed, play(exposed, lambda _: 1, 0), (1, 20, 22)), strict=True):
        assert np.abs(picture - stills[max(step - 3, 0) : step + 1].mean(axis=0)).max() <= 0.5


def test_travel_shows_in_an_exposure_though_the_camera_follows():
    def gliding(speed, exposure):
        with make_state_env("Walker2d", 10, exposure=exposure) as env:
            env.reset(seed=0), env.set_wrapper_attr("records_exposure", True)
            env.unwrapped.data.qvel[0] += speed
            for _ in range(4):
                env.step(np.zeros(6))
            return env.render().astype(float), env.get_wrapper_attr("scene")()

    for exposure, differs in ((1, False), (4, True)):
        (still, at_rest), (moving, in_motion) = gliding(0, exposure), gliding(8, exposure)
        assert (np.abs(still - moving).mean() > 0.5) == (np.abs(at_rest - in_motion).max() > 0.05) == differs


def test_ants_exposure_shows_its_turning_and_not_its_heading():
    def exposed(heading, rate):
        with make_state_env("Ant", 10, exposure=4) as env:
            env.reset(seed=0), env.set_wrapper_attr("records_exposure", True)
            data = env.unwrapped.data
            data.qpos[:7], data.qvel[:] = (0, 0, 0.75, np.cos(heading / 2), 0, 0, np.sin(heading / 2)), 0
            data.qvel[5] = rate
            for _ in range(3):
                env.step(np.zeros(8))
            return env.render().astype(float), env.get_wrapper_attr("scene")()

    (picture, scene), *others = exposed(0, 5), exposed(1, 5), exposed(0, 0)
    for (other_picture, other_scene), differs in zip(others, (False, True), strict=True):
        assert (np.abs(picture - other_picture).mean() > 0.7) == (np.abs(scene - other_scene).max() > 0.05) == differs


def test_the_wrappers_and_the_exact_check_pay_the_same_for_an_exposure():
    window, make = Window(3, "exposure"), lambda: intentlab.make_env("CartPole", 12)
    paid = play(intentlab.InferredReward(make(), UP, TOY, window), lambda _: 1, 0).rewards
    assert paid.tolist() != play(intentlab.InferredReward(make(), UP, TOY), lambda _: 1, 0).rewards.tolist()
    venv = DummyVecEnv([lambda: intentlab.Witness(intentlab.LongExposure(make(), 3))])
    venv = intentlab.VecInferredReward(venv, UP, TOY, window)
    venv.seed(0), venv.reset()
    assert [venv.step([1])[1][0] for _ in paid] == pytest.approx(paid)
    env = make_state_env("CartPole", 12, exposure=3)
    found, _ = exact_return(env, [play(env, lambda _: 1, 0)], Scorer(TOY, intentlab.Prompt(UP)), window, TOY, 100)
    assert found.mean == pytest.approx(paid.sum())
    with pytest.raises(intentlab.InputError, match="LongExposure"):
        intentlab.VecInferredReward(DummyVecEnv([lambda: intentlab.Witness(make())]), UP, TOY, window)
