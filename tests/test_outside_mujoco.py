import gymnasium as gym
import mujoco
import numpy as np
import pytest
from gymnasium.envs.mujoco import MujocoEnv
from PIL import Image

import intentlab
from intentlab.vision.video import soften

XML = """
<mujoco>
  <asset><hfield name="hills" nrow="4" ncol="4" size=".3 .3 .5 .01"/></asset>
  <worldbody>
    <light pos="0 0 4" directional="true" castshadow="false"/>
    <camera name="overhead" pos="0 0 3"/>
    <geom type="plane" size="3 3 .1" rgba=".3 .3 .3 1"/>
    <geom type="hfield" hfield="hills" pos="-.8 .9 .1" rgba="1 1 0 1"/>
    <site name="goal" pos="0 .6 .2" size=".2" rgba="0 1 0 1"/>
    <body name="target" mocap="true" pos="0 -.6 .2"><geom size=".2" rgba="1 0 0 1" contype="0" conaffinity="0"/></body>
    <body pos="0 0 .25">
      <joint name="x" type="slide" axis="1 0 0"/><geom name="puck" size=".2" rgba="0 0 1 1"/>
      <camera name="follower" mode="trackcom" pos="0 -3 0" xyaxes="1 0 0 0 0 1"/>
    </body>
  </worldbody>
  <actuator><motor joint="x" ctrlrange="-1 1" gear="100"/></actuator>
</mujoco>
"""
CHANGES = {
    "mocap": lambda env: env.data.mocap_pos[0].put(0, 0.7),
    "site": lambda env: env.model.site("goal").pos.put(0, 0.7),
    "colour": lambda env: env.model.geom("puck").rgba.put(0, 1),
    "size": lambda env: env.model.geom("puck").size.put(0, 0.35),
    "terrain": lambda env: env.model.hfield_data.put([5, 6, 9, 10], 1),
}


class Puck(MujocoEnv):
    """Its observation holds nothing of what `change` alters at a reset."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 100}  # noqa: RUF012

    def __init__(self, xml, **options):
        super().__init__(xml, 5, gym.spaces.Box(-np.inf, np.inf, (2,), np.float64), **options)
        self.change = None

    def reset_model(self):
        if self.change:
            self.change(self)
        mujoco.mj_forward(self.model, self.data)
        return self.state_vector()

    def step(self, action):
        self.do_simulation(action, self.frame_skip)
        return self.state_vector(), 0.0, False, False, {}


class Framed(Puck):
    def render(self):
        return np.pad(super().render(), [(8, 8), (8, 8), (0, 0)], constant_values=255)


@pytest.fixture
def register(tmp_path):
    (tmp_path / "puck.xml").write_text(XML)

    def registered(kind=Puck, **options):
        gym.register("Puck-v0", kind, kwargs={"xml": str(tmp_path / "puck.xml"), **options})
        return "Puck-v0"

    yield registered
    gym.registry.pop("Puck-v0", None)


def small(frame, size=(32, 32)):
    return np.asarray(Image.fromarray(frame).resize(size, Image.Resampling.BOX), float)


def gymnasiums(name, change=None):
    with gym.make(name, render_mode="rgb_array") as env:
        env.unwrapped.change = change
        env.reset(seed=0)
        frame = env.render()
        env.unwrapped.mujoco_renderer.viewer.con.free()
        return frame


@pytest.mark.parametrize("change", CHANGES)
def test_what_a_reset_changes_is_drawn_as_gymnasium_draws_it_and_is_in_the_scene(register, change):
    name = register(default_camera_config={"distance": 3.0, "lookat": np.zeros(3)})
    with intentlab.make_env(name) as env:
        env.reset(seed=0)
        before, scene = small(env.render()), env.get_wrapper_attr("scene")()
        env.unwrapped.change = CHANGES[change]
        env.reset(seed=0)
        after = small(env.render())
        assert np.linalg.norm(env.get_wrapper_attr("scene")() - scene) > 0.03
    theirs = small(gymnasiums(name, CHANGES[change]))
    changed = np.abs(theirs - small(gymnasiums(name))).max(axis=2) > 40
    assert np.abs(after - theirs)[changed].mean() < 0.25 * np.abs(before - theirs)[changed].mean()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"camera_name": "follower"},
        {"default_camera_config": {"distance": 2.5, "azimuth": 20.0, "elevation": -15.0}},
        {"width": 320, "height": 160},
        {"visual_options": {mujoco.mjtVisFlag.mjVIS_STATIC: False}},
    ],
)
def test_the_camera_is_the_environments_own(register, options):
    with intentlab.make_env(register(**options)) as env:
        env.reset(seed=0)
        ours = env.render()
    theirs = gymnasiums("Puck-v0")
    assert ours.shape[0] * theirs.shape[1] == ours.shape[1] * theirs.shape[0]
    assert np.abs(small(ours) - small(theirs)).mean() < 2


@pytest.mark.parametrize("name", ["InvertedDoublePendulum-v5", "Reacher-v5", "Hopper-v5"])
def test_gymnasiums_environments_look_as_they_do_there(name):
    with intentlab.make_env(name) as env:
        env.reset(seed=0)
        blurred = soften(small(gymnasiums(name), (224, 224)).astype(np.uint8))
        assert np.abs(small(env.render()) - small(blurred)).mean() < 3


def moved(name, x):
    with intentlab.make_env(name) as env:
        env.reset(seed=0)
        env.unwrapped.set_state(np.eye(env.unwrapped.model.nq)[0] * x, np.zeros(env.unwrapped.model.nv))
        return env.get_wrapper_attr("scene")()


def test_a_place_under_a_fixed_camera_is_in_the_scene():
    assert np.linalg.norm(moved("InvertedDoublePendulum-v5", 0.9) - moved("InvertedDoublePendulum-v5", -0.9)) > 0.3


def test_under_a_tracking_camera_landmarks_count_until_they_are_far_behind(register):
    name = register(camera_name="follower")
    near, far = (np.linalg.norm(moved(name, x + 1) - moved(name, x)) for x in (0, 30))
    assert near > 0.3 and far < near / 20


def test_environments_with_their_own_render_draw_themselves_side_by_side(register):
    name = register(Framed, width=64, height=64)
    one, other = intentlab.make_env(name), intentlab.make_env(name)
    one.reset(seed=0), other.reset(seed=0)
    first = one.render()
    other.unwrapped.set_state(np.ones(1), np.zeros(1))
    moved_first = other.render()
    other.reset(seed=0)
    assert first.shape == (80, 80, 3) and (other.render() == first).all() and (moved_first != first).any()
    other.close()
    assert (one.render() == first).all()
    one.close()
