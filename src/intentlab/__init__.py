"""Edit zero-shot agents, audit CLIP rewards and steer in words. Each name loads when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from intentlab.agents.load import load_agent as load_agent
    from intentlab.agents.outside import make_agent as make_agent
    from intentlab.agents.protocol import Agent as Agent
    from intentlab.api.auditing import audit as audit
    from intentlab.api.finding import find as find
    from intentlab.api.pretraining import pretrain as pretrain
    from intentlab.api.steering import edit as edit
    from intentlab.api.steering import embed as embed
    from intentlab.api.steering import load_edit as load_edit
    from intentlab.api.steering import rollout as rollout
    from intentlab.api.steering import tune as tune
    from intentlab.api.training import train as train
    from intentlab.bodies.registry import load_body as load_body

_HOMES = {
    "agents.load": ["load_agent", "register_agent"],
    "agents.outside": ["make_agent"],
    "agents.protocol": ["Agent"],
    "api.auditing": ["audit"],
    "api.finding": ["find"],
    "api.steering": ["edit", "embed", "load_edit", "rollout", "tune"],
    "api.pretraining": ["pretrain"],
    "api.training": ["train"],
    "bodies.registry": ["load_body", "register_body", "register_task"],
    "bodies.summary": ["Feature"],
    "bodies.xml": ["MujocoBody"],
    "devices": ["use_device"],
    "editing.saved": ["save_edit"],
    "envs.exposure": ["LongExposure"],
    "envs.make": ["make_env"],
    "envs.truths": ["register_truth"],
    "envs.vector": ["VecInferredReward"],
    "envs.wrappers": ["GoalConditioned", "History", "InferredReward", "Witness"],
    "errors": ["InputError"],
    "plugins": ["load_plugins"],
    "settings.frames": ["View", "Window"],
    "settings.pretraining": ["Recipe"],
    "settings.rewards": ["Objective", "Prompt", "Reward", "load_reward", "save_reward"],
    "tasks.task": ["Task", "term"],
    "training.policies": ["load_policy"],
    "vision.clip": ["Clip"],
    "vision.protocol": ["Encoder"],
    "vision.registry": ["load_encoder", "register_encoder"],
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'intentlab' has no attribute {name!r}")
    return getattr(import_module(f"intentlab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
