import tracemalloc
from functools import cache

import gymnasium as gym
import numpy as np
import open_clip
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import intentlab
from intentlab.envs.rewards import exact_features
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.rewards import Prompt
from intentlab.vision import openai_text, weights
from intentlab.vision.prompts import Scorer, past_windows
from intentlab.vision.surrogate import Kernel, KernelRidge, best_kernel
from intentlab.vision.unrelated import BANK

FRAMES = np.random.default_rng(0).integers(0, 255, (3, 224, 224, 3), dtype=np.uint8)
their_tokenizer = cache(open_clip.SimpleTokenizer)


def test_embeddings_match_plain_open_clip(clip):
    path = weights.locate(DEFAULT_MODEL).path()
    model, _, transform = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", pretrained=str(path))
    frames, texts = [*FRAMES[:2], FRAMES[2, :90, :90]], ["a cat", "It's 42°C &amp; 猫!", "a dog", "cat " * 75]
    with torch.no_grad():
        images = model.eval().encode_image(torch.stack([transform(Image.fromarray(f)) for f in frames]), normalize=True)
        sentences = model.encode_text(open_clip.tokenize(texts), normalize=True)
    ours = clip.network.frames(frames), openai_text.embed(path, texts)
    np.testing.assert_allclose(ours[0], images, atol=1e-5)
    np.testing.assert_allclose(ours[1], sentences, atol=1e-5)
    # The cache serves an embedding whatever batch it was made in, so not a bit may depend on that.
    assert (clip.network.frames(frames[1:2]) == ours[0][1]).all()
    assert (openai_text.embed(path, texts[2:3]) == ours[1][2]).all()


@given(st.text(max_size=12) | st.lists(st.sampled_from([*BANK[:4], "'S", " ", "1", "-_"]), max_size=6).map("".join))
def test_tokens_are_open_clips(text):
    assert openai_text.tokenize(text) == their_tokenizer().encode(text, add_special_tokens=True)


def test_the_sides_of_a_wide_frame_are_seen(clip):
    plain = np.full((100, 300, 3), 255, np.uint8)
    plain[40:60, 140:160] = 0
    marked = plain.copy()
    marked[20:80, 5:60] = (255, 0, 0)
    assert np.dot(*clip.frames([plain, marked])) < 0.99


def test_the_cache_serves_repeats_and_recomputes_a_truncated_entry(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("INTENTLAB_CACHE", str(tmp_path))
    first, second = intentlab.Clip(), intentlab.Clip()
    first.network = clip.network
    embeddings = first.frames([FRAMES[0], FRAMES[1], FRAMES[0]])
    assert (second.frames(FRAMES[:2]) == embeddings[:2]).all() and "network" not in vars(second)
    entries = list(tmp_path.glob("embeddings/*/*/*"))
    assert len(entries) == 2
    entries[0].write_bytes(entries[0].read_bytes()[:1024])
    np.testing.assert_allclose(first.frames(FRAMES[:2]), embeddings[:2], atol=1e-6)


def test_a_very_wide_frame_is_shrunk_before_it_is_padded(clip):
    wide = np.zeros((200, 40_000, 3), np.uint8)
    wide[:, :20_000] = 255
    tracemalloc.start()
    embedding = clip.network.frames([wide])[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6 and embedding @ clip.frames([wide[:2, ::100]])[0] > 0.99


def test_an_environment_may_show_a_blank_frame_once_it_has_drawn_one(clip):
    extract, black = exact_features(clip), np.zeros_like(FRAMES[0])
    with pytest.raises(intentlab.InputError, match="blank"):
        extract([black])
    extract([FRAMES[0]])
    assert (extract([black]) == clip.frames([black, FRAMES[0]])[:1]).all()


def test_other_weights_than_the_pinned_ones_are_refused():
    with pytest.raises(intentlab.InputError, match=weights.RELEASES[DEFAULT_MODEL].sha256):
        intentlab.Clip(sha256="0" * 64).texts(["a cat"])


def test_bad_prompts_frames_and_models(clip):
    assert clip.texts(["cat " * 75]).shape == (1, 512)
    for bad, message in (
        (lambda: clip.texts(["cat " * 76]), "limit of 77 tokens"),
        (lambda: clip.texts([" "]), "empty"),
        (lambda: clip.frames([np.zeros((8, 8, 3), np.uint8)]), "blank"),
        (lambda: intentlab.Clip("ViT-B-32/opnai"), "'ViT-B-32/openai'"),
        (lambda: intentlab.InferredReward(gym.make("CartPole-v1"), "a pole", clip), "cannot render"),
    ):
        with pytest.raises(intentlab.InputError, match=message):
            bad()


@pytest.mark.parametrize("strength", [0, 0.4, 1])
def test_goal_baseline_projection_matches_its_definition(clip, strength):
    seen, (goal, baseline) = clip.frames(FRAMES), clip.texts(["a tall pole", "a cart"])
    line = (goal - baseline) / np.linalg.norm(goal - baseline)
    projected = goal + np.outer((seen - goal) @ line, line)
    expected = 1 - 0.5 * ((strength * projected + (1 - strength) * seen - goal) ** 2).sum(axis=1)
    scorer = Scorer(clip, Prompt("a tall pole", baseline="a cart", projection=strength))
    np.testing.assert_allclose(scorer(seen), expected, atol=1e-5)


def test_a_window_is_the_normalised_mean(clip):
    embeddings = np.eye(4)
    np.testing.assert_allclose(past_windows(clip, embeddings, 2)[[0, 3]], [[1, 0, 0, 0], [0, 0, 0.5**0.5, 0.5**0.5]])


def test_kernel_ridge_recovers_a_smooth_function_from_noisy_labels():
    random = np.random.default_rng(0)
    inputs = random.uniform(-1, 1, (400, 2))
    truth = np.sin(3 * inputs[:, :1]) * inputs[:, 1:]
    labelled = inputs[:300], truth[:300] + random.normal(0, 0.1, (300, 1))
    errors = [
        np.abs(KernelRidge(*labelled, k)(inputs[300:]) - truth[300:]).mean()
        for k in (best_kernel(*labelled), Kernel(0.05, 1e-4))
    ]
    assert errors[0] < 0.04 < errors[1]
