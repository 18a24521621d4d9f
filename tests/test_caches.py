"""What is kept between runs is keyed by all that shapes it, and is never needed."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import intentlab
from intentlab import cache, devices, files
from intentlab.api import workbench
from intentlab.bodies.walker import costume
from intentlab.goals import portraits, pose_index, words
from intentlab.provenance import code
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.vision import openai_images, views

FRAME = np.random.default_rng(0).integers(0, 255, (32, 48, 3), dtype=np.uint8)


@pytest.fixture
def shipped(walker, clip):
    return pose_index.pose_index(walker, clip)


def test_embeddings_are_keyed_by_code_libraries_and_device(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path / "cache"))
    package = shutil.copytree(code.PACKAGE, tmp_path / "intentlab", ignore=shutil.ignore_patterns("*.safetensors"))

    def folders_after_a_run():
        fresh = intentlab.Clip()
        fresh.network = clip.network
        fresh.frames([FRAME])
        return len(list(tmp_path.glob("cache/embeddings/*")))

    assert folders_after_a_run() == folders_after_a_run() == 1
    preprocessing = package / Path(views.__file__).relative_to(code.PACKAGE)
    preprocessing.write_text(preprocessing.read_text().replace('mode="edge"', 'mode="constant"'))
    monkeypatch.setattr("intentlab.vision.clip.code_of", partial(code.code_of, package=package))
    assert folders_after_a_run() == 2
    installed = code._version
    monkeypatch.setattr(code, "_version", lambda name: "0" if name == "pillow" else installed(name))
    assert folders_after_a_run() == 3
    monkeypatch.setattr(devices, "describe", lambda: "another card")
    assert folders_after_a_run() == 4


def test_a_cache_that_cannot_be_written_stops_nothing(cli, clip, tmp_path, monkeypatch, capsys):
    expected = clip.frames([FRAME])
    (tmp_path / "a file").touch()  # not even root can make a folder under it
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path / "a file" / "cache"))
    fresh = intentlab.Clip()
    fresh.network = clip.network
    np.testing.assert_allclose(fresh.frames([FRAME]), expected, atol=1e-6)
    assert cache.Cache("any").arrays("key", lambda: {"x": np.arange(3)})["x"].tolist() == [0, 1, 2]
    assert capsys.readouterr().err.count("Nothing is cached") == 1


def test_the_shipped_index_agrees_with_the_code(clip):
    walker = intentlab.load_agent(pose_index.POSING_AGENT)
    scene, indexes = pose_index._scene_probe(walker), {}
    for model in pose_index.INDEXED_ENCODERS:
        indexes[model] = pose_index.load_index(pose_index.shipped_folder(model), walker, intentlab.Clip(model))
        assert indexes[model].agrees_with(scene), "run scripts/ship-pose-indexes"
    shipped = indexes[DEFAULT_MODEL]
    assert shipped.agrees_with(pose_index._encoder_probe(clip)), "run scripts/ship-pose-indexes"
    for name, level in (("embeddings", False), ("level", True)):
        again = clip.frames(portraits.portraits(walker.body, shipped.states.qpos[:3], level))
        # Another graphics driver draws edges a little differently, but a pose is still far nearest to itself.
        assert (again @ shipped.arrays[name].T).argmax(axis=1).tolist() == [0, 1, 2]
    with pytest.raises(intentlab.InputError, match="another agent or encoder"):
        pose_index.load_index(pose_index.shipped_folder(DEFAULT_MODEL), walker, intentlab.Clip(sha256="0" * 64))


def test_every_agent_of_the_walker_gets_the_shipped_index(clip, shipped, tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pose_index, "_encode", lambda *_: pytest.fail("the poses were encoded again"))
    other = intentlab.load_agent()
    other.identity = "that of a walker which a user trained"
    pose_index.pose_index(other, clip).save(tmp_path)
    assert np.array_equal(pose_index.load_index(tmp_path, other, clip).both_views, shipped.both_views)


@pytest.mark.parametrize("change", ["costume", "choice of poses", "preprocessing"])
def test_the_shipped_index_is_not_used_after_a_change_to_what_shapes_it(change, clip, tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(pose_index, "_encode", lambda *_: {"built anew": np.zeros(1)})
    changes = {
        "costume": (costume, "SHIRT", (0.85, 0.3, 0.14, 1)),
        "choice of poses": (portraits, "POOL_PER_POSE", 31),
        "preprocessing": (openai_images, "square", views.Image.fromarray),
    }
    monkeypatch.setattr(*changes[change])
    fresh = intentlab.Clip()
    fresh.network, fresh.recipe = clip.network, "that of changed code"
    assert list(pose_index.pose_index(intentlab.load_agent(), fresh).arrays) == ["built anew"]


def test_a_change_to_the_rivals_changes_a_sentences_score(walker, clip, shipped, monkeypatch):
    monkeypatch.setattr(words, "RIVALS", ("a person juggling",))
    towards, rival = (
        sum(clip.texts([template.format(text) for template in words.TEMPLATES]))
        for text in ("a person kneeling", "a person juggling")
    )
    expected = shipped.embeddings @ (towards / np.linalg.norm(towards) - rival / np.linalg.norm(rival))
    scores = words.Words(walker, clip, shipped).text_contrast("a person kneeling")(shipped.embeddings)
    assert np.corrcoef(scores, expected)[0, 1] > 0.9999


def test_an_index_of_version_1_opens(walker, clip, shipped, tmp_path):
    arrays = {name: shipped.arrays[name] for name in ("qpos", "qvel", "ctrl", "embeddings")}
    replace(shipped, arrays=arrays | {"rivals": arrays["embeddings"][:24]}).save(tmp_path)
    header = {"version": 1, "kernel": {"length": 0.56, "ridge": 0.1}, "unrelated_match": 0.28}
    (tmp_path / "index.json").write_text(json.dumps(files.read_json(tmp_path / "index.json") | header))
    old, new = (
        words.Words(walker, clip, index).text_contrast("a person kneeling")(shipped.embeddings)
        for index in (pose_index.load_index(tmp_path, walker, clip), shipped)
    )
    np.testing.assert_allclose(old, new, atol=0.05)


def test_an_observer_is_planned_again_for_an_agent_that_acts_otherwise(tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path))
    planned = []
    monkeypatch.setattr(workbench, "standard_plans", lambda *_: planned.append(0) or np.zeros(1))
    agent = intentlab.load_agent()
    goals, act = workbench.goals_of(agent, DEFAULT_MODEL, Embedding(samples=500)), agent.act
    workbench.observer_plans(goals), workbench.observer_plans(goals)
    assert len(planned) == 1
    monkeypatch.setattr(agent, "act", lambda *given: act(*given) * np.float32(1 - 1e-6))  # as on another device
    workbench.observer_plans(goals)
    assert len(planned) == 2
