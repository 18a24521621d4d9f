"""Parity with the upstream packages, on a random model of S-1's shape."""

import csv
import dataclasses
import json
import shutil

import h5py
import mujoco
import numpy as np
import pytest
import torch

import intentlab
from intentlab.agents import load
from intentlab.agents.hub import BUFFER_FILE
from intentlab.agents.rollouts import roll
from intentlab.bodies.humanoid.physics import Physics323
from intentlab.settings.editing import AgentSettings
from intentlab.vision import gl

gl.backend()
REASON = "the optional packages metamotivo and humenv are not installed"
humenv = pytest.importorskip("humenv", reason=REASON)
pytest.importorskip("metamotivo", reason=REASON)

import random_model  # noqa: E402
from metamotivo.buffers.buffers import DictBuffer  # noqa: E402
from metamotivo.fb_cpr.model import FBcprModel  # noqa: E402
from metamotivo.wrappers.humenvbench import RewardWrapper  # noqa: E402

STATES = 600


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("models") / "random"
    random_model.write(made, STATES)
    return made


@pytest.fixture(scope="module")
def agent(folder):
    return intentlab.load_agent(folder)


@pytest.fixture(scope="module")
def model(folder):
    return FBcprModel.load(folder, device="cpu")


@pytest.mark.parametrize(("weighting", "function"), [("softmax", "reward_wr_inference"), ("plain", "reward_inference")])
def test_task_vectors(folder, agent, model, weighting, function):
    buffer = DictBuffer(capacity=STATES, device="cpu")
    with h5py.File(folder / BUFFER_FILE) as file:
        buffer.extend({key: value[:] for key, value in file.items()})
    wrapper = RewardWrapper(
        model=model,
        inference_dataset=buffer,
        num_samples_per_inference=STATES,
        inference_function=function,
        max_workers=1,
    )
    for task in ("move-ego-90-2", "jump-2"):
        ours = intentlab.embed(task, agent=agent, weighting=weighting)
        np.testing.assert_allclose(ours, wrapper.reward_inference(task)[0], atol=1e-4)


@pytest.mark.parametrize("start", ["Default", "Fall", "DefaultAndFall"])
def test_starts_actions_and_short_rollouts(folder, model, start, monkeypatch):
    monkeypatch.setattr(mujoco, "mj_step", lambda physics, data, nstep=1: Physics323(physics)(data, nstep))
    agent, seeds = intentlab.load_agent(model, buffer=folder / BUFFER_FILE, start=start), [0, 1, 2, 3]
    z = intentlab.embed("move-ego-0-2", agent=agent)
    episodes, (env, _) = roll(agent, z, seeds, steps=10), humenv.make_humenv(task="move-ego-0-2", state_init=start)
    rewards = episodes.rewards([intentlab.load_body("humanoid").task("move-ego-0-2")])
    for seed in seeds:
        seen, _ = env.reset(seed=seed)
        for step in range(10):
            action = model.act(torch.tensor(seen["proprio"][None]).float(), torch.tensor(z[None]))[0].numpy()
            seen, reward, _, _, info = env.step(action)
            np.testing.assert_allclose(episodes.states.ctrl[seed, step], action, atol=1e-3)
            np.testing.assert_allclose(episodes.states.qpos[seed, step], info["qpos"], atol=1e-3)
            assert rewards[seed, step, 0] == pytest.approx(reward, abs=1e-3)


def test_names_beyond_the_standard_ones(agent):
    arms = [f"move-ego-45-1.5-raisearms-{left}-{right}" for left in "lmhx" for right in "lmhx"]
    others = ["move-ego-low--30.5-0.7", "jump-1.2", "rotate-y--2.5-0.4", "rotate-x-0-0", "raisearms-x-l", "crouch-0.3"]
    names, states = (
        [*arms, *others, "split-0.8", "crawl-0.1-1.5-u", "Zero"],
        agent.inference(np.arange(0, STATES, 25)).states,
    )
    ours = intentlab.load_body("humanoid").rewards(names, states.qpos, states.qvel, states.ctrl)
    for name, column in zip(names, ours.T, strict=True):
        reward = humenv.env.make_from_name(name)
        theirs = [reward(agent.body.model, *state) for state in zip(states.qpos, states.qvel, states.ctrl, strict=True)]
        np.testing.assert_allclose(column, theirs, atol=1e-6, err_msg=name)


def test_a_saved_edit_is_a_tensor_that_act_takes(agent, model, tmp_path):
    settings = {"agent": agent, "seeds": [0], "rounds": 0, "observer": False, "video": False}
    made = intentlab.edit("move-ego-0-0", "headstand", out=tmp_path, **settings)
    action = model.act(torch.zeros(1, 358), intentlab.load_edit(tmp_path / "edit.json", agent).tensor())
    np.testing.assert_allclose(action, agent.act(np.zeros((1, 358)), made.vector[None]), atol=1e-5)
    with pytest.raises(intentlab.InputError, match="was made for the agent"):
        intentlab.load_edit(tmp_path / "edit.json", "walker")


def test_a_checkpoint_of_upstreams_trainer_loads_from_any_of_its_folders(folder, agent, tmp_path):
    trained = FBcprModel.load(folder, device="cpu")
    trained._prepare_for_train()
    (tmp_path / "checkpoint").mkdir()
    trained.save(tmp_path / "checkpoint" / "model")
    for place in ("checkpoint/model", "checkpoint", "."):
        assert intentlab.load_agent(tmp_path / place, buffer=folder / BUFFER_FILE).identity == agent.identity


def test_the_memory_that_is_asked_for_grows_with_the_networks_that_load(folder, agent):
    loaded = sum(parameter.numel() * 4 for parameter in agent.model.parameters()) / 1e6
    assert loaded < 20 and load.memory_mb(AgentSettings(str(folder))) >= 900 + 2 * loaded
    assert load.memory_mb(AgentSettings("metamotivo-M-1")) > 900 + 2 * 288 * 4


def test_broken_files_name_the_cause_and_the_remedy(folder, model, tmp_path):
    broken = shutil.copytree(folder, tmp_path / "broken")
    with h5py.File(broken / BUFFER_FILE, "a") as buffer:
        del buffer["next_qvel"]
    with pytest.raises(intentlab.InputError, match="lacks 'next_qvel'; use"):
        intentlab.load_agent(broken)
    with (broken / "model.safetensors").open("r+b") as weights:
        weights.truncate(100_000)
    with pytest.raises(intentlab.InputError, match=r"damaged.*download"):
        intentlab.load_agent(broken)
    with pytest.raises(intentlab.InputError, match=r"has 24 observations.*trained on HumEnv"):
        intentlab.load_agent(random_model.s1_shaped(24), buffer=folder / BUFFER_FILE)


def test_a_download_that_fails_gives_one_message(study, tmp_path):
    study.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    output = study.run("intentlab", "rollout", "jump-2", "--agent", "metamotivo-S-1", status=2)
    assert output.count("\n") == 1 and "facebook/metamotivo-S-1" in output and "give a folder" in output


def test_the_paper_preset_runs_on_a_few_pairs_and_is_not_passed_off_as_the_papers(folder, study):
    study.change("name: metamotivo-S-1", f"name: {json.dumps(str(folder))}")
    cut = "pairs: {sampling: published, strong: null, per_task: 1, tasks: [move-ego-0-0, move-ego-90-4]}"
    more = (
        "bisection: {max_steps: 3, search_seeds: 1}",
        "evaluation: {seeds: [0]}",
        "observer: null",
        "video: {stride: 30}",
    )
    study.change("pairs: {sampling: published, strong: null}", "\n    ".join([cut, *more]))
    study.run("snakemake", "editing", "cases", "--config", "preset=paper")
    report = study.folder / "reports" / "paper"
    assert len(list(report.glob("pages/case-*/video.mp4"))) == len(list(report.glob("pages/case-*/filmstrip.jpg"))) == 5
    assert len(list(report.glob("pages/pair-*/video.mp4"))) == 2
    (beside,) = csv.DictReader((report / "tables" / "iip_beside_published.csv").open())
    assert beside["Wanted, base: paper"] == "276.68"
    claims = [row for row in csv.DictReader((report / "tables" / "claims.csv").open()) if row["Paper"] == "IIP"]
    assert {row["Status"] for row in claims} == {"not run"}
    assert "not the paper&#39;s weights" in (report / "index.html").read_text()


def test_a_run_of_upstreams_dm_control_example_loads_from_its_folder(tmp_path, cli):
    from dm_control import suite
    from metamotivo.fb import FBAgent, FBAgentConfig

    env, steps = suite.load("walker", "walk", {"random": 0}, {"flat_observation": True}), []
    env.reset()
    for action in np.random.default_rng(0).uniform(-1, 1, (120, 6)):
        now = env.step(action)
        steps.append((now.observation["observations"], action, env.physics.get_state(), now.reward))
    seen, actions, physics, rewards = map(np.array, zip(*steps, strict=True))
    (data := tmp_path / "exorl" / "walker" / "rnd" / "buffer").mkdir(parents=True)
    np.savez(data / "episode.npz", observation=seen, action=actions, physics=physics)
    config = FBAgentConfig()
    config.model.obs_dim, config.model.action_dim, config.model.norm_obs = 24, 6, False
    config.model.archi.f.hidden_dim = config.model.archi.actor.hidden_dim = config.train.batch_size = 32
    trainer, run = FBAgent(**dataclasses.asdict(config)), tmp_path / "run"
    run.mkdir(), trainer.save(run / "checkpoint")
    told = {"dataset_root": "exorl", "domain_name": "walker", "task_name": "walk", "dataset_expl_agent": "rnd"}
    (run / "config.json").write_text(json.dumps(told))

    assert cli("tasks", "--agent", run / "checkpoint")["tasks"] == ["stand", "walk", "run"]
    agent = intentlab.load_agent(run)
    z = trainer._model.reward_inference(torch.tensor(seen[1:]).float(), torch.tensor(rewards[1:, None]).float())
    np.testing.assert_allclose(intentlab.embed("walk", agent=agent, weighting="plain"), z[0], atol=1e-4)
    action = trainer.act(torch.tensor(seen[:1]).float(), z).detach()
    np.testing.assert_allclose(agent.act(seen[:1], z.numpy()), action, atol=1e-5)
    shutil.rmtree(data)
    assert "give the training data's folder as buffer" in cli("rollout", "walk", "--agent", run, status=2)
