"""Each network gives on a GPU what its own library gives on the processor. The weights are random."""

import copy
import json

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

import intentlab
from intentlab.agents.metamotivo import FBModelAgent, read_model
from intentlab.vision.openai_images import OpenAiImages

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

RANDOM = np.random.default_rng(0)
FRAMES = list(RANDOM.integers(256, size=(3, 224, 224, 3), dtype=np.uint8))
SMALL = {
    "embed_dim": 32,
    "quick_gelu": True,
    "vision_cfg": {"image_size": 224, "patch_size": 32, "layers": 2, "width": 128},
    "text_cfg": {"context_length": 77, "vocab_size": 49408, "width": 64, "heads": 1, "layers": 2},
}


@pytest.fixture(autouse=True)
def on_the_gpu():
    intentlab.use_device("cuda")
    torch.manual_seed(0)
    yield
    intentlab.use_device("auto")


def test_both_image_towers_and_the_text_tower(tmp_path):
    model, transform = open_clip.CLIP(**SMALL).eval(), open_clip.image_transform(224, is_train=False)
    save_file(model.state_dict(), weights := tmp_path / "model.safetensors")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": SMALL, "preprocess_cfg": {}}))
    with torch.no_grad():
        pictures = model.encode_image(torch.stack([transform(Image.fromarray(one)) for one in FRAMES]), normalize=True)
        words = model.encode_text(open_clip.tokenize(["a pole"]), normalize=True)
    encoder = intentlab.load_encoder(f"ViT-B-32/{weights}")
    assert encoder.network.device.type == "cuda"
    np.testing.assert_allclose(encoder.frames(FRAMES), pictures, atol=1e-4)
    np.testing.assert_allclose(encoder.texts(["a pole"]), words, atol=1e-4)
    np.testing.assert_allclose(OpenAiImages(weights).frames(FRAMES), pictures, atol=1e-4)


def test_a_model_of_meta_motivos_kind(tmp_path):
    model = pytest.importorskip("metamotivo.fb").FBModel(obs_dim=12, action_dim=3, device="cpu")
    model.save(tmp_path)
    agent = FBModelAgent(read_model(tmp_path), [], intentlab.load_body(), "random", "random")
    observations, z = torch.randn(5, 12), model.sample_z(5)
    assert next(agent.model.parameters()).is_cuda
    np.testing.assert_allclose(agent.act(observations.numpy(), z.numpy()), model.act(observations, z), atol=1e-5)


def test_an_outside_agents_functions_get_tensors_where_their_weights_are():
    class Actor(torch.nn.Linear):
        def forward(self, observations, z):
            return super().forward(torch.cat([observations, z], dim=1)).tanh()

    actor, backward, observations = Actor(7, 1), torch.nn.Linear(3, 4), RANDOM.normal(size=(500, 3))
    here, there = (
        intentlab.make_agent(
            "Pendulum-v1",
            act=copy.deepcopy(actor).to(device),
            backward=copy.deepcopy(backward).to(device),
            observations=observations,
        )
        for device in ("cpu", "cuda")
    )
    z, z_there = (intentlab.embed(lambda seen, _: (seen[:, 0] > 0) * 1.0, agent=one) for one in (here, there))
    np.testing.assert_allclose(z_there, z, atol=1e-4)
    given = observations[:5], np.tile(z, (5, 1))
    np.testing.assert_allclose(there.act(*given), here.act(*given), atol=1e-5)
