"""Trials that build the smoke preset again and again: `make test-slow`."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from dataclasses import replace

import pytest
from conftest import ROOT, Study
from ruamel.yaml import YAML

from intentlab import files
from intentlab.provenance.layout import Layout
from intentlab.provenance.records import Ledger
from intentlab.settings.params import load_params
from intentlab.workflow import verify
from intentlab.workflow.parse import parse_study

pytestmark = pytest.mark.slow
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SMOKE = ("snakemake", "--config", "preset=smoke")


def twin(smoke, folder, **environment):
    """The same study with no results."""
    made = shutil.ignore_patterns("data", "reports", "logs", ".snakemake")
    return Study(shutil.copytree(smoke.folder, folder, ignore=made), **environment)


def as_default(study):
    """Makes the smoke settings the default preset's, which is the one that the root dvc.yaml builds."""
    params = files.plain(load_params(study.folder / "params.yaml", "smoke"))
    YAML().dump(params | {"presets": {"smoke": None}}, study.folder / "params.yaml")


def test_one_core_and_an_empty_cache_give_the_same_results_as_two(smoke, tmp_path):
    alone = twin(smoke, tmp_path / "alone", INTENTLAB_CACHE=str(tmp_path / "cache"))
    alone.build("--cores", "1")
    assert alone.tables() == smoke.tables()
    for record in smoke.folder.glob("data/smoke/records/**/*.json"):
        if "report" not in record.parts:
            again = alone.folder / record.relative_to(smoke.folder)
            assert json.loads(again.read_text())["files"] == json.loads(record.read_text())["files"], record


def test_five_kills_and_then_two_runs_at_once(smoke, tmp_path):
    study, total = twin(smoke, tmp_path / "killed", INTENTLAB_CACHE=str(tmp_path / "cache")), len(smoke.finished())
    kept = {}
    for number, share in enumerate((0.1, 0.25, 0.4, 0.55, 0.7)):
        run = study.start(*SMOKE, start_new_session=True, **QUIET)
        while len(study.finished()) < max(share * total, len(kept) + 1):
            assert run.poll() is None
            time.sleep(0.1)
        time.sleep(0.4 * number)
        # Every other time, Snakemake alone dies and its jobs run on.
        (os.kill if number % 2 else os.killpg)(run.pid, signal.SIGKILL)
        run.wait()
        assert kept.items() <= study.finished().items()
        kept = study.finished()
    assert [run.wait() for run in [study.start(*SMOKE, **QUIET) for _ in range(2)]] == [0, 0]
    assert kept.items() <= study.finished().items() and study.tables() == smoke.tables()


def test_one_seed_fewer_leaves_no_trace(smoke, tmp_path):
    study = Study(shutil.copytree(smoke.folder, tmp_path / "copy"))
    study.change("{seeds: [0, 1]}", "{seeds: [0, 1, 2]}")
    study.build()
    assert study.tables() != smoke.tables()
    study.change("{seeds: [0, 1, 2]}", "{seeds: [0, 1]}")
    study.build()
    assert study.tables() == smoke.tables() and study.finished().keys() == smoke.finished().keys()


def test_recomputing_agrees_and_catches_a_forgery_with_matching_hashes(smoke, tmp_path):
    study = Study(shutil.copytree(smoke.folder, tmp_path / "copy"))
    assert "3 recomputed: all sound" in study.run("intentlab", "verify", "--recompute", "3", "--seed", "0")
    layout = Layout("smoke", study.folder)
    record = Ledger(layout).record(next(name for name in layout.recorded() if "/survey/" in name))
    forged = layout.result(record.name) / "survey.json"
    files.write_json(forged, files.read_json(forged) | {"returns": [300]})
    matching = replace(record, files={"survey.json": files.sha256(forged)})
    assert [problem.kind for problem in verify.recomputed(matching, layout)] == ["altered"]


def test_dvc_from_repro_to_a_clone(smoke, tmp_path):
    study = Study(shutil.copytree(smoke.folder, tmp_path / "first"))
    as_default(study)
    study.run("snakemake")
    built = study.finished("default")
    study.run("dvc", "repro")
    study.run("intentlab", "stages", "--preset", "smoke")
    study.change("/reports/smoke/\n", "", ".gitignore")
    study.run("dvc", "repro", "presets/smoke/dvc.yaml")
    assert study.finished("default") == built and study.finished() and "didn't change" in study.run("dvc", "repro")
    study.run("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "shelf"))
    study.run("git", "add", "--all")
    study.run("git", "commit", "--message", "Results")
    study.run("dvc", "push")

    study.run("git", "clone", ".", str(tmp_path / "second"))
    clone = Study(tmp_path / "second")
    clone.run("dvc", "pull")
    assert [one["preset"] for one in clone.verify()["presets"]] == ["default", "smoke"]
    assert "Nothing to be done" in clone.run("snakemake") and "didn't change" in clone.run("dvc", "repro")
    assert "index.html" in clone.run("dvc", "plots", "show")
    clone.run("dvc", "exp", "run", "-S", "bisection.target=2e-05")
    searches = {"bisect", "bisect_held_out", "evaluate", "film", "tables"}
    assert clone.rules_run_since(built, "default") == searches | {"edit_section", "case_section", "report"}
    assert "bisection.target" in clone.run("dvc", "params", "diff")
    assert "editing." in clone.run("dvc", "metrics", "diff", "--all")
    assert clone.finished() == study.finished()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(smoke, tmp_path, source):
    """Into a new environment, which borrows this one's dependencies."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    # DVC's stages call `snakemake`, and the borrowed one would import the checkout's intentlab.
    (command := tmp_path / "env/bin/snakemake").write_text('#!/bin/sh\nexec python -m snakemake "$@"\n')
    command.chmod(0o755)
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, **QUIET)
        (package,) = tmp_path.glob("*.whl")
    user = Study(tmp_path, PYTHONPATH="")
    user.environment["PATH"] = f"{tmp_path / 'env' / 'bin'}{os.pathsep}{user.environment['PATH']}"
    user.run("pip", "install", "--no-deps", "--ignore-installed", str(package))
    assert str(packages) in user.run("python", "-c", "import intentlab; print(intentlab.__file__)")
    edit = json.loads(user.run("bash", "-c", "intentlab edit move-ego-low-0-0 --avoid kneel --json 2>/dev/null"))
    assert edit["status"] == "edited" and edit["unwanted"][0]["edited"] < 0.55 * edit["unwanted"][0]["base"]
    audit = "intentlab audit CartPole --prompt 'a pole' --episodes 12 --segments 8 --json 2>/dev/null"
    assert json.loads(user.run("bash", "-c", audit))["prompts"][0]["published"]["kendall_tau"] > 0.9
    user.run("intentlab", "init", "mine")
    user.folder = tmp_path / "mine"
    shutil.copy(smoke.folder / "params.yaml", user.folder)
    shutil.copytree(smoke.folder / "data" / "store", user.folder / "data" / "store")
    as_default(user)
    user.run("snakemake")
    user.run("dvc", "repro")
    assert user.tables("default") == smoke.tables()
    shutil.copytree(ROOT / "examples" / "point_mass", user.folder, dirs_exist_ok=True)
    user.change("seeds: [0, 1, 2]", "seeds: [0]\nobserver: null\nguarded: null\nbisection: {search_seeds: 1}")
    user.run("snakemake", "tables")
    assert any("goal,pond" in path.read_text() for path in user.folder.glob("data/*/results/editing/tables/*/*.csv"))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_committed_results_match_the_code(preset, monkeypatch):
    monkeypatch.chdir(ROOT)
    study, recorded = parse_study(preset), json.loads((ROOT / "reports" / preset / "provenance.json").read_text())
    (report,) = (record for record in recorded["records"].values() if record["rule"] == "report")
    assert study.report_on([name.partition("/")[0] for name in report["inputs"]]) == report.get("name")


def test_a_study_compares_the_methods_on_strong_pairs_and_keeps_the_papers_for_its_tables(study):
    (study.folder / "params.yaml").write_text(
        "pairs: {tasks: [move-ego-0-0, lieonground-up], per_task: 1, strong: 2}\nembedding: {samples: null}\n"
        "bisection: {max_steps: 2, search_seeds: 1}\nguarded: {rounds: 0, confirmation_seeds: 2}\nobserver: null\n"
        "evaluation: {seeds: [0]}\nvideo: {size: 64, stride: 50}"
    )
    study.run("snakemake")
    report = study.folder / "reports" / "default"
    published, bisection, guarded = (
        [row["wanted"] for row in csv.DictReader((report / f"edits_{method}.csv").open())]
        for method in ("published", "bisection", "guarded")
    )
    assert published == ["move-ego-0-0", "lieonground-up"]
    assert bisection == guarded and len(guarded) == 2 and all("~" in name for name in guarded)
    assert "2 strong pairs" in (report / "index.html").read_text()
    assert "edited episodes" in (report / "pages" / "pair-1.html").read_text()
