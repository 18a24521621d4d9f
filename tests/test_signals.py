import os
import signal
import subprocess
import sys

import psutil
import pytest

HEADLESS = {k: v for k, v in os.environ.items() if not k.startswith(("SDL_", "XDG_RUNTIME", "DISPLAY", "WAYLAND"))}
RENDERING = """
import time, gymnasium, intentlab
env = {}
env.reset(seed=0), env.step([0.0]), env.render()
print("ready", flush=True)
time.sleep(60)
"""
# A command that has a grandchild and a half-written file, and then waits in Python or in a library.
COMMAND = """
import hashlib, pathlib, subprocess, sys, time
from intentlab import files
from intentlab.cli import doctor, main, signals

def busy(options):
    child = subprocess.Popen(["sh", "-c", "sleep 60 & echo; wait"], stdout=subprocess.PIPE)
    child.stdout.readline()
    with files.whole(pathlib.Path("result")) as scratch:
        scratch.touch()
        print("ready", file=sys.__stdout__, flush=True)
        {}

doctor.doctor, signals.GRACE_SECONDS = busy, {}
sys.exit(main.main(["doctor"]))
"""


def stopped(script, number, folder):
    """Send a signal once the script is ready. Return its status, its errors and the descendants that outlive it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{script}"
    with subprocess.Popen([sys.executable, "-c", script], env=HEADLESS, cwd=folder, text=True, **pipes) as process:
        try:
            assert "ready\n" in iter(process.stdout.readline, ""), process.stderr.read()
            descendants = psutil.Process(process.pid).children(recursive=True)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(number)
            errors = process.communicate(timeout=20)[1]
        finally:
            process.kill()
    return process.returncode, errors, [p for p in descendants if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    "env",
    ["intentlab.make_env('Pendulum-v1')", "intentlab.Witness(gymnasium.make('Pendulum-v1', render_mode='rgb_array'))"],
)
def test_a_process_that_drew_with_pygame_is_quiet_and_ends_on_sigterm(env, tmp_path):
    assert stopped(RENDERING.format(env), signal.SIGTERM, tmp_path) == (-signal.SIGTERM, "", [])


def test_an_agents_own_environment_is_drawn_quietly_when_the_display_is_gone():
    script = "from intentlab.bodies.registry import as_body; assert as_body('CartPole-v1').renders"
    done = subprocess.run([sys.executable, "-c", script], env=HEADLESS | {"DISPLAY": "gone"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_command_leaves_no_child_and_no_partial_file(number, tmp_path):
    assert stopped(COMMAND.format("time.sleep(60)", 30), number, tmp_path) == (128 + number, "", [])
    assert not list(tmp_path.iterdir())


def test_a_command_ends_in_the_middle_of_a_long_library_call(tmp_path):
    script = COMMAND.format("hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)", 0.1)
    assert stopped(script, signal.SIGTERM, tmp_path) == (143, "", [])


def test_cameras_that_are_left_open_end_quietly():
    script = (
        "import weakref, mujoco; weakref.finalize(mujoco, int)\n"  # weakref's exit handler then runs after EGL's
        "from intentlab.vision.camera import Camera\n"
        "camera = Camera(mujoco.MjModel.from_xml_string('<mujoco/>'))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
