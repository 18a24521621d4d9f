"""Agents by name."""

from pathlib import Path
from typing import Any

from intentlab.agents.protocol import Agent
from intentlab.agents.sources import Source
from intentlab.agents.walker import WalkerAgent
from intentlab.bodies.humanoid import Humanoid
from intentlab.errors import InputError
from intentlab.settings.editing import Start


def open_agent(source: Source) -> Agent:
    if source.body == "walker":
        if source != Source(source.name):
            raise InputError("revision, buffer, xml and start are settings of Meta Motivo; the walker takes none")
        assert source.folder is not None
        return WalkerAgent(source.folder, source.name)
    name = source.name if source.folder else source.repository
    if source.folder:
        source.metamotivo_files()  # a folder that holds no agent is a likelier mistake than a missing package

    from intentlab.agents import metamotivo

    metamotivo.require_package()
    body = Humanoid(source.xml, source.start)
    _, weights, buffer = source.metamotivo_files()
    return metamotivo.MetaMotivoAgent(metamotivo.read_model(weights.parent), buffer, body, name)


def load_agent(
    agent: Any = "walker",
    *,
    buffer: str | Path | None = None,
    xml: str | Path | None = None,
    start: Start = "Default",
    revision: str | None = None,
) -> Agent:
    """`walker`, a hub name (`metamotivo-S-1`), a folder, or a Meta Motivo model that you hold, with its `buffer`."""
    if isinstance(agent, str | Path):
        return open_agent(
            Source(str(agent), revision, str(buffer) if buffer else None, str(xml) if xml else None, start)
        )
    if not hasattr(agent, "backward_map"):
        raise InputError(f"an agent is a name, a folder or a Meta Motivo model, not a {type(agent).__name__}")
    if buffer is None:
        raise InputError("a model needs its HDF5 inference buffer: load_agent(model, buffer=PATH)")

    from intentlab.agents.metamotivo import MetaMotivoAgent

    return MetaMotivoAgent(agent, Path(buffer), Humanoid(xml, start), "metamotivo")
