"""Files of pretrained models, from the Hugging Face hub."""

from pathlib import Path

from intentlab.errors import InputError


def downloaded(repository: str, name: str) -> Path | None:
    """Return the file, if it is on this machine."""
    from huggingface_hub import try_to_load_from_cache

    return Path(found) if isinstance(found := try_to_load_from_cache(repository, name), str) else None


def cannot_download(model: str, error: Exception) -> InputError:
    cause = (str(error).splitlines() or [type(error).__name__])[0]
    return InputError(f"cannot download {model} ({cause}); check its name, and that huggingface.co can be reached")


def fetch(repository: str, name: str) -> Path:
    """Return the path of a repository's file, which is downloaded only if it is not on this machine yet."""
    from huggingface_hub import hf_hub_download

    try:
        return downloaded(repository, name) or Path(hf_hub_download(repository, name))
    except Exception as error:  # a dropped connection raises its HTTP library's own errors
        raise cannot_download(f"{name} of {repository}", error) from error
