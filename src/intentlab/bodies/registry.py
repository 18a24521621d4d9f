"""Bodies by name, and from the other forms in which users have an environment."""

import copy
import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from intentlab.bodies.base import Body
from intentlab.bodies.batched import BatchedBody
from intentlab.bodies.cheetah.body import Cheetah
from intentlab.bodies.humanoid.body import Humanoid
from intentlab.bodies.quadruped.body import Quadruped
from intentlab.bodies.walker.body import Walker
from intentlab.bodies.xml import MujocoBody
from intentlab.errors import InputError, unknown
from intentlab.holdings import Unfollowed
from intentlab.plugins import Registry
from intentlab.tasks.functions import as_task
from intentlab.tasks.names import REGISTERED, Tasks
from intentlab.tasks.task import Task, Term
from intentlab.user_code import blaming, name_of

BODIES: Registry[Callable[..., Any]] = Registry(
    "body", {body.name: body for body in (Walker, Cheetah, Quadruped, Humanoid)}
)
FILE_CONTROL_STEP = 0.02  # seconds, of a body that is just a model file


def register_body(name: str, factory: Callable[..., Any]) -> None:
    """Make `name` a body. `factory()` returns a `MujocoBody`, or a Gymnasium or dm_control environment."""
    if not callable(factory):
        raise InputError(f"register_body takes a function that makes {name}, not {factory!r:.60}")
    BODIES.add(name, factory)


def register_task(body: str, name: str, task: Task | Term | Callable, description: str = "") -> None:
    """Make `name` a task of the body or agent called `body`. `task` may be a plain reward function."""
    if not isinstance(body, str):
        raise InputError(f"register_task takes the name of a body or agent, not a {type(body).__name__}")
    if body in BODIES and getattr(BODIES[body], "own_tasks", Tasks()).built_in(name):
        raise InputError(f"{name!r} is a built-in task of the {body}")
    REGISTERED[body].add(name, as_task(task, description, name))


def _gymnasium(name: str, **settings: Any) -> Any:
    import gymnasium as gym

    try:
        return gym.make(f"shimmy:{name}" if name.startswith("dm_control/") else name, **settings)
    except gym.error.UnregisteredEnv as error:
        raise unknown("environment", name, [*BODIES, *gym.registry]) from error


def as_body(
    env: Any, settings: dict[str, Any] | None = None, episode_steps: int | None = None, fixed_start: bool = False
) -> Body:
    """`env` is a body or its name, an environment or its id, or a class or function that makes one of those."""
    name, make = (env if isinstance(env, str) else None), env
    if name is not None and name not in BODIES:
        from intentlab.bodies import control_suite

        direct = name.startswith(control_suite.PREFIX) and name.count("-") == 1
        limit = {"max_episode_steps": episode_steps} if episode_steps else {}
        make = partial(control_suite.load, name) if direct else partial(_gymnasium, name, **limit)
    elif name is not None:
        make = BODIES[name]
    if callable(make):
        make = partial(make, **settings or {})
        with blaming(f"making the environment {name or name_of(make)}"):
            first = make()
    elif settings:
        raise InputError("env_kwargs go with an id, a class or a function, and this environment is made already")
    elif not isinstance(first := env, Body):
        with blaming(f"copying the environment {type(env).__name__}"):
            make = Unfollowed(copy.deepcopy, copy.deepcopy(env))  # as it is now, whatever episodes it has played
    if not isinstance(first, Body):
        return _environment(make, first, name, episode_steps, fixed_start)
    first = copy.copy(first)
    vars(first).pop("identity", None)
    first.name, first.episode_steps = name or first.name, episode_steps or first.episode_steps
    return first


def _environment(make: Callable, first: Any, name: str | None, episode_steps: int | None, fixed_start: bool) -> Body:
    import gymnasium as gym

    from intentlab.bodies.control_suite import ControlSuiteBody
    from intentlab.bodies.environment import EnvironmentBody

    if isinstance(first, gym.Env):
        name = name or getattr(first.spec, "id", type(first.unwrapped).__name__)
        return EnvironmentBody(make, first, name, episode_steps, fixed_start)
    if hasattr(first, "physics") and hasattr(first, "_step_limit"):
        return ControlSuiteBody(make, first, name or type(first.task).__name__, episode_steps, fixed_start)
    raise InputError(
        f"an environment is a gymnasium.Env, a dm_control suite environment or a body, not a {type(first).__name__}"
    )


def model_file(body: Any) -> Path | None:
    """The path that `body` is, if it names a MuJoCo XML file."""
    return Path(body) if isinstance(body, str | Path) and Path(body).suffix.lower() == ".xml" else None


def batched_body(body: Any) -> BatchedBody:
    """A body whose whole state is MuJoCo's, from its name, its model file, or itself."""
    if path := model_file(body):
        model = MujocoBody(path).model
        follow = next((model.body(part).name for part in model.jnt_bodyid), None)
        return MujocoBody(path, substeps=max(round(FILE_CONTROL_STEP / model.opt.timestep), 1), follow=follow or None)
    if isinstance(body, str | Path) and str(body) not in BODIES:
        raise InputError(f"{unknown('body', str(body), BODIES)}. It can also be the path of a MuJoCo .xml file")
    if not isinstance(made := as_body(body), BatchedBody):
        raise InputError(f"{made.name} takes its own steps; to pretrain on it, give its MuJoCo XML or a MujocoBody")
    return made


def load_body(name: str = "walker", xml: str | Path | None = None, start: str | None = None) -> Any:
    """Return the built-in or registered body of that name, which can be stepped, measured and scored.

    `xml` and `start` are passed to the body's factory. They are the humanoid's model file and its way of starting.
    """
    given = {key: value for key, value in {"xml": xml, "start": start}.items() if value is not None}
    accepted = inspect.signature(BODIES[name]).parameters
    if refused := [key for key, value in given.items() if key not in accepted and value != "Default"]:
        raise InputError(f"the {name} takes no {refused[0]}; xml and start are settings of the humanoid")
    return as_body(name, {key: value for key, value in given.items() if key in accepted})
