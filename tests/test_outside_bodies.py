"""Each way of bringing an environment, against that environment's own loop."""

import gymnasium as gym
import mujoco
import numpy as np
import pytest
from outside import plain_loop
from scipy.spatial import KDTree

import intentlab
from intentlab.agents.rollouts import roll
from intentlab.vision import gl
from intentlab.vision.video import read_video

gl.backend()
from dm_control import suite  # noqa: E402

SLIDER = """
<mujoco><worldbody><light pos="0 0 3"/><geom type="plane" size="1 1 1"/>
  <body name="cart" pos="0 0 .2"><joint name="x" type="slide" axis="1 0 0" damping="5"/><geom size=".1"/></body>
</worldbody><actuator><general joint="x" dyntype="filter" dynprm=".1" gear="10"/></actuator>
<sensor><jointvel name="speed" joint="x"/></sensor></mujoco>
"""


def linear(observation_size, action_size):
    """A policy whose every row is computed alike, and the rest of an agent."""
    random = np.random.default_rng(0)
    weights, b = random.normal(size=(action_size, observation_size + 3)), random.normal(size=(observation_size, 3))

    def act(observations, z):
        return np.float32(np.tanh((np.column_stack([observations, z])[:, None] * weights).sum(axis=2)))

    return {"act": act, "backward": lambda seen: seen @ b, "observations": random.normal(size=(50, observation_size))}


Z = np.float32([1, -1, 1])
SHORT = {"max_episode_steps": 30, "reset_noise_scale": 0.2}


@pytest.mark.parametrize(
    "form",
    [
        {"env": "Hopper-v5", **SHORT},
        {"env": "Hopper-v5", "env_kwargs": SHORT},
        {"env": lambda: gym.make("Hopper-v5", **SHORT)},
        {"env": gym.make("Hopper-v5", **SHORT)},
    ],
)
def test_gymnasium_episodes_are_the_environments_own(form):
    parts = linear(11, 3)
    episodes = roll(intentlab.make_agent(**form, **parts), Z, range(4))
    assert episodes.states.ctrl.shape == (4, 30, 3) and len(set(episodes.lengths)) > 1
    for seed in range(4):
        theirs = plain_loop(gym.make("Hopper-v5", **SHORT), parts["act"], Z, seed)
        np.testing.assert_array_equal(episodes[[seed]].flat.observation, theirs)


def test_discrete_actions_and_a_film_of_an_environment_without_mujoco(tmp_path):
    def push(observations, z):
        return (observations[:, 2] + observations[:, 3] > 0).astype(int)

    agent = intentlab.make_agent("CartPole-v1", **linear(4, 1) | {"act": push}, max_episode_steps=20)
    result = intentlab.rollout(lambda seen, _: np.abs(seen[:, 2]) < 0.2, agent=agent, seeds=[5], out=tmp_path)
    assert list(result.returns.values()) == [20] and len(list(read_video(tmp_path / "video.mp4"))) == 10
    env = gym.make("CartPole-v1", render_mode="rgb_array", max_episode_steps=20)
    plain_loop(env, push, Z, 5)
    np.testing.assert_array_equal(result.episodes.frames(0, [19], 400)[0], env.render())
    with pytest.raises(intentlab.InputError, match="not in Discrete"):
        intentlab.make_agent("CartPole-v1", **linear(4, 1))


@pytest.mark.parametrize("env", ["dm_control/cartpole-swingup", lambda: suite.load("cartpole", "swingup")])
def test_dm_control_episodes_and_rewards_are_its_own(env):
    parts = linear(5, 1)
    agent = intentlab.make_agent(env, **parts)
    episodes = roll(agent, Z, [7], steps=50)
    theirs = suite.load("cartpole", "swingup", {"random": 7}, {"flat_observation": True})
    now, rewards = theirs.reset(), []
    for step in range(50):
        now = theirs.step(parts["act"](np.float32([now.observation["observations"]]), Z[None])[0])
        np.testing.assert_array_equal(episodes.states.observation[0, step], now.observation["observations"])
        rewards.append(now.reward)
    assert agent.body.episode_steps == 1000 and episodes.frames(0, [49], 64)[0].std() > 5
    if isinstance(env, str):
        assert set(agent.body.tasks) == {"balance", "balance_sparse", "swingup", "swingup_sparse"}
        np.testing.assert_allclose(episodes.rewards([agent.body.task("swingup")])[0, :, 0], rewards)


def test_bodies_that_are_filmed_in_turn_keep_their_own_pictures(walker):
    agents = [
        intentlab.make_agent("Hopper-v5", **linear(11, 3)),
        intentlab.make_agent("dm_control/pendulum-swingup", **linear(3, 1)),
    ]
    episodes = [roll(agent, np.ones(agent.z_size), [0], steps=1) for agent in (*agents, walker)]
    first, again = ([one.frames(0, [0], 64)[0] for one in episodes] for _ in range(2))
    np.testing.assert_array_equal(first, again)


def test_a_task_whose_target_is_not_in_the_state_is_not_offered():
    assert intentlab.make_agent("dm_control/reacher-easy", **linear(6, 2)).body.tasks == ()


def test_an_xml_body_steps_as_mujoco_does_with_its_actuator_state(tmp_path):
    def start(random):
        return random.uniform(-0.1, 0.1, 1), [0.0], random.uniform(size=1)

    def ends(qpos, qvel):
        return np.abs(qpos[:, 0]) > 0.6

    (tmp_path / "slider.xml").write_text(SLIDER)
    body = intentlab.MujocoBody(tmp_path / "slider.xml", start=start, ends=ends, substeps=10, episode_steps=200)
    parts = linear(3, 1) | {"act": lambda seen, z: np.float32(1 - 0.5 * seen[:, 2:])}
    agent, data, theirs = intentlab.make_agent(body, **parts), mujoco.MjData(body.model), []
    data.qpos[:], data.qvel[:], data.act[:] = start(np.random.default_rng(3))
    while abs(data.qpos[0]) <= 0.6:
        data.ctrl[:] = parts["act"](np.float32([[*data.qpos, *data.qvel, *data.act]]), None)[0]
        mujoco.mj_step(body.model, data, 10)
        theirs.append([*data.qpos, *data.qvel, *data.act])
    ours = body.measures(roll(agent, Z, [3]).flat)
    np.testing.assert_allclose(ours.observation, theirs, atol=1e-12)
    np.testing.assert_allclose(
        np.column_stack([ours.position("cart")[:, 0], ours.sensor("speed")]), ours.observation[:, :2]
    )
    result = intentlab.rollout(lambda m: m.position("cart")[:, 0] > 0.3, agent=agent, seeds=[3], out=tmp_path / "out")
    assert list(result.returns.values()) == [(np.array(theirs)[:, 0] > 0.3).sum()]
    frames = list(read_video(tmp_path / "out" / "video.mp4"))
    assert (frames[0] != frames[-1]).any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"xml": "<mujoco><bodge/></mujoco>"}, "cannot load the XML text"),
        ({"start": lambda random: (np.zeros(2), np.zeros(1))}, r"start '<lambda>' must return qpos \(1,\)"),
        ({"start": lambda random: (np.zeros(1), np.zeros(1))}, "ignores its seed"),
        ({"observe": lambda qpos, qvel: qpos[0]}, "observe '<lambda>' returned the shape"),
        ({"observe": lambda qpos, qvel: np.random.normal(qpos)}, "observe '<lambda>' gives two answers"),  # noqa: NPY002
        ({"follow": "cert"}, "'cart'"),
    ],
)
def test_a_fault_in_an_xml_body_is_named(settings, message):
    with pytest.raises(intentlab.InputError, match=message):
        intentlab.MujocoBody(**{"xml": SLIDER} | settings)


def test_the_walker_comes_in_through_make_agent(walker):
    body, known = intentlab.load_body("walker"), walker.inference(np.arange(0, walker.state_count, 8))
    seen = body.observe(known.states.qpos, known.states.qvel)
    np.testing.assert_allclose(body.states_from(seen).qvel, known.states.qvel, atol=1e-9)
    tree = KDTree(seen)

    def backward(observations):
        return known.backward[tree.query(observations)[1]]

    parts = {"act": walker.act, "backward": backward, "actions": known.states.ctrl, "action_repeat": 2}
    for given in ({"observations": seen}, {"states": (known.states.qpos, known.states.qvel)}):
        agent = intentlab.make_agent(body, **parts, **given)
        assert intentlab.rollout("kneel", agent=agent, seeds=[0]).returns["kneel"] > 250


def test_plain_functions_are_goals_of_the_walker():
    def low_head(measures):
        return measures.head_height < 0.3

    def low_pelvis(observations, actions):
        return observations[:, 0] < 0.3

    assert all(intentlab.rollout(f, seeds=[0]).returns[f.__name__] > 200 for f in (low_head, low_pelvis))


def test_episode_steps_replace_an_ids_limit_and_are_refused_above_another():
    assert roll(intentlab.make_agent("Pendulum-v1", **linear(3, 1), episode_steps=230), Z, [0]).lengths == [230]
    with pytest.raises(intentlab.InputError, match=r"episode_steps is 230, but .* limited to 200"):
        intentlab.make_agent(gym.make("Pendulum-v1"), **linear(3, 1), episode_steps=230)


def test_a_followed_part_is_centred_and_leaves_room_around_it():
    xml = SLIDER.replace('<geom size=".1"/>', '<geom size=".1" rgba="1 0 0 1"/>').replace('"1 0 0" d', '"1 0 1" d')
    camera = intentlab.MujocoBody(xml, follow="cart").camera(100)
    for qpos in (0.0, 0.7):
        frame = camera.wide(np.array([qpos])).astype(int)
        red = np.argwhere(frame[..., 0] > frame[..., 1] + 30)
        assert np.abs(red.mean(axis=0) - 49.5).max() < 2 and 8 < np.ptp(red, axis=0).max() < 25
