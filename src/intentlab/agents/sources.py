"""The kinds of place that an agent comes from. Each tells what it can about its agent without loading it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache as remember
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import safetensors

from intentlab import cache, files
from intentlab.agents import forward_backward, hub, pretrained
from intentlab.agents.protocol import Agent
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.humanoid.body import Humanoid, installed_xml
from intentlab.bodies.registry import BODIES, as_body, batched_body
from intentlab.bodies.suite_body import SuiteBody
from intentlab.bodies.suite_models import model_path
from intentlab.bodies.walker.body import Walker
from intentlab.errors import InputError
from intentlab.settings.editing import AgentSettings
from intentlab.tasks.names import Tasks
from intentlab.user_code import blaming

PAPER_AGENT = "facebook/metamotivo-S-1"
NUMPY_AGENT_MB, TORCH_AGENT_MB = 350, 1300  # with 100,000 inference states, and before any weights
COPIES_OF_WEIGHTS = 3  # the file's pages, the tensors, and their packed form
UNSEEN_WEIGHTS_MB = {"S": 100, "M": 1200}  # the published files, whole, until they are downloaded


@dataclass(frozen=True)
class Source(ABC):
    settings: AgentSettings
    uses_torch = False  # whether a GPU would be used
    is_papers = False  # whether it is the IIP paper's own agent

    @abstractmethod
    def open(self) -> Agent: ...

    @abstractmethod
    def hashes(self) -> dict[str, str]:
        """Hashes of the files and code that decide the agent. Those on the hub are known once it is `pinned`."""

    def tasks(self) -> Tasks:
        return self.open().tasks

    def memory_mb(self) -> int:
        return TORCH_AGENT_MB

    def pinned(self) -> AgentSettings:
        """The settings, with the revision that a hub model resolves to now."""
        return self.settings

    def buffer_hash(self) -> str | None:
        """A hash of the inference states, where they lie apart from the weights."""
        return None

    def _takes_only(self, *allowed: str) -> None:
        for key in ("revision", "buffer", "xml", "start"):
            if key not in allowed and getattr(self.settings, key) not in (None, "Default"):
                raise InputError(f"{key} is a setting of Meta Motivo's humanoid, and {self.settings.name} takes none")


@dataclass(frozen=True)
class PretrainedSource(Source):
    """A folder that `pretrain` wrote, or the walker's trainer of version 0.1.0. It names the body."""

    folder: Path

    def __post_init__(self) -> None:
        self._takes_only(*["xml"] * ("xml" in self._description))

    @cached_property
    def _description(self) -> dict[str, Any]:
        path = self.folder / "agent.json"
        if isinstance(content := files.read_json(path), dict) and content.get("format") == forward_backward.FORMAT:
            return content | {"body": Walker.name}
        return files.read_versioned(path, pretrained.FORMAT, pretrained.VERSION)

    @cached_property
    def _body(self) -> BatchedBody:
        if "xml" in self._description:
            path = Path(self.settings.xml or self.folder.resolve() / self._description["xml"]).resolve()
            if not path.is_file():
                raise InputError(
                    f"the agent {self.settings.name} needs its model, which is not at {path}; give its xml"
                )
            return batched_body(path)
        if (name := self._description.get("body")) not in BODIES:
            raise InputError(
                f"the agent {self.settings.name} was trained on the body {name!r}, which is not registered; "
                "call register_body, or name the plug-in that does"
            )
        return batched_body(name)

    def open(self) -> Agent:
        first_kind = self._description["format"] == forward_backward.FORMAT
        kind = forward_backward.ForwardBackwardWalker if first_kind else pretrained.PretrainedAgent
        return kind(self.folder, self.settings.name, self._body)

    def hashes(self) -> dict[str, str]:
        own = [self.folder / name for name in pretrained.FILES]
        if isinstance(self._body, Walker | SuiteBody):
            return _hashes([*own, Path(model_path(self._body.name))])
        return _hashes(own) | {"body": self._body.identity}

    def tasks(self) -> Tasks:
        return self._body.named_tasks.also_of(self.settings.name)

    def memory_mb(self) -> int:
        return NUMPY_AGENT_MB


@remember
def _registered_agent(name: str, factory: Callable[[], Any]) -> Agent:
    with blaming(f"the factory of the agent {name}"):
        agent = factory()
    if not isinstance(agent, Agent):
        raise InputError(f"the factory of {name} must return what make_agent does, not a {type(agent).__name__}")
    agent.name = name
    return agent


@dataclass(frozen=True)
class RegisteredSource(Source):
    """A user's factory. Only calling it shows what it loads, so it is called, once in a process."""

    factory: Callable[[], Any]

    def __post_init__(self) -> None:
        self._takes_only()

    def open(self) -> Agent:
        return _registered_agent(self.settings.name, self.factory)

    def hashes(self) -> dict[str, str]:
        return self.open().hashes

    def memory_mb(self) -> int:
        """Whatever this process has come to need with the agent loaded, and room for episodes."""
        import resource

        self.open()
        return NUMPY_AGENT_MB + resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def _hashes(paths: list[Path]) -> dict[str, str]:
    for path in paths:
        if not path.is_file():
            raise InputError(f"there is no file {path}")
    return {path.name: cache.large_file_sha256(path) for path in paths}


def _upstream_code() -> dict[str, str]:
    if not ((package := find_spec("metamotivo")) and package.origin):
        return {}
    return {"metamotivo": cache.key_of(*map(files.sha256, sorted(Path(package.origin).parent.rglob("*.py"))))}


def _torch_memory_mb(weights: Path) -> int:
    """Only the actor and B are loaded."""
    try:
        with safetensors.safe_open(weights, "np") as saved:
            used = [key for key in saved.keys() if key.startswith(("_actor.", "_backward_map."))]  # noqa: SIM118
            numbers = sum(math.prod(saved.get_slice(key).get_shape()) for key in used)
    except safetensors.SafetensorError as error:
        raise InputError(f"{weights} is damaged ({error}); download it again") from error
    return TORCH_AGENT_MB + COPIES_OF_WEIGHTS * 4 * numbers // 10**6


def humanoid_agent(model: Any, buffer: Path, settings: AgentSettings, name: str, label: str | None = None) -> Agent:
    from intentlab.agents import buffers, metamotivo

    body = Humanoid(settings.xml, settings.start or "Perturbed")
    metamotivo.require_fit(model, body, name, "HumEnv, or give it to make_agent with its own environment")
    states = buffers.HumEnvBuffer(buffer, body.widths | {"observation": body.observation_size})
    label = label or f"the humanoid agent {Path(name).name} (not the paper's weights)"
    return metamotivo.FBModelAgent(model, states, body, name, label)


@dataclass(frozen=True)
class MetaMotivoSource(Source):
    """A model for HumEnv's humanoid, in the folder `place` or, if that is a name, in that repository of the hub."""

    place: Path | str
    uses_torch = True

    @property
    def is_papers(self) -> bool:  # type: ignore[override]
        return self.place == PAPER_AGENT

    def _file(self, name: str) -> Path:
        if name == hub.BUFFER_FILE and self.settings.buffer:
            path = Path(self.settings.buffer)
        elif isinstance(self.place, Path):
            path = self.place / name
        else:
            path = hub.download(self.place, name, self.settings.revision)
        if not path.is_file():
            raise InputError(
                f"{path} is missing; Meta Motivo needs config.json, model.safetensors and {hub.BUFFER_FILE}. "
                "A model of another environment loads from its run's folder, or through make_agent."
            )
        return path

    def _files(self) -> list[Path]:
        return [self._file(name) for name in ("config.json", "model.safetensors", hub.BUFFER_FILE)]

    def open(self) -> Agent:
        if isinstance(self.place, Path):
            self._files()  # a folder that holds no agent is a likelier mistake than a missing package

        from intentlab.agents import metamotivo

        metamotivo.require_package()
        _hashes([Path(self.settings.xml or installed_xml())])  # refused before the download
        _, weights, buffer = self._files()
        model, label = metamotivo.read_model(weights.parent), "Meta Motivo S-1" if self.is_papers else None
        return humanoid_agent(model, buffer, self.settings, self._name, label)

    @property
    def _name(self) -> str:
        return self.settings.name if isinstance(self.place, Path) else self.place

    def hashes(self) -> dict[str, str]:
        given = [Path(path) for path in (self.settings.buffer, self.settings.xml) if path]
        given += [installed_xml()] if not self.settings.xml and find_spec("humenv") else []
        own = _hashes(self._files()) if isinstance(self.place, Path) else {"repository": self.place}
        return own | _hashes(given) | _upstream_code()

    def tasks(self) -> Tasks:
        if isinstance(self.place, Path):
            self._files()
        return Humanoid.own_tasks.also_of(Humanoid.name).also_of(self._name)

    def memory_mb(self) -> int:
        if isinstance(self.place, Path):
            return _torch_memory_mb(self._file("model.safetensors"))
        if weights := hub.cached(self.place, "model.safetensors", self.settings.revision):
            return _torch_memory_mb(weights)
        return TORCH_AGENT_MB + COPIES_OF_WEIGHTS * UNSEEN_WEIGHTS_MB["S" if "-S-" in self.place else "M"]

    def pinned(self) -> AgentSettings:
        if isinstance(self.place, Path):
            return self.settings
        return replace(self.settings, revision=self._file("model.safetensors").parent.name)

    def buffer_hash(self) -> str:
        return cache.large_file_sha256(self._file(hub.BUFFER_FILE))


@dataclass(frozen=True)
class ControlRunSource(Source):
    """The working folder of upstream's `examples/fb_train_dmc.py`. Its config.json names the domain and the data."""

    run: Path
    uses_torch = True

    def __post_init__(self) -> None:
        self._takes_only("buffer")

    @cached_property
    def _config(self) -> dict[str, Any]:
        return files.read_json(self.run / "config.json")

    @property
    def _model(self) -> Path:
        return self.run / "checkpoint" / "model"

    @property
    def _data(self) -> Path:
        """A relative path in the configuration is from where the trainer ran, which is mostly above the run."""
        named = Path(*(str(self._config.get(key)) for key in ("dataset_root", "domain_name", "dataset_expl_agent")))
        places = [root / named / "buffer" for root in (Path(), *self.run.resolve().parents)]
        return Path(self.settings.buffer or next(filter(Path.is_dir, places), places[0]))

    @cached_property
    def _body(self) -> Any:
        task = self._config.get("task_name") or (self._config.get("eval_tasks") or [None])[0]
        return as_body(f"dm_control/{self._config['domain_name']}-{task}")

    def open(self) -> Agent:
        from intentlab.agents import buffers, metamotivo

        _hashes([self._model / "config.json", self._model / "model.safetensors"])
        model, body, name = metamotivo.read_model(self._model), self._body, self.settings.name
        metamotivo.require_fit(model, body, name, "that domain")
        physics = body.copies(1)[0].model
        widths = {"qpos": physics.nq, "qvel": physics.nv, "act": physics.na, "ctrl": physics.nu}
        states = buffers.ExorlBuffer(self._data, widths | {"observation": body.observation_size})
        return metamotivo.FBModelAgent(model, states, body, name, f"the FB agent {self.run.name} on {body.name}")

    def hashes(self) -> dict[str, str]:
        model = _hashes([self._model / "config.json", self._model / "model.safetensors"])
        return model | _upstream_code() | {"environment": self._body.name, "buffer": self.buffer_hash()}

    def tasks(self) -> Tasks:
        return self._body.named_tasks.also_of(self.settings.name)

    def memory_mb(self) -> int:
        return _torch_memory_mb(self._model / "model.safetensors")

    def buffer_hash(self) -> str:
        from intentlab.agents.buffers import exorl_files

        return cache.key_of(*_hashes(exorl_files(self._data)).values())
