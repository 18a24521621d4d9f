"""Naming an encoder: weights files, models that open_clip lacks, and the checks before a job."""

import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import open_clip
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

import intentlab
from intentlab.goals import pose_index
from intentlab.settings.encoders import DEFAULT_MODEL, STEERING_MODEL
from intentlab.vision import registry, siglip_text, weights

FRAME = np.random.default_rng(0).integers(0, 255, (64, 64, 3), dtype=np.uint8)
TINY = {
    "embed_dim": 8,
    "quick_gelu": True,
    "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
    "text_cfg": {"context_length": 12, "vocab_size": 49408, "width": 8, "heads": 1, "layers": 1},
}


@pytest.fixture
def tiny(tmp_path):
    """A small model with random weights, its transform, and its name as a file."""
    torch.manual_seed(0)
    model, _, transform = open_clip.create_model_and_transforms(
        "ViT-B-32", image_mean=(0.1, 0.2, 0.9), image_std=(0.5, 0.5, 0.5), **TINY
    )
    save_file(model.state_dict(), tmp_path / "tiny.safetensors")
    return model.eval(), transform, f"ViT-B-32/{tmp_path / 'tiny.safetensors'}"


def test_a_copy_of_a_release_runs_with_that_releases_activation(clip):
    copy = weights.locate(DEFAULT_MODEL).path()
    assert weights.locate(f"ViT-B-32/openai:{copy}") == weights.ModelSource(
        "ViT-B-32", weights.locate(DEFAULT_MODEL).options, copy
    )
    np.testing.assert_allclose(intentlab.Clip(f"ViT-B-32/{copy}").frames([FRAME]), clip.frames([FRAME]), atol=1e-6)
    with pytest.raises(intentlab.InputError, match="not a ViT-B-16"):
        intentlab.Clip(f"ViT-B-16/{copy}")


def test_a_file_is_refused_until_its_configuration_is_known(tiny, tmp_path):
    model, transform, name = tiny
    for use in (intentlab.Clip, lambda name: intentlab.Clip(name, "0" * 64), lambda n: registry.check_encoder(n, [])):
        with pytest.raises(intentlab.InputError, match=r"not known.*open_clip_config\.json.*ViT-B-32/TAG:"):
            use(name)
    with torch.no_grad():
        expected = model.encode_image(transform(Image.fromarray(FRAME))[None], normalize=True).numpy()

    def embedded(mean):
        config = {"model_cfg": TINY, "preprocess_cfg": {"mean": mean, "std": [0.5] * 3}}
        (tmp_path / "open_clip_config.json").write_text(json.dumps(config))
        return intentlab.load_encoder(name).frames([FRAME])

    assert np.abs(embedded([0.5, 0.5, 0.5]) - expected).max() > 0.01
    np.testing.assert_allclose(embedded([0.1, 0.2, 0.9]), expected, atol=1e-5)
    with pytest.raises(intentlab.InputError, match="limit of 12 tokens"):
        intentlab.load_encoder(name).texts(["cat " * 11])
    with pytest.raises(intentlab.InputError, match="cannot load"):
        intentlab.Clip(name.replace("/", "/openai:", 1)).frames([FRAME])


def test_a_text_tower_cannot_have_transformers_fetch_a_kernel(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", lambda *_, **__: pytest.fail("fetched"))
    save_file({}, tmp_path / "model.safetensors")
    bert = {"model_type": "bert", "hidden_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(bert | {"attn_implementation": "someone/attention"}))
    config = {"model_cfg": TINY | {"text_cfg": {"hf_model_name": str(tmp_path)}}, "preprocess_cfg": {}}
    (tmp_path / "open_clip_config.json").write_text(json.dumps(config))
    with pytest.raises(intentlab.InputError, match="someone/attention"):
        intentlab.load_encoder(tiny[2]).frames([FRAME])


def test_a_check_that_has_passed_imports_no_torch():
    with pytest.raises(intentlab.InputError, match="limit of 77 tokens"):
        registry.check_encoder(DEFAULT_MODEL, ["cat " * 76])
    with pytest.raises(intentlab.InputError, match="'ViT-B-32/openai'"):
        registry.check_encoder("ViT-B-32/opnai", [])
    registry.check_encoder("ViT-B-16/openai", ["cat " * 75])
    assert registry.memory_mb("ViT-B-16/openai") == pytest.approx(registry.memory_mb("ViT-B-16-quickgelu/openai"), 0.01)
    again = (
        "import sys; from intentlab.vision.registry import *; check_encoder('ViT-B-16/openai', ['cat ' * 75]); "
        "memory_mb('ViT-B-16/openai'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", again], check=True)


class Halves:
    """It sees how dark each half of a frame is, and takes a window for its change from first to last."""

    def frames(self, frames):
        return [[(255 - half).mean() for half in np.array_split(frame, 2, axis=1)] for frame in frames]

    def texts(self, texts):
        return torch.tensor([[0.0, 2.0] if "right" in text else [2.0, 0.0] for text in texts])

    def pool(self, window):
        return window[-1] - window[0]


def test_a_registered_encoder_scores_frames_and_pools_windows_its_own_way(cli):
    intentlab.register_encoder("halves", Halves, memory_mb=300)
    assert registry.memory_mb("halves") == 300 and list(registry.encoder_hashes("halves")) == ["encoder halves"]
    for encoder in ("halves", Halves()):
        env = gym.make("CartPole-v1", render_mode="rgb_array")
        env = intentlab.InferredReward(env, "the cart is on the right", encoder, intentlab.Window(5))
        env.reset(seed=0)
        rewards, seen = zip(*((env.step(1)[1], Halves().frames([env.render()])[0]) for _ in range(7)), strict=True)
        seen = seen / np.linalg.norm(seen, axis=1, keepdims=True)
        change = seen[6] - seen[2]
        assert [rewards[0], rewards[6]] == pytest.approx([seen[0, 1], change[1] / np.linalg.norm(change)], abs=1e-4)
    assert "the nearest valid choice is 'halves'" in cli(
        "audit", "CartPole", "--prompt", "a", "--clip", "halvs", status=2
    )


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda self, frames: np.ones((3, 2)), r"frames of the encoder Faulty must return the shape \(1, 2\)"),
        (lambda self, frames: [[np.nan, 1]], "not a number"),
        (lambda self, frames: 1 / 0, r"frames of the encoder Faulty raised ZeroDivisionError \(test_encoders"),
        (None, "has no method frames"),
    ],
)
def test_a_fault_in_a_users_encoder_is_named(method, message):
    with pytest.raises(intentlab.InputError, match=message):
        intentlab.load_encoder(type("Faulty", (Halves,), {"frames": method})()).frames([FRAME])


@pytest.mark.slow
def test_siglip_matches_plain_open_clip_and_its_shipped_index():
    siglip, source = intentlab.Clip(STEERING_MODEL), weights.locate(STEERING_MODEL)
    texts = ["A person, kneeling_down!", "café &amp; 猫 " * 5]
    model, _, transform = open_clip.create_model_and_transforms(
        source.model_name, str(source.path()), image_mean=(0.5,) * 3, image_std=(0.5,) * 3
    )
    tokens = open_clip.tokenizer.HFTokenizer(str(source.path().parent), 64, clean="canonicalize")
    with torch.no_grad():
        image = model.eval().encode_image(transform(Image.fromarray(FRAME))[None], normalize=True)
        np.testing.assert_allclose(siglip.network.frames([FRAME]), image, atol=1e-5)
        for ours in (siglip.network.texts(texts), siglip_text.embed(source.path(), texts)):
            np.testing.assert_allclose(ours, model.encode_text(tokens(texts), normalize=True), atol=1e-5)
    with pytest.raises(intentlab.InputError, match="limit of 64 tokens"):
        siglip.texts(["cat " * 64])
    walker = intentlab.load_agent(pose_index.POSING_AGENT)
    shipped = pose_index.load_index(pose_index.shipped_folder(STEERING_MODEL), walker, siglip)
    assert shipped.agrees_with(pose_index._encoder_probe(siglip))
