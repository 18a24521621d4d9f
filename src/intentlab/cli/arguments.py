"""The options of each command."""

import argparse
from collections.abc import Mapping
from typing import Any, get_args

from intentlab.settings.auditing import Collection, Sampling
from intentlab.settings.base import Device
from intentlab.settings.editing import Embedding, Evaluation, Guard, Method, SearchObjective, Start, Tuning, Weighting
from intentlab.settings.finding import Search
from intentlab.settings.frames import Window, WindowForm
from intentlab.settings.rewards import Prompt
from intentlab.settings.training import (
    ALGORITHM,
    HORIZON,
    SCALE,
    SCORING,
    STEPS,
    Algorithm,
    Labelling,
    Scoring,
)

GOAL = "a task name, text:SENTENCE or image:PATH"
TRUTH = "a registered truth, in place of the environment's reward"
AGENT = "a built-in agent (default walker), a plug-in's agent, a hub name such as metamotivo-S-1, or a folder"


def _agent_options(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("agent")
    group.add_argument("--agent", default="walker", help=AGENT)
    group.add_argument("--buffer", help="a Meta Motivo model's inference states, if they are not in their usual place")
    group.add_argument("--xml", help="the humanoid's robot.xml, if HumEnv is not installed")
    group.add_argument("--start", choices=get_args(Start), help="the humanoid's (default Perturbed)")
    group.add_argument("--revision", help="of a hub model")


def _plugin_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--plugin", action="append", metavar="FILE", help="a Python file to run first; may be repeated"
    )


def _work_options(command: argparse.ArgumentParser) -> None:
    _plugin_option(command)
    command.add_argument("--device", choices=get_args(Device), help="of the networks (default auto)")
    command.add_argument(
        "--clip",
        metavar="MODEL",
        help="the image-text model (default SigLIP2 B/16 for goals, and CLIP ViT-B/32 for audits and training)",
    )
    command.add_argument(
        "--out", metavar="DIR", help="an empty folder for the results (default: a new one under runs/)"
    )


def _steering_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--seeds", type=int, nargs="+", help=f"the evaluation seeds (default {' '.join(map(str, Evaluation.seeds))})"
    )
    command.add_argument(
        "--weighting",
        choices=get_args(Weighting),
        help=f"of the states in a task vector (default {Embedding.weighting})",
    )
    command.add_argument("--no-video", dest="video", action="store_false", help="render nothing")
    _work_options(command)
    _agent_options(command)


def _prompt_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--prompt", action="append", default=[], metavar="TEXT", help="may be repeated")
    command.add_argument("--reward", action="append", default=[], metavar="FILE", help="from find, as a prompt")
    command.add_argument("--contrast", metavar="TEXT", help="what is not wanted: its cosine is subtracted")
    command.add_argument("--baseline", metavar="TEXT", help="the bare scene, for the goal-baseline projection")
    command.add_argument(
        "--projection",
        type=float,
        default=Prompt.projection,
        help=f"its strength, from 0 to 1 (default {Prompt.projection})",
    )
    command.add_argument("--templates", action="store_true", help="average each sentence over four phrasings")
    command.add_argument(
        "--window", type=int, default=Window.size, metavar="K", help=f"frames behind a reward (default {Window.size})"
    )
    _view_options(command)


def _view_options(command: argparse.ArgumentParser) -> None:
    box: dict[str, Any] = {"type": float, "nargs": 4, "metavar": ("LEFT", "TOP", "RIGHT", "BOTTOM")}
    command.add_argument("--crop", **box, help="score only this part of each frame, in shares from 0 to 1")
    command.add_argument("--mask", **box, action="append", default=[], help="paint over this part; may be repeated")
    _work_options(command)


def add_options(commands: Mapping[str, argparse.ArgumentParser]) -> None:
    """Give each command's parser its arguments."""
    tasks = commands["tasks"]
    tasks.add_argument("--agent", default="walker", help=AGENT)
    _plugin_option(tasks)

    rollout = commands["rollout"]
    rollout.add_argument("goal", help=f"{GOAL}, or an edit's .json file")
    _steering_options(rollout)

    edit = commands["edit"]
    edit.add_argument("goal", help=GOAL)
    edit.add_argument("--avoid", action="append", required=True, metavar="GOAL", help="may be repeated")
    edit.add_argument("--method", choices=get_args(Method), help="default guarded")
    edit.add_argument("--floor", type=float, help=f"share of the wanted return to keep (default {Guard.floor})")
    edit.add_argument(
        "--target", type=float, help=f"share of the unwanted return that may be left (default {Guard.target})"
    )
    edit.add_argument(
        "--aim", type=float, help=f"share left at which the search stops (default: --target if given, else {Guard.aim})"
    )
    edit.add_argument("--rounds", type=int, help=f"of local search (default {Guard.rounds})")
    edit.add_argument(
        "--objective", choices=get_args(SearchObjective), help=f"what the search lowers (default {Guard.objective})"
    )
    edit.add_argument("--search-seed", type=int, help=f"default {Guard.seed}")
    edit.add_argument("--no-observer", dest="observer", action="store_false", help="skip the observer")
    _steering_options(edit)

    tune = commands["tune"]
    tune.add_argument("goal", help=GOAL)
    tune.add_argument("--rounds", type=int, help=f"of local search (default {Tuning.rounds})")
    tune.add_argument("--search-seed", type=int, help=f"default {Tuning.seed}")
    _steering_options(tune)

    pretrain = commands["pretrain"]
    pretrain.add_argument("body", help="walker, cheetah, quadruped, a plug-in's body, or a MuJoCo .xml file")
    pretrain.add_argument("--large", action="store_true", help="the built-in agents' recipe, for a GPU and 16 cores")
    pretrain.add_argument("--updates", type=int, help="how long to train; see docs/pretraining.md")
    pretrain.add_argument("--seed", type=int, help="default 0")
    pretrain.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="another setting of the recipe; may be repeated",
    )
    pretrain.add_argument("--out", metavar="DIR", help="an empty folder for the agent, or that of a run to resume")
    pretrain.add_argument("--device", choices=get_args(Device), help="of the networks (default auto)")
    _plugin_option(pretrain)

    tables = commands["tables"]
    tables.add_argument("results", help="in the columns of reports/default/edits_guarded.csv")
    tables.add_argument("--floor", type=float, help="the share of the wanted return under which an edit is harmed")
    tables.add_argument("--target", type=float, help="the share of the unwanted return that the edits aimed to leave")
    tables.add_argument("--steps", type=int, help="of an episode, if not 300")
    tables.add_argument("--out", metavar="DIR", help="an empty folder for the tables as CSV, Markdown and LaTeX")

    find = commands["find"]
    find.add_argument("env", nargs="?", help="an environment; marked examples need none")
    find.add_argument("--prompt", action="append", default=[], metavar="TEXT", help="what is wanted; may be repeated")
    find.add_argument("--contrast", action="append", default=[], metavar="TEXT", help="what is not; may be repeated")
    find.add_argument("--prompts", metavar="FILE", help="one sentence a line; a contrast's line starts with 'not:'")
    find.add_argument("--truth", metavar="NAME", help=TRUTH)
    for mark in ("good", "bad"):
        find.add_argument(f"--{mark}", action="extend", nargs="+", metavar="PATH", help="pictures, clips or folders")
    find.add_argument("--fit", action="store_true", help="also fit a direction to the examples")
    find.add_argument("--exposure", type=int, metavar="K", help="score long exposures of K steps, which show motion")
    find.add_argument("--terminate", action="store_true", help="use only frames from before a failure")
    find.add_argument("--frames", type=int, help=f"that are spread over play (default {Search.frames})")
    find.add_argument("--seed", type=int, help="default 0")
    _view_options(find)

    audit = commands["audit"]
    audit.add_argument("subject", help="an environment, a body (walker, humanoid), or a folder of videos")
    audit.add_argument("--truth", metavar="NAME", help=f"for a body, the task that is meant; otherwise {TRUTH}")
    audit.add_argument(
        "--returns", metavar="CSV", help="for videos: columns video and return (default FOLDER/returns.csv)"
    )
    audit.add_argument("--episodes", type=int, help=f"for the published metric (default {Collection.episodes})")
    audit.add_argument("--segments", type=int, help=f"for the controlled metric (default {Collection.segments})")
    audit.add_argument(
        "--frames", type=int, help=f"for videos: how many of each are scored (default {Sampling.frames})"
    )
    audit.add_argument("--compare", choices=["per-frame", "total"], help="for videos: which return (default per-frame)")
    audit.add_argument("--form", choices=["past", "exposure"], default="past", help="of the window (default past)")
    audit.add_argument("--seed", type=int, help="default 0")
    _prompt_options(audit)
    _agent_options(audit)

    train = commands["train"]
    train.add_argument("env", help="one of the InfeRL paper's environments, or any Gymnasium id that renders")
    train.add_argument("--algo", choices=get_args(Algorithm), help=f"default {ALGORITHM}")
    train.add_argument("--steps", type=int, help=f"default {STEPS}")
    ending = train.add_mutually_exclusive_group()
    ending.add_argument("--horizon", type=int, help=f"steps in every episode (default {HORIZON})")
    ending.add_argument("--terminate", action="store_true", help="the paper's protocol: a failure ends the episode")
    train.add_argument("--form", choices=get_args(WindowForm), default=Window.form, help="of the window")
    train.add_argument("--augmented", action="store_true", help="show the policy the whole window's observations")
    train.add_argument("--scale", type=float, help=f"the paper's α (default {SCALE})")
    train.add_argument("--scoring", choices=get_args(Scoring), help=f"default {SCORING}")
    train.add_argument("--labels", type=int, help=f"the surrogate's budget of frames (default {Labelling.budget})")
    train.add_argument("--try-on", metavar="TEXT", help="after training on several prompts, try this one")
    train.add_argument("--truth", metavar="NAME", help=TRUTH)
    train.add_argument("--discount", type=float, help="γ (default: the algorithm's own)")
    seeding = train.add_mutually_exclusive_group()
    seeding.add_argument("--seeds", type=int, nargs="+", help="default 0 1 2")
    seeding.add_argument("--seed", type=int, help="just this one, which is too few for a verdict")
    _prompt_options(train)

    why = commands["why"]
    why.add_argument("file")

    verify = commands["verify"]
    verify.add_argument("--preset", help="default: each preset that has data")
    verify.add_argument("--recompute", type=int, default=0, metavar="N", help="also rerun N random jobs and compare")
    verify.add_argument("--seed", type=int, help="for choosing those jobs")

    commands["init"].add_argument("folder")
    upgrade = commands["upgrade"]
    upgrade.add_argument("folder", nargs="?", default=".", help="default: the current one")
    stages = commands["stages"]
    stages.add_argument("--preset", default="default", help="another than the default gets stages for its built parts")


def given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that were set. The rest keep the defaults of the Python functions."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}
