import pytest
import torch

import intentlab
from intentlab import devices


@pytest.fixture
def unusable_card(monkeypatch):
    """A GPU that torch calls available, but has no kernels for."""

    def ones(*_, device):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    devices._cuda_fault.cache_clear()
    yield
    devices._cuda_fault.cache_clear()
    intentlab.use_device("auto")


def test_a_card_that_torch_cannot_run_on_is_not_taken(unusable_card, capsys):
    assert devices.choose().type == "cpu" and "no kernel image" in capsys.readouterr().err


def test_cuda_is_refused_where_it_cannot_run(unusable_card, cli):
    assert "the device is cuda" in cli(
        "rollout", "looks:a person who kneels", "--clip", "ViT-B-32/openai", "--device", "cuda", status=2
    )


def test_a_card_that_works_is_taken_unless_the_cpu_is_asked_for(unusable_card, monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    assert devices.choose().type == "cuda"
    intentlab.use_device("cpu")
    assert devices.choose().type == "cpu"


@pytest.mark.parametrize(("visible", "count"), [(None, 2), ("1", 1), ("", 0), ("-1", 0), ("0,1,2", 2)])
def test_gpus_are_counted_as_the_driver_lists_them(tmp_path, monkeypatch, visible, count):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert devices.gpu_count() == 0
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: A (UUID: x)'; echo '  MIG 1g'; echo 'GPU 1: B'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert devices.gpu_count() == count
