"""Agents by name."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from intentlab import files
from intentlab.agents import sources
from intentlab.agents.hub import HUB_MODELS
from intentlab.agents.pretrained import BUILT_IN
from intentlab.agents.protocol import Agent
from intentlab.agents.sources import Source
from intentlab.errors import InputError, unknown
from intentlab.plugins import Registry
from intentlab.settings.editing import AgentSettings, Start
from intentlab.tasks.names import Tasks

# The folder of each built-in agent.
SHIPPED = {"walker": "walker-v2"} | {name: name for name in ("walker-v1", "walker-v2", "cheetah", "quadruped")}

# From an agent's name to the function that makes its source from its settings.
AGENTS: Registry[Callable[[AgentSettings], Source]] = Registry(
    "agent",
    {name: partial(sources.PretrainedSource, folder=BUILT_IN / folder) for name, folder in SHIPPED.items()}
    | dict.fromkeys(HUB_MODELS, lambda settings: sources.MetaMotivoSource(settings, HUB_MODELS[settings.name])),
)


def register_agent(name: str, factory: Callable[[], Agent]) -> None:
    """Make `name` an agent. `factory()` returns what `make_agent` does, and is called when the agent is first used."""
    if not callable(factory):
        raise InputError(f"register_agent takes a function that makes {name}, not a {type(factory).__name__}")
    AGENTS.add(name, lambda settings: sources.RegisteredSource(settings, factory))


def _in_folder(settings: AgentSettings, folder: Path) -> Source:
    """Upstream's trainers keep the model in RUN/checkpoint/model, and any of those three folders may be named."""
    if (folder / "agent.json").exists():
        return sources.PretrainedSource(settings, folder)
    model = next((one for one in (folder / "checkpoint/model", folder / "model") if one.is_dir()), folder)
    config = model.resolve().parent.parent / "config.json"
    if model.resolve().parts[-2:] == ("checkpoint", "model") and config.is_file():  # noqa: SIM102
        if "domain_name" in files.read_json(config):
            return sources.ControlRunSource(settings, config.parent)
    return sources.MetaMotivoSource(settings, model)


def source_of(settings: AgentSettings) -> Source:
    if (name := settings.name) in AGENTS:
        return AGENTS[name](settings)
    if Path(name).is_dir():
        return _in_folder(settings, Path(name))
    if repository := HUB_MODELS.get("metamotivo-" + name.removeprefix("facebook/").removeprefix("metamotivo-")):
        return sources.MetaMotivoSource(settings, repository)
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not Path(name).parent.is_dir():
        return sources.MetaMotivoSource(settings, name)
    if "/" in name:
        raise InputError(f"there is no folder {name}")
    raise InputError(f"{unknown('agent', name, AGENTS)}. A plug-in's agent needs its file, with --plugin or plugins:")


def open_agent(settings: AgentSettings) -> Agent:
    return source_of(settings).open()


def agent_hashes(settings: AgentSettings) -> dict[str, str]:
    """Hashes of all that decides the agent: its weights, its files, and a plug-in's code."""
    return source_of(settings).hashes()


def tasks_of(settings: AgentSettings) -> Tasks:
    return source_of(settings).tasks()


def memory_mb(settings: AgentSettings) -> int:
    """The memory of a job that embeds goals and plays episodes with the agent."""
    return source_of(settings).memory_mb()


def uses_torch(settings: AgentSettings) -> bool:
    return source_of(settings).uses_torch


def load_agent(
    agent: Any = "walker",
    *,
    buffer: str | Path | None = None,
    xml: str | Path | None = None,
    start: Start | None = None,
    revision: str | None = None,
) -> Agent:
    """Load a zero-shot agent, to pass as `agent=` to the other functions.

    Args:
        agent: A built-in or registered agent's name, a hub name such as `metamotivo-S-1`, a folder, or a Meta Motivo
            model that you hold.
        buffer: The inference states of a Meta Motivo model, if they are not in their usual place.
        xml: The humanoid's `robot.xml`, if HumEnv is not installed.
        start: How the humanoid's episodes start. By default it is `Perturbed`.
        revision: The revision of a hub model.
    """
    named = isinstance(agent, str | Path)
    name = str(agent) if named else "metamotivo"
    settings = AgentSettings(name, revision, str(buffer) if buffer else None, str(xml) if xml else None, start)
    if named:
        return open_agent(settings)
    if not hasattr(agent, "backward_map"):
        raise InputError(
            f"an agent is a name, a folder, a Meta Motivo model or from make_agent, not a {type(agent).__name__}"
        )
    if buffer is None:
        raise InputError("a model needs its HDF5 inference buffer: load_agent(model, buffer=PATH)")
    return sources.humanoid_agent(agent, Path(buffer), settings, name)


def shipped_with(identity: object) -> str | None:
    """The name of the agent that ships with those weights, if one does."""
    weights = {name: BUILT_IN / folder / "model.safetensors" for name, folder in SHIPPED.items()}
    return next((name for name, path in weights.items() if files.sha256(path) == identity), None)


_built_in = cache(load_agent)


def as_agent(agent: str | Path | Agent) -> Agent:
    """The agent that a Python call names or holds. A built-in one is loaded once."""
    ships = isinstance(agent, str) and agent in SHIPPED
    loaded = agent if isinstance(agent, Agent) else _built_in(agent) if ships else load_agent(agent)
    loaded.check()
    return loaded
