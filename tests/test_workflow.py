"""The smoke preset, on the real agent and real CLIP."""

import csv
import json
import resource
import shutil
import subprocess

import pytest
from conftest import Study

from intentlab.pipeline.rules import FUNCTIONS

IDLE = "Nothing to be done"


@pytest.fixture
def built(smoke, tmp_path):
    return Study(shutil.copytree(smoke.folder, tmp_path / "copy"))


def verify(study, *more, status=0):
    return json.loads(study.run("intentlab", "verify", "--json", *more, status=status))


def rules_run_since(study, before):
    return {name.partition("/")[0] for name, _ in study.finished().items() - before.items()}


def test_every_rule_but_the_trainer_ran_and_a_second_run_has_nothing_to_do(smoke, cli):
    assert rules_run_since(smoke, {}) == set(FUNCTIONS) - {"train_walker"}
    assert IDLE in smoke.build("--cores", "8")
    report = smoke.folder / "reports" / "smoke"
    metrics = json.loads((report / "metrics.json").read_text())["editing"]
    for method in ("published", "bisection", "guarded"):
        counts = cli("tables", report / f"edits_{method}.csv")
        assert all(counts[name] == metrics[method][name] for name in ("pairs", "live", "clean", "harmed", "no_drop"))
    bisection, guarded = (list(csv.DictReader((report / f"edits_{m}.csv").open())) for m in ("bisection", "guarded"))
    assert [row["base_unwanted_mean"] for row in bisection] == [row["base_unwanted_mean"] for row in guarded]
    assert not list(smoke.folder.rglob("pwned")) and not list(smoke.folder.rglob(".partial-*"))


def test_why_leads_from_a_figure_to_the_parameters_and_weights(smoke, tmp_path):
    sent = Study(shutil.copytree(smoke.folder / "reports" / "smoke", tmp_path / "sent"))
    for study, path in ((smoke, "reports/smoke/figures/iip_figure3.png"), (sent, "figures/iip_figure3.png")):
        chain = json.loads(study.run("intentlab", "why", path, "--json"))["chain"]
        search = next(record for record in chain if record["rule"] == "bisect")
        assert chain[0]["rule"] == "edit_section" and "train" not in {record["rule"] for record in chain}
        assert search["params"]["settings"]["max_steps"] == 6 and len(search["models"]["agent"]["identity"]) == 64
        assert search["libraries"]["mujoco"] and search["seconds"] > 0 and search["device"].startswith(("cpu", "cuda"))
    assert "e6d1bd77" in smoke.run("intentlab", "why", "reports/smoke/tables/audits.csv")
    assert "train/" in sent.run("intentlab", "why", "metrics.json")
    (sent.folder / "metrics.json").write_text("{}")
    assert "altered" in sent.run("intentlab", "why", "metrics.json", status=2)


def test_damage_is_named_and_then_repaired(built):
    tables, results = built.tables(), built.folder / "data" / "smoke" / "results"
    assert verify(built)["ok"]
    (vectors,), (labels,) = results.glob("embed/*/z.safetensors"), results.glob("label/*/labels.safetensors")
    vectors.write_bytes(vectors.read_bytes()[:-4] + b"oops")
    labels.unlink()
    (built.folder / "reports" / "smoke" / "edits_guarded.csv").write_text("better numbers")
    assert "a real run will rebuild it" in built.build("--dry-run")
    found = {(problem["kind"], problem["path"].rpartition("/")[2]) for problem in verify(built, status=1)["problems"]}
    assert found == {("altered", "z.safetensors"), ("missing", "labels.safetensors"), ("altered", "edits_guarded.csv")}
    built.build()
    assert verify(built)["ok"] and built.tables() == tables


def test_a_changed_target_is_stale_then_reruns_only_the_edits_and_changing_back_costs_nothing(built):
    before, tables = built.finished(), built.tables()
    built.change("{max_steps: 6,", "{target: 2e-05, max_steps: 6,")
    problems = verify(built, status=1)["problems"]
    assert {problem["kind"] for problem in problems} == {"stale"} and "parameter settings" in problems[0]["detail"]
    built.build()
    assert rules_run_since(built, before) == {"bisect", "evaluate", "film", "edit_section", "report"}
    assert len(built.finished()) == len(before) and built.tables() != tables
    built.change("{target: 2e-05, max_steps: 6,", "{max_steps: 6,")
    built.build()
    assert rules_run_since(built, before) == {"report"} and built.tables() == tables


def test_a_write_that_fails_gives_a_clear_error_and_no_result(built):
    (record,) = built.folder.glob("data/smoke/records/embed/*.json")
    record.unlink()
    shutil.rmtree(built.folder / "data" / "store")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    job = built.start(
        "python",
        "-m",
        "intentlab.pipeline",
        "smoke",
        f"embed/{record.stem}",
        stderr=subprocess.PIPE,
        preexec_fn=no_room,
    )
    assert job.communicate()[1].startswith("error: ") and job.returncode == 2
    assert not record.exists() and not list(built.folder.rglob(".partial-*"))


def test_snakemakes_own_report(built):
    built.build("--report", "made.html")
    assert "iip_table1" in (built.folder / "made.html").read_text()


def test_init_overwrites_nothing_and_doctor_passes(study, cli):
    assert "exists already" in cli("init", study.folder, status=2)
    assert "analytics = false" in (study.folder / ".dvc" / "config").read_text()
    assert cli("doctor")["ok"]
    study.environment["MUJOCO_GL"] = "glfw"
    study.environment |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    assert "apt-get install" in study.run("intentlab", "doctor", status=1)


def test_help_imports_nothing_heavy(study):
    imported = study.run("python", "-X", "importtime", "-m", "intentlab.cli.main", "edit", "--help")
    assert "--avoid" in imported and "numpy" not in imported


def test_a_command_opens_no_socket_once_the_model_is_here(study, clip):
    assert clip.network
    watch = "sys.addaudithook(lambda e, _: e in ('socket.connect', 'socket.getaddrinfo') and os._exit(9))"
    run = "sys.exit(main(['rollout', 'text:a person kneeling', '--seeds', '0', '--no-video']))"
    study.environment["INTENTLAB_CACHE"] = str(study.folder / "cache")
    assert "nearest to" in study.run(
        "python", "-c", f"import os, sys; {watch}; from intentlab.cli.main import main; {run}"
    )
