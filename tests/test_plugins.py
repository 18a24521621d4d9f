"""Plug-in files: what they register, how their code enters keys, and the example that ships."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import IDLE, ROOT
from outside import Line, line_agent

import intentlab
from intentlab import plugins
from intentlab.agents import load
from intentlab.agents.rollouts import roll
from intentlab.bodies.registry import BODIES
from intentlab.cli.main import main
from intentlab.editing.edit import make_edit
from intentlab.envs import truths
from intentlab.envs.make import make_state_env
from intentlab.goals.names import goal_hashes
from intentlab.goals.pose_index import pose_index
from intentlab.goals.resolve import Goals
from intentlab.goals.words import Words
from intentlab.settings.editing import AgentSettings, Bisection, Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.tasks.names import REGISTERED
from intentlab.vision.protocol import unit
from intentlab.vision.registry import load_encoder
from intentlab.vision.video import read_video

EXAMPLE = ROOT / "examples" / "point_mass"
POINT_MASS = ("--agent", "point-mass", "--plugin", EXAMPLE / "plugin.py")
PLUGIN = """
import numpy as np, intentlab
from outside import Line, REPLAY, backward
GAIN = np.array([10.0])

def act(observations, z):
    return (GAIN * (np.linspace(-1, 1, 11)[z.argmax(axis=1), None] - observations)).clip(-1, 1)

def left(observations, actions):
    return observations[:, 0] < -0.3

def beyond(edge):
    return lambda observations, actions: observations[:, 0] > edge

intentlab.register_body("line", lambda: Line(steps=40))
intentlab.register_agent("liner", lambda: intentlab.make_agent("line", act, backward, REPLAY))
intentlab.register_task("line", "left", left, description="go left")
intentlab.register_task("liner", "near", beyond(0.3))
intentlab.register_task("liner", "far", beyond(0.5))
"""


@pytest.fixture(autouse=True)
def forget_plugins():
    yield
    for registry in (load.AGENTS, BODIES, truths.TRUTHS, *REGISTERED.values()):
        registry._added.clear(), registry._files.clear()
    plugins._loaded.clear()


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    return tmp_path / "mine.py"


def test_commands_honour_a_plugins_body_agent_and_tasks(cli, plugin):
    assert "--plugin" in cli("tasks", "--agent", "liner", status=2)
    listed = cli("tasks", "--agent", "liner", "--plugin", plugin)
    assert (listed["body"], listed["tasks"]) == ("line", ["left", "near", "far"])
    assert listed["descriptions"] == {"left": "go left"}
    result = cli("rollout", "near*far", "--agent", "liner", "--plugin", plugin)
    assert result["returns"]["near*far"] > 30 and result["returns"]["left"] == 0 and result["video"] is None
    refusal = cli("rollout", "near", "--plugin", plugin, status=2)
    assert "'liner'" in refusal and refusal.endswith("not for 'walker'")


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("def left", "# A comment.\ndef left", set()),
        ("< -0.3", "< -0.4", {"left"}),
        ("beyond(0.5)", "beyond(0.6)", {"far"}),
        ("[10.0]", "[10.001]", {"agent"}),
        (".clip(-1, 1)", ".clip(-1.0001, 1)", {"agent"}),
        ("steps=40", "steps=41", {"agent"}),
        ("REPLAY))", "REPLAY[1:]))", {"agent"}),
    ],
)
def test_a_change_to_a_plugin_changes_the_keys_of_just_what_it_reaches(plugin, old, new, changed):
    def keys():
        intentlab.load_plugins(plugin)
        tasks = load.tasks_of(settings := AgentSettings("liner"))
        return {"agent": load.agent_hashes(settings)} | {name: goal_hashes(tasks, [name]) for name in tasks.standard}

    before = keys()
    plugin.write_text(PLUGIN.replace(old, new))
    assert {name for name, key in keys().items() if key != before[name]} == changed


def test_the_weights_of_a_learnt_reward_are_in_its_key(plugin):
    plugin.write_text(
        "import numpy as np, intentlab, pathlib\n"
        "W = np.load(pathlib.Path(__file__).with_name('w.npy'))\n"
        "intentlab.register_task('walker', 'learnt', lambda seen, _: seen[:, :2] @ W)\n"
    )
    keys = []
    for weights in ([1, 2], [1, 2], [1, 3]):
        np.save(plugin.with_name("w.npy"), weights)
        plugins._loaded.clear()
        intentlab.load_plugins(plugin)
        keys.append(goal_hashes(load.tasks_of(AgentSettings()), ["kneel*learnt"]))
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nimport nothing_of_the_kind", "raised ModuleNotFoundError (mine.py, line 2)"),
        ("def f(:", "raised SyntaxError"),
        ("raise SystemExit(3)", "raised SystemExit"),
        ("import intentlab; intentlab.register_agent('walker', print)", "'walker' is a built-in agent"),
        ("import intentlab; intentlab.register_task('walker', 'a b', print)", "a task name holds"),
        ("import intentlab; intentlab.register_truth('fire', print)", "a built-in truth"),
    ],
)
def test_a_plugin_that_fails_gives_one_message_that_names_it(cli, plugin, text, message):
    plugin.write_text(text)
    said = cli("rollout", "kneel", "--plugin", plugin, status=2)
    assert f"the plug-in {plugin} failed to load" in said and message in said


def test_other_faults_of_plugins_are_named(cli, plugin):
    assert "no plug-in file nowhere.py" in cli("tasks", "--plugin", "nowhere.py", status=2)
    twin = shutil.copy(plugin, plugin.with_name("twin.py"))
    assert "already registered by" in cli("tasks", "--plugin", plugin, "--plugin", twin, status=2)
    intentlab.register_agent("nothing", lambda: None)
    assert "the factory of nothing must return" in cli("rollout", "x", "--agent", "nothing", status=2)


@pytest.mark.parametrize(("name", "horizon"), [("CartPole-v1", None), ("Pendulum-v1", 5), ("InvertedPendulum", None)])
def test_a_truth_replaces_an_environments_reward(name, horizon):
    intentlab.register_truth("mine", lambda observations, actions: observations[:, 0] + 10 * actions[:, 0])
    env = make_state_env(name, horizon, truth="mine")
    env.reset(seed=0), env.action_space.seed(0)
    observation, reward, *_ = env.step(action := env.action_space.sample())
    assert reward == pytest.approx(observation[0] + 10 * np.ravel(action)[0], abs=1e-5)
    assert truths.environment_hashes(name, "mine") and not truths.environment_hashes(name)


def test_the_example_goes_to_its_goal_and_is_edited_to_keep_out_of_the_pond(cli):
    assert len((EXAMPLE / "plugin.py").read_text().splitlines()) < 40
    edit = cli("edit", "goal", "--avoid", "pond", *POINT_MASS)
    (pond,), goal = edit["unwanted"], edit["wanted"]
    assert edit["status"] == "edited" and goal["base"] > 65 and goal["edited"] > 0.9 * goal["base"]
    assert pond["base"] > 10 and pond["edited"] < 0.5 * pond["base"] and edit["beliefs"][0]["base"][-1] > 0.9
    frames = list(read_video(Path(edit["video"])))
    assert frames[0].shape == (256, 512, 3) and (frames[0] != frames[-1]).any()
    assert cli("rollout", edit["edit"], *POINT_MASS, "--no-video")["returns"] == {
        "goal": goal["edited"],
        "pond": pond["edited"],
    }
    assert intentlab.edit("goal", "pond", agent="point-mass").vector.tolist() == edit["vector"]


def test_opening_an_edit_never_loads_a_plugin(cli, tmp_path):
    edit = cli("edit", "goal", "--avoid", "pond", *POINT_MASS, "--no-video", "--no-observer", "--rounds", 0)
    saved = Path(edit["edit"]).read_text()
    (tmp_path / "plugin.py").write_text("open('ran', 'w')")
    Path(edit["edit"]).write_text(json.dumps(json.loads(saved) | {"plugins": ["plugin.py"]}))
    assert "made for the agent point-mass" in cli("rollout", edit["edit"], status=2)
    assert "plugin.py" not in saved and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("updates", [20, pytest.param(15_000, marks=pytest.mark.slow)])
def test_the_examples_script_trains_an_agent_that_the_plugin_loads(tmp_path, updates):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("*.safetensors"))
    subprocess.run([sys.executable, folder / "train.py", str(updates)], check=True)
    intentlab.load_plugins(folder / "plugin.py")
    returns = intentlab.rollout("goal", agent="point-mass").returns
    assert set(returns) == {"goal", "pond"} and (updates == 20 or returns["goal"] > 60)


class Colours:
    """An encoder that knows red and blue."""

    def frames(self, frames):
        return unit(np.array([frame.mean(axis=(0, 1)) + 20 for frame in frames]))

    def texts(self, texts):
        return unit(np.array([["red s" in text, 0.2, "blue s" in text] for text in texts]).reshape(-1, 3))


@pytest.mark.parametrize("model", [Colours(), pytest.param(DEFAULT_MODEL, marks=pytest.mark.slow)])
def test_a_sentence_steers_an_agent_that_has_only_observations(model):
    class Lamp(Line):
        """The whole picture goes from blue at the left end to red at the right one."""

        render_mode = "rgb_array"

        def render(self):
            frame = np.zeros((32, 32, 3), np.uint8)
            frame[4:-4, 4:-4] = np.clip([255 * self.x[0], 90 * (1 - abs(self.x[0])), -255 * self.x[0]], 0, 255)
            return frame

    agent, clip = line_agent(Lamp, episode_steps=12), load_encoder(model)
    goals = Goals(agent, Embedding(), lambda: Words(agent, clip, pose_index(agent, clip, poses=12)))
    red, blue = roll(
        agent, goals.vectors(goals.pair("text:a red square", "text:a blue square")), [0, 0]
    ).states.observation[:, -1, 0]
    assert red > 0.3 and blue < -0.3
    edit = make_edit(
        goals, lambda seen, _: np.abs(seen[:, 0]) > 0.3, ["text:a red square"], Bisection(max_steps=2), [0], None
    )
    assert goals.words.picture(edit.understood["text:a red square"].best_poses[0])[56, 56].argmax() == 0


def test_the_example_runs_as_a_study_whose_keys_follow_the_plugin(study):
    shutil.copytree(EXAMPLE, study.folder, dirs_exist_ok=True)
    study.change("seeds: [0, 1, 2]", "seeds: [0]\nobserver: null\nbisection: {search_seeds: 1}\nvideo: {stride: 25}")
    study.run("snakemake")
    report = study.folder / "reports" / "default"
    row = next(csv.DictReader((report / "edits_guarded.csv").open()))
    assert (row["wanted"], row["unwanted"]) == ("goal", "pond") and (report / "pages/pair-1/video.mp4").exists()
    assert float(row["base_unwanted_mean"]) > 10 > 2 * float(row["edited_unwanted_mean"])
    intentlab.load_plugins(EXAMPLE / "plugin.py")
    assert intentlab.load_agent("point-mass").identity in (report / "provenance.json").read_text()
    study.change("def in_pond", "# Only a comment.\ndef in_pond", "plugin.py")
    assert IDLE in study.run("snakemake", "--dry-run")
    study.change("POND_RADIUS = np.array([-0.8, 0.0])", "POND_RADIUS = np.array([-0.9, 0.0])", "point_mass.py")
    assert "rule guard" in study.run("snakemake", "--dry-run", "--verbose")


@pytest.mark.slow
def test_a_study_of_an_environment_that_ends_early_and_cannot_render(study):
    shutil.copy(ROOT / "tests" / "outside.py", study.folder)
    more = "intentlab.register_task('liner', 'metres', lambda seen, _: 7 * seen[:, 0])\n"
    text = PLUGIN.replace("steps=40", "steps=12").replace("REPLAY))", "REPLAY, episode_steps=1000))")
    (study.folder / "mine.py").write_text(text + more)
    (study.folder / "params.yaml").write_text(
        "plugins: [mine.py]\nagent: {name: liner}\npairs: {tasks: [near, far, metres], per_task: 2}\n"
        "embedding: {samples: null}\nevaluation: {seeds: [0, 1]}\ncases: [{name: one, wanted: near, avoid: [far]}]"
    )
    study.run("snakemake")
    report = study.folder / "reports" / "default"
    # No return reaches 5% of the limit of 1,000 steps, but the episodes last 12.
    assert {row["live"] for row in csv.DictReader((report / "tables" / "edit_counts.csv").open())} == {"6"}
    assert "leaves [0, 1], so its returns are those of max(r, 0) / 6.99" in (report / "index.html").read_text()
    assert not list(report.rglob("*.mp4")) and "<video" not in "".join(map(Path.read_text, report.rglob("*.html")))


def test_a_command_says_once_that_a_registered_reward_is_rescaled(plugin, capsys, recwarn):
    plugin.write_text(PLUGIN + "intentlab.register_task('liner', 'metres', lambda seen, _: 7 * seen[:, 0])\n")
    assert main(["rollout", "metres", "--agent", "liner", "--plugin", str(plugin), "--out", f"{plugin}.out"]) == 0
    out, err = capsys.readouterr()
    assert out.count("The reward metres leaves [0, 1]") == 1 and "leaves" not in err and not recwarn
