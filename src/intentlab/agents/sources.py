"""Where an agent's files are."""

import re
from pathlib import Path

from intentlab.errors import InputError, unknown
from intentlab.settings.base import settings
from intentlab.settings.editing import AgentSettings

BUILT_IN = Path(__file__).parent / "walker_data"
HUB_MODELS = ("S-1", "S-2", "S-3", "S-4", "S-5", "M-1")
BUFFER_FILE = "data/buffer_inference_500000.hdf5"
WALKER_FILES = ("agent.json", "model.safetensors", "states.safetensors")


@settings
class Source(AgentSettings):
    """An agent's settings, and the files that they lead to."""

    @property
    def folder(self) -> Path | None:
        if self.name == "walker":
            return BUILT_IN
        return Path(self.name) if self.name and Path(self.name).is_dir() else None

    @property
    def body(self) -> str:
        return "walker" if self.folder and (self.folder / "agent.json").exists() else "humanoid"

    @property
    def repository(self) -> str:
        """On the hub, for an agent that is not a folder."""
        short = self.name.removeprefix("facebook/").removeprefix("metamotivo-")
        if short in HUB_MODELS:
            return f"facebook/metamotivo-{short}"
        if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", self.name) and not Path(self.name).parent.is_dir():
            return self.name
        if "/" in self.name:
            raise InputError(f"there is no folder {self.name}")
        raise unknown("agent", self.name, ["walker", *(f"metamotivo-{short}" for short in HUB_MODELS)])

    def download(self, filename: str) -> Path:
        """The network is asked only for what is not on this machine yet."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        repository = self.repository
        if isinstance(found := try_to_load_from_cache(repository, filename, revision=self.revision), str):
            return Path(found)
        try:
            return Path(hf_hub_download(repository, filename, revision=self.revision))
        except OSError as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise InputError(
                f"the hub did not deliver {filename} of {repository} ({cause}). Check your connection and access "
                f"(`hf auth login`), or give a folder that holds config.json, model.safetensors and {BUFFER_FILE}."
            ) from error

    def metamotivo_files(self) -> tuple[Path, Path, Path]:
        """The configuration, the weights and the inference buffer."""

        def find(filename: str) -> Path:
            return self.folder / filename if self.folder else self.download(filename)

        paths = find("config.json"), find("model.safetensors"), Path(self.buffer or find(BUFFER_FILE))
        for path in paths:
            if not path.is_file():
                raise InputError(
                    f"{path} is missing; Meta Motivo needs config.json, model.safetensors and {BUFFER_FILE}"
                )
        return paths
