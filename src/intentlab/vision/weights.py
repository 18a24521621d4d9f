"""Finding an open_clip model's weights from its name."""

from pathlib import Path
from typing import Any

from intentlab.errors import InputError, unknown

DEFAULT_SHA256 = "e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31"
WEIGHTS_FILE = "open_clip_model.safetensors"


def _download(name: str, source: dict[str, Any]) -> Path:
    """The network is asked only for what is not on this machine yet."""
    import open_clip
    from huggingface_hub import try_to_load_from_cache

    repository = source.get("hf_hub", "").strip("/")
    if repository.count("/") == 1 and isinstance(found := try_to_load_from_cache(repository, WEIGHTS_FILE), str):
        return Path(found)
    try:
        return Path(open_clip.pretrained.download_pretrained(source))
    except OSError as error:
        raise InputError(
            f"cannot download the CLIP model {name} ({str(error).splitlines()[0]}); "
            "check that huggingface.co can be reached, or name a file as ARCHITECTURE/PATH"
        ) from error


def locate(name: str) -> tuple[Path, dict[str, Any]]:
    """The weights of ARCHITECTURE/TAG, ARCHITECTURE/PATH or hf-hub:OWNER/NAME, and how open_clip builds it."""
    import open_clip

    if name.startswith("hf-hub:"):
        return _download(name, {"hf_hub": name.removeprefix("hf-hub:") + "/"}), {"model_name": name}
    architecture, _, tag = name.partition("/")
    if architecture in open_clip.list_models() and Path(tag).is_file():
        return Path(tag), {"model_name": architecture, "pretrained": tag}
    known = [f"{a}/{t}" for a, t in open_clip.list_pretrained()]
    if name not in known:
        raise unknown("CLIP model", name, known)
    source = open_clip.get_pretrained_cfg(architecture, tag)
    path = _download(name, source)
    return path, {
        "model_name": architecture,
        "pretrained": str(path),
        # Left to itself, open_clip runs OpenAI's weights with the wrong activation and only warns.
        "force_quick_gelu": source.get("quick_gelu", False),
        **{f"image_{key}": source.get(key) for key in ("mean", "std", "interpolation")},
    }
