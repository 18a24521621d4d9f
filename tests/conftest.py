import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import settings

import intentlab
from intentlab.cli.main import main
from intentlab.workflow import template

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]
REFERENCE = Path(os.environ.get("INTENTLAB_REFERENCE", ROOT.parent / "shared" / "reference"))
HOSTILE = '=1+1 <script>alert("x")</script> \\input{a} $(touch pwned) `id` ../../x | 猫 a person sitting'
IDLE = "Nothing to be done"
TWO_PAIRS = """\
pairs: {tasks: [move-ego-0-0, move-ego-0-1], per_task: 1, seed: 7}
embedding: {samples: null}
bisection: {max_steps: 3, search_seeds: 1}
guarded: null
observer: null
evaluation: {seeds: [0]}
video: {size: 64, stride: 50}
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a built study run in one process, so that it is built once. The longest start first."""
    for item in items:
        shared = {"smoke", "_two_pairs"}.intersection(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group(min(shared, default=item.path.stem)))
    items.sort(key=lambda item: "smoke" not in item.fixturenames)


class Study:
    """A folder laid out by `init`, and the commands that a user would run in it."""

    def __init__(self, folder, **environment):
        self.folder = folder
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        self.environment = os.environ | {"PATH": path} | identity | environment

    def start(self, *command, **options):
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **options)

    def run(self, *command, status=0):
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        assert process.returncode == status, output[-4000:]
        return output

    def build(self, *more):
        return self.run("snakemake", *more, "--config", "preset=smoke")

    def change(self, old, new, file="params.yaml"):
        path = self.folder / file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def finished(self, preset="smoke"):
        """When each job was computed, by its name."""
        records = (json.loads(path.read_text()) for path in self.folder.glob(f"data/{preset}/records/**/[!.]*.json"))
        return {record["name"]: record["finished"] for record in records if "name" in record}

    def rules_run_since(self, before, preset="smoke"):
        return {name.split("/")[1] for name, _ in self.finished(preset).items() - before.items()}

    def verify(self, status=0):
        """In this process, which has Snakemake imported already."""
        with chdir(self.folder), redirect_stdout(io.StringIO()) as answer:
            assert main(["verify", "--json"]) == status, answer.getvalue()[-4000:]
        return json.loads(answer.getvalue())

    def contents(self, *folders):
        found = (path for folder in folders for path in (self.folder / folder).rglob("*"))
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found if path.is_file()}

    def tables(self, preset="smoke"):
        report = self.folder / "reports" / preset
        return {
            p.name: p.read_bytes() for p in [*report.glob("*.csv"), *report.glob("tables/*"), report / "metrics.json"]
        }


@pytest.fixture
def study(tmp_path):
    template.lay_out(tmp_path / "study")
    return Study(tmp_path / "study")


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The smoke preset, built once, with a hostile sentence among its prompts. Copy it before changing it."""
    built = Study(tmp_path_factory.mktemp("smoke") / "a study")
    template.lay_out(built.folder)
    built.change(
        "held_out: [a person sitting on the floor]", f"held_out: [a person sitting on the floor, {json.dumps(HOSTILE)}]"
    )
    built.change("prompts: [keep the pole upright., ", f"prompts: [keep the pole upright., {json.dumps(HOSTILE)}, ")
    built.build()
    return built


@pytest.fixture(scope="session")
def _two_pairs(tmp_path_factory):
    built = Study(tmp_path_factory.mktemp("two") / "study")
    template.lay_out(built.folder)
    (built.folder / "params.yaml").write_text(TWO_PAIRS)
    built.output = built.run("snakemake")
    return built


@pytest.fixture
def two_pairs(_two_pairs, tmp_path):
    """A built study that leaves out every section that it can. It needs no image model, and rebuilds in seconds."""
    copy = Study(shutil.copytree(_two_pairs.folder, tmp_path / "two pairs"))
    copy.output = _two_pairs.output
    return copy


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. Returns its JSON or, for bad input, its one message."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        code = main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        assert code == status, err
        if status != 2:
            return json.loads(out)
        assert err.count("error: ") == 1 and "Traceback" not in err
        return json.loads(out)["error"]

    return run


@pytest.fixture(scope="session")
def walker():
    return intentlab.load_agent()


@pytest.fixture(scope="session")
def clip():
    return intentlab.Clip()


@pytest.fixture(scope="session")
def robot_xml():
    path = REFERENCE / "humenv" / "robot.xml"
    if not path.exists():
        pytest.skip(f"HumEnv's robot.xml is not at {path}; set INTENTLAB_REFERENCE")
    return path
