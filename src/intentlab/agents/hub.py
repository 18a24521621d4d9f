"""Meta Motivo's files on the Hugging Face hub."""

from pathlib import Path

from intentlab.errors import InputError

HUB_MODELS = {
    f"metamotivo-{size}": f"facebook/metamotivo-{size}" for size in ("S-1", "S-2", "S-3", "S-4", "S-5", "M-1")
}
BUFFER_FILE = "data/buffer_inference_500000.hdf5"


def cached(repository: str, filename: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, filename, revision=revision)
    return Path(found) if isinstance(found, str) else None


def download(repository: str, filename: str, revision: str | None) -> Path:
    """The network is asked only for what is not on this machine yet."""
    from huggingface_hub import errors, hf_hub_download

    folder = f"give a folder that holds config.json, model.safetensors and {BUFFER_FILE}"
    try:
        return cached(repository, filename, revision) or Path(hf_hub_download(repository, filename, revision=revision))
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{repository} has no revision {revision!r}; name one that it has, or none") from error
    except errors.RemoteEntryNotFoundError as error:
        raise InputError(f"{repository} has no file {filename}; {folder}, or name the buffer") from error
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            f"the hub has no model {repository} that you may read. Check its name and your access (`hf auth login`), "
            f"or {folder}."
        ) from error
    except Exception as error:  # a dropped transfer raises the HTTP client's errors or Xet's, which share no base
        cause = (str(error.__cause__ or error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(
            f"the hub did not deliver {filename} of {repository} ({cause}). Check your connection and try again, "
            f"or {folder}."
        ) from error
