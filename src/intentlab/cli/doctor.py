"""`doctor`: what is missing, and the remedy for each. It downloads nothing."""

import shutil
import subprocess
import sys
from argparse import Namespace
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from intentlab import cache
from intentlab.agents.load import load_agent
from intentlab.bodies.humanoid.body import installed_xml
from intentlab.cli.answer import Answer
from intentlab.errors import InputError
from intentlab.goals.pose_index import INDEXED_ENCODERS, POSING_AGENT, load_index, shipped_folder
from intentlab.language import sentences
from intentlab.settings.encoders import DEFAULT_MODEL, STEERING_MODEL
from intentlab.vision import gl, hub, weights
from intentlab.vision.clip import Clip

NEEDED_GB = 2
UPSTREAM = "Install it as https://github.com/facebookresearch/metamotivo says. Never install PyPI's 'humenv'."
# In its own process, since a broken driver can crash one.
RENDER = (
    "from intentlab.bodies.walker.body import Walker; "
    "body = Walker(); assert body.picture(body.start([0])[0][0]).std() > 0, 'the frame is blank'"
)


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    required: bool
    detail: str
    remedy: str


def _rendering() -> Check:
    done = subprocess.run([sys.executable, "-c", RENDER], capture_output=True, text=True)
    cause = (done.stderr.strip().splitlines() or ["the driver crashed"])[-1].partition("; on Debian")[0]
    return Check(
        "rendering", not done.returncode, True, cause if done.returncode else gl.backend(), f"Run: {gl.REMEDY}"
    )


def _walker() -> Check:
    try:
        agent, posing = load_agent(), load_agent(POSING_AGENT)
        for model in INDEXED_ENCODERS:
            load_index(shipped_folder(model), posing, Clip(model))
    except InputError as error:
        return Check("built-in walker", False, True, str(error), "Reinstall intentlab.")
    return Check("built-in walker", True, True, f"weights {agent.identity[:12]}", "")


def _model(name: str, repository: str, file: str, sha256: str, megabytes: int) -> Check:
    if not (path := hub.downloaded(repository, file)):
        remedy = f"It downloads on first use ({megabytes} MB from huggingface.co)."
        return Check(name, False, False, "not downloaded yet", remedy)
    sound = cache.large_file_sha256(path) == sha256
    detail = repository if sound else "the weights have the wrong hash"
    return Check(name, sound, True, detail, f"Delete {path.resolve()}, and it will download again.")


def _models() -> list[Check]:
    releases = {"CLIP": weights.RELEASES[DEFAULT_MODEL], "SigLIP2": weights.RELEASES[STEERING_MODEL]}
    return [
        *(_model(name, r.repository, weights.WEIGHTS_FILE, r.sha256, r.megabytes) for name, r in releases.items()),
        _model("sentence encoder", sentences.REPOSITORY, sentences.WEIGHTS_FILE, sentences.SHA256, 91),
    ]


def _optional() -> list[Check]:
    try:
        robot = str(installed_xml())
    except InputError:
        robot = ""
    found = bool(find_spec("metamotivo"))
    return [
        Check("metamotivo", found, False, "installed" if found else "not installed", UPSTREAM),
        Check("HumEnv's robot.xml", bool(robot), False, robot or "not installed", UPSTREAM),
    ]


def _disk(name: str, folder: Path, remedy: str) -> Check:
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free / 1e9
    return Check(name, free >= NEEDED_GB, True, f"{free:.1f} GB free at {folder}", f"Free {NEEDED_GB} GB, or {remedy}.")


def doctor(_: Namespace) -> Answer:
    disks = _disk("disk", Path.cwd(), "work elsewhere"), _disk("cache disk", cache.folder(), "set INTENTLAB_CACHE")
    checks, lines = [_rendering(), _walker(), *_models(), *_optional(), *disks], []
    for check in checks:
        lines.append(f"{'ok' if check.ok else 'FAILED' if check.required else 'absent':7}{check.name}: {check.detail}")
        lines += [f"       {check.remedy}"] * (not check.ok)
    ok = all(check.ok or not check.required for check in checks)
    lines.append(
        "All that is required works. Try: intentlab edit move-ego-low-0-0 --avoid kneel"
        if ok
        else "Apply the remedy under each line that says FAILED, and run `intentlab doctor` again."
    )
    return Answer({"ok": ok, "checks": checks}, lines, status=int(not ok))
