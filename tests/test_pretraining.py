import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import intentlab
from intentlab import Feature, InputError, Recipe
from intentlab.agents.radial import RadialFeatures
from intentlab.pretraining import runs, trainer
from intentlab.pretraining.soap import Soap
from intentlab.tasks.task import Task

TINY = Recipe(
    updates=400,
    width=48,
    critic_width=48,
    depth=2,
    batch=64,
    learning_rate=3e-3,
    final_learning_rate=1e-3,
    discount=0.8,
    target_rate=0.3,
    environments=16,
    warm_up_steps=60,
    episode_decisions=20,
    replay=4000,
    practice_rewards=512,
    embedding_states=512,
    inference_states=2000,
)
SLIDER = """
<mujoco><option timestep="0.01" gravity="0 0 0"/>
  <worldbody><body name="bead">
    <joint name="x" type="slide" axis="1 0 0" range="-1 1" damping="5"/><geom size="0.05" mass="0.1"/>
  </body></worldbody>
  <actuator><motor joint="x" ctrlrange="-10 20"/></actuator>
</mujoco>"""


@pytest.fixture(scope="module")
def slider(tmp_path_factory):
    """An agent for a bead on a wire, from its model file alone. Training may not score a named task."""
    folder = tmp_path_factory.mktemp("slider")
    (folder / "a bead.xml").write_text(SLIDER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Task, "terms", property(lambda _: pytest.fail("the trainer scored a named task")))
        return intentlab.pretrain(folder / "a bead.xml", out=folder / "agent", recipe=replace(TINY, updates=1600))


@pytest.mark.parametrize("place", [-0.6, 0.5])
def test_a_pretrained_agent_goes_where_a_reward_that_it_never_saw_is_high(slider, place):
    def near(observations, actions):
        return np.exp(-(((observations[:, 0] - place) / 0.2) ** 2))

    done = intentlab.rollout(near, agent=str(slider.folder), seeds=[0, 1])
    np.testing.assert_allclose(done.episodes.states.qpos[:, -1, 0], place, atol=0.2)


def test_an_interrupted_run_resumes_to_the_same_weights(slider, tmp_path, tmp_path_factory, monkeypatch):
    xml, train_round = slider.folder.parent / "a bead.xml", trainer.Trainer.train_round
    whole = intentlab.pretrain(xml, out=tmp_path_factory.mktemp("whole"), recipe=TINY)
    monkeypatch.setattr(runs, "CHECKPOINT_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer.Trainer, "train_round", lambda self: interrupt() if self.rounds else train_round(self))
        intentlab.pretrain(xml, out=tmp_path, recipe=TINY)
    assert intentlab.load_agent(tmp_path / "so_far").identity != whole.identity
    with pytest.raises(InputError, match="a run with seed 0"):
        intentlab.pretrain(xml, out=tmp_path, recipe=replace(TINY, seed=1))
    (tmp_path / "so_far" / "mine.txt").touch()
    assert intentlab.pretrain(xml, out=tmp_path, recipe=TINY).identity == whole.identity
    assert json.loads((tmp_path / "agent.json").read_text())["training"]["resumed"] == 1
    assert {path.name for path in tmp_path.rglob("*")} - {"agent.json", "model.safetensors", "states.safetensors"} == {
        "so_far",
        "mine.txt",
    }
    with pytest.raises(InputError, match="not empty"):
        intentlab.pretrain(xml, out=tmp_path, recipe=TINY)


def interrupt():
    raise KeyboardInterrupt


def test_an_agent_whose_model_is_gone_or_changed_says_so(slider, tmp_path):
    with pytest.raises(InputError, match="needs its model"):
        intentlab.load_agent(slider.folder, xml=tmp_path / "gone.xml")
    (tmp_path / "other.xml").write_text(SLIDER.replace('"x"', '"y"'))
    with pytest.raises(InputError, match="other joints or features"):
        intentlab.load_agent(slider.folder, xml=tmp_path / "other.xml")
    (tmp_path / "other.xml").write_text(SLIDER.replace("<motor ", '<motor gear="-1" '))
    with pytest.warns(UserWarning, match="has changed since"):
        intentlab.load_agent(slider.folder, xml=tmp_path / "other.xml")


def test_numpy_acts_as_the_trained_actor_does(tmp_path):
    body, made = intentlab.load_body(), trainer.Trainer(intentlab.load_body(), replace(TINY, warm_up_steps=16))
    made._warm_up(random := np.random.default_rng(0))
    runs.write_agent(tmp_path, *made.agent(), {"body": "walker"})
    rows, z = made._replay.state[:50], random.normal(size=(50, 117))
    expected = made._simulator.controls(
        made._learner.act(made._lessons.inputs(made._simulator.see(rows), z)).cpu().numpy()
    )
    acted = intentlab.load_agent(tmp_path).act(body.observe(rows[:, :9], rows[:, 9:]), z)
    np.testing.assert_allclose(acted, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["wlaker"], "walker"),
        (["Ant-v5"], ".xml file"),
        (["gone.xml"], "cannot load gone.xml"),
        (["walker", "--updates", "250"], "multiple of 200"),
        (["walker", "--set", "widht=64"], "width"),
        (["walker", "--set", "discount=1"], "below 1"),
        (["walker", "--set", "width"], "NAME=VALUE"),
    ],
)
def test_bad_input_leaves_nothing(cli, tmp_path, arguments, message):
    assert message in cli("pretrain", *arguments, status=2) and not list(tmp_path.iterdir())


def test_a_body_with_its_own_observations_names_its_features():
    with pytest.raises(InputError, match="with the features"):
        intentlab.pretrain(intentlab.MujocoBody(SLIDER, observe=lambda qpos, qvel: qpos))
    with pytest.raises(InputError, match="minus its high"):
        Feature("speed", 0, 1, "travel")


@given(st.floats(-3, 5))
def test_the_knots_interpolate_a_feature_within_its_range(value):
    radial = RadialFeatures([Feature("height", -1, 3)], 5)
    (weights,) = radial.nearness(radial.positions(np.array([[value]])))
    assert weights.sum() == pytest.approx(1) and weights @ [-1, 0, 1, 2, 3] == pytest.approx(np.clip(value, -1, 3))


def test_soap_is_adam_at_first_and_then_solves_an_ill_conditioned_regression_sooner():
    torch.manual_seed(0)
    mixing = torch.logspace(0, -2, 12)[:, None] * torch.linalg.qr(torch.randn(12, 12)).Q
    truth, (ours, theirs) = 0.3 * torch.randn(12, 12), (torch.zeros(12, 12) for _ in range(2))
    soap, adam = Soap([ours], 0), torch.optim.Adam([theirs], 0.01, (0.9, 0.99), 1e-10)
    for step in range(800):
        inputs, noise = torch.randn(32, 12) @ mixing, 0.003 * torch.randn(12, 32)
        gradient, theirs.grad = (((weights - truth) @ inputs.T + noise) @ inputs for weights in (ours, theirs))
        soap.step([gradient], torch.tensor(0.01), track=step % 5 == 0)
        if step % 100 == 99:
            soap.rebase()
        adam.step()
        if step == 20:
            torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    assert (ours - truth).norm() < 0.9 * (theirs - truth).norm()
