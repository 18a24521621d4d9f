import shutil

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import intentlab
from intentlab.agents.pretrained import BUILT_IN, PretrainedAgent
from intentlab.agents.rollouts import roll
from intentlab.bodies.walker.body import Walker
from intentlab.goals.embedding import Embedder
from intentlab.settings.editing import Embedding
from intentlab.vision import gl

UNSEEN = [500, 501, 502, 503, 504]


def own_return(name):
    return intentlab.rollout(name, seeds=UNSEEN).returns[name]


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        *((name, 240) for name in ("move-ego-0-0", "move-ego-0-1", "move-ego-low-0-0", "sitonground")),
        ("lieonground-up", 240),
        ("lieonground-down", 240),
        ("split-1", 240),
        ("headstand", 150),
        ("move-ego-180-1", 180),
        ("move-ego-0-1.3", 200),
        ("move-ego-180-0.8", 180),
        ("raiseleg-0.5", 150),
    ],
)
def test_returns_on_unseen_seeds(name, needed):
    assert own_return(name) >= needed


def own_returns(agent, names):
    agent = intentlab.load_agent(agent)
    tasks, embedder = [agent.tasks.parse(name) for name in names], Embedder(agent)
    return roll(agent, embedder.embed(embedder.rewards(tasks)), UNSEEN[:1] * len(tasks)).returns(tasks).diagonal()


@pytest.mark.parametrize(("agent", "behaviours"), [("walker-v1", 20), ("walker", 30)])
def test_many_behaviours(agent, behaviours):
    assert (own_returns(agent, intentlab.load_body().tasks) >= 150).sum() >= behaviours


@pytest.mark.parametrize(
    ("task", "velocity"),
    {
        "move-ego-0-1": (1, 0, 0),
        "move-ego-180-1": (-1, 0, 0),
        "move-ego-90-1": (0, 1, 0),
        "move-ego--90-1": (0, -1, 0),
        "turn-2": (0, 0, 2),
        "turn--2": (0, 0, -2),
    }.items(),
)
def test_the_quadruped_walks_each_way_and_turns(task, velocity):
    """Its speeds along its own x and y, and about its own z, are taken from the simulator's state by SciPy."""
    states = intentlab.rollout(task, agent="quadruped", seeds=UNSEEN[:1]).episodes.flat[100:]
    own = Rotation.from_quat(states.qpos[:, 3:7], scalar_first=True).inv().apply(states.qvel[:, :3])
    np.testing.assert_allclose([*own[:, :2].mean(axis=0), states.qvel[:, 5].mean()], velocity, atol=0.35)


def test_the_quadruped_can_be_tuned_and_is_told_what_is_beyond_it():
    tuned = intentlab.tune("turn-9", agent="quadruped", rounds=0, seeds=UNSEEN[:1])
    assert tuned.wanted.edited >= tuned.wanted.base and "still not met" in tuned.notes[-1]


def test_the_cheetah_walks_and_runs_each_way():
    assert (own_returns("cheetah", ["walk", "walk_backward", "run", "run_backward"]) > [900, 900, 200, 200]).all()


def test_a_saved_rollout_finds_its_agent_by_hash_and_means_nothing_to_another(tmp_path):
    made = intentlab.rollout("kneel", agent="walker-v1", seeds=[0], out=tmp_path, video=False)
    assert intentlab.rollout(tmp_path / "rollout.json", seeds=[0]).returns == made.returns
    with pytest.raises(intentlab.InputError, match="made for the agent walker-v1"):
        intentlab.rollout(tmp_path / "rollout.json", agent="walker-v2")


def test_standing_is_on_both_feet_and_is_not_walking_sitting_or_lying():
    returns = intentlab.rollout("move-ego-0-0", seeds=UNSEEN).returns
    others = ("move-ego-0-1", "move-ego-180-1", "sitonground", "lieonground-up", "lieonground-down", "raiseleg-0.6")
    assert max(returns[name] for name in others) < 100


@pytest.mark.parametrize(("theirs", "ours"), [("stand", "move-ego-0-0"), ("walk", "move-ego-0-1")])
def test_under_dm_controls_own_rewards(theirs, ours):
    gl.backend()
    from dm_control import suite

    env, states, rewards = suite.load("walker", theirs), intentlab.rollout(ours, seeds=UNSEEN).episodes.flat, []
    for qpos, qvel in zip(states.qpos, states.qvel, strict=True):
        with env.physics.reset_context():
            env.physics.data.qpos[:], env.physics.data.qvel[:] = qpos, qvel
        rewards.append(env.task.get_reward(env.physics))
    assert np.mean(rewards) >= 0.8


@pytest.mark.parametrize("weighting", ["softmax", "plain"])
def test_equation_3(walker, weighting):
    embedder = Embedder(walker, Embedding(weighting, samples=2000))
    reward = torch.tensor(embedder.rewards([walker.body.task("kneel")]))
    weights = torch.softmax(10 * reward, dim=0) if weighting == "softmax" else 1
    expected = walker.z_size**0.5 * torch.nn.functional.normalize(
        (weights * reward).T @ torch.tensor(embedder.backward)
    )
    np.testing.assert_allclose(embedder.embed(reward.numpy(), played=False), expected, atol=1e-5)


def test_an_episode_does_not_depend_on_its_batch(walker):
    z = np.array([intentlab.embed(name) for name in ("move-ego-0-2", "kneel", "bow")])
    assert (roll(walker, z[:1], [7]).states.qpos[0] == roll(walker, z, [7, 8, 9]).states.qpos[0]).all()


@pytest.mark.parametrize("folder", list(BUILT_IN.iterdir()), ids=lambda folder: folder.name)
def test_a_shipped_agent_stays_under_10_mb(folder):
    assert sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) <= 10_000_000


def test_a_pickle_in_place_of_weights_is_refused_and_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    shutil.copytree(BUILT_IN / "walker-v1", tmp_path / "agent")
    torch.save(Trap(), tmp_path / "agent" / "model.safetensors")
    with pytest.raises(intentlab.InputError, match="safetensors"):
        intentlab.load_agent(tmp_path / "agent")
    assert not (tmp_path / "sprung").exists()


def test_a_fault_in_the_body_is_not_blamed_on_the_agents_files():
    class Broken(Walker):
        def start(self, seeds):
            raise TypeError("in the body")

    with pytest.raises(TypeError, match="in the body"):
        PretrainedAgent(BUILT_IN / "walker-v2", "walker", Broken())
