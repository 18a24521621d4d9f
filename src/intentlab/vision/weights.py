"""From the name of an open_clip model to its weights, and to the configuration that they were trained with."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from intentlab import cache, files
from intentlab.errors import InputError, unknown
from intentlab.provenance.code import code_of
from intentlab.settings.encoders import DEFAULT_MODEL, STEERING_MODEL
from intentlab.vision import hub

WEIGHTS_FILE, CONFIG_FILE = "open_clip_model.safetensors", "open_clip_config.json"
HUB, FOLDER = "hf-hub:", "local-dir:"  # open_clip's prefixes
PREPROCESSING = ("mean", "std", "interpolation", "resize_mode")


@dataclass(frozen=True)
class Release:
    repository: str
    sha256: str
    megabytes: int


# Releases that are known by their hash: a download is checked against it, and a copy is recognised by it.
RELEASES = {
    DEFAULT_MODEL: Release(
        "timm/vit_base_patch32_clip_224.openai", "e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31", 605
    ),
    "ViT-B-16-quickgelu/openai": Release(
        "timm/vit_base_patch16_clip_224.openai", "4b8699299b1e8997753c64b052ba32031449d5d853f55a039148560ee02b820f", 599
    ),
    "ViT-L-14-quickgelu/openai": Release(
        "timm/vit_large_patch14_clip_224.openai",
        "9ce2e8a8ebfff3793d7d375ad6d3c35cb9aebf3de7ace0fc7308accab7cd207e",
        1711,
    ),
    STEERING_MODEL: Release(
        "timm/ViT-B-16-SigLIP2", "d0a51069d2fa6c95b371b3bffd2a2c765c1815004798ee99f075290dbca73041", 1501
    ),
}
OPENAI_RELEASES = [name for name in RELEASES if name.endswith("/openai")]  # which run without open_clip


@dataclass(frozen=True)
class ModelSource:
    """How open_clip builds a model, and where its weights are."""

    model_name: str
    options: dict[str, Any]  # for `open_clip.create_model_and_transforms`
    weights: Path | dict[str, Any]  # a file, or open_clip's description of a download

    def path(self) -> Path:
        """Return the weights, which are downloaded if they are not on this machine yet."""
        if isinstance(self.weights, Path):
            return self.weights
        repository, _, name = self.weights["hf_hub"].rpartition("/")
        if repository and (found := hub.downloaded(repository, name or WEIGHTS_FILE)):
            return found
        import open_clip

        try:
            return Path(open_clip.pretrained.download_pretrained(self.weights))
        except OSError as error:
            raise hub.cannot_download(f"the weights of {self.model_name}", error) from error


def _list_tags() -> dict[str, dict[str, Any]]:
    import open_clip

    pictorial = [(a, tag) for a, tag in open_clip.list_pretrained() if "vision_cfg" in open_clip.get_model_config(a)]
    return {f"{a}/{tag}": open_clip.get_pretrained_cfg(a, tag) for a, tag in pictorial}


def _tags() -> dict[str, dict[str, Any]]:
    """Return open_clip's released image-text models. They are cached, since importing it takes seconds."""
    key = cache.key_of(code_of([f"{__name__}._list_tags"]), version("open_clip_torch"))
    return cache.Cache("tags").value(key, _list_tags)


def _of_tag(name: str, path: Path | None = None) -> ModelSource:
    tag = _tags()[name]
    # Left to itself, open_clip runs OpenAI's weights with the wrong activation and only warns.
    options = {"force_quick_gelu": tag.get("quick_gelu", False)} | {f"image_{key}": tag[key] for key in PREPROCESSING}
    return ModelSource(name.partition("/")[0], options, path or tag)


def _of_config(architecture: str, config: Path, weights: Path) -> ModelSource:
    saved = files.read_json(config)
    if not isinstance(saved, dict) or not all(isinstance(saved.get(k), dict) for k in ("model_cfg", "preprocess_cfg")):
        raise InputError(f"{config} must hold a model_cfg and a preprocess_cfg, as open_clip writes it")
    model = {"quick_gelu": False} | saved["model_cfg"]
    options = {f"image_{key}": saved["preprocess_cfg"].get(key) for key in PREPROCESSING}
    return ModelSource(architecture, options | {"force_custom_text": model.pop("custom_text", False)} | model, weights)


def _of_file(architecture: str, path: Path) -> ModelSource:
    """Identify a weights file, which does not say its activation or the mean and deviation of its pictures."""
    sha256 = cache.large_file_sha256(path)
    if known := [name for name, release in RELEASES.items() if release.sha256 == sha256]:
        if known[0].partition("/")[0].removesuffix("-quickgelu") != architecture.removesuffix("-quickgelu"):
            raise InputError(f"{path} holds the weights of {known[0]}, which is not a {architecture}")
        return _of_tag(known[0], path)
    if (config := path.with_name(CONFIG_FILE)).is_file():
        return _of_config(architecture, config, path)
    tags = [name.partition("/")[2] for name in _tags() if name.startswith(f"{architecture}/")]
    remedy = f", or name the release that it derives from as {architecture}/TAG:{path}, with one of {', '.join(tags)}"
    raise InputError(
        f"the activation and preprocessing that {path} was trained with are not known; "
        f"put its {CONFIG_FILE} beside it{remedy if tags else ''}"
    )


def locate(name: str) -> ModelSource:
    """Return the model named ARCHITECTURE/TAG, ARCHITECTURE/TAG:PATH, ARCHITECTURE/PATH or hf-hub:OWNER/NAME."""
    if name.startswith(HUB):
        repository = name.removeprefix(HUB)
        return ModelSource(f"{FOLDER}{hub.fetch(repository, CONFIG_FILE).parent}", {}, {"hf_hub": f"{repository}/"})
    tags, (tagged, _, file) = _tags(), name.partition(":")
    if tagged in tags:
        if file and not Path(file).expanduser().is_file():
            raise InputError(f"there is no weights file {file}")
        return _of_tag(tagged, Path(file).expanduser() if file else None)
    architecture, _, file = name.partition("/")
    if not (path := Path(file).expanduser()).is_file():
        raise unknown("CLIP model", name, tags)
    if not any(tag.startswith(f"{architecture}/") for tag in tags):
        import open_clip

        if architecture not in open_clip.list_models():
            raise unknown("architecture", architecture, open_clip.list_models())
    return _of_file(architecture, path)
