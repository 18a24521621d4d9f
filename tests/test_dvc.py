"""DVC's stages, and a result's way through a remote to a clone."""

import json

from conftest import IDLE, ROOT, Study
from ruamel.yaml import YAML


def due(study):
    return set(json.loads(study.run("dvc", "status", "--json"))) - {"keys"}


def test_a_clone_pulls_everything_and_then_reruns_just_what_a_change_needs(two_pairs, tmp_path):
    study, built = two_pairs, two_pairs.finished("default")
    study.run("dvc", "repro")
    assert study.finished("default") == built
    study.run("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "shelf"))
    study.run("bash", "-ec", f"git add --all; git commit -m Results; dvc push; git clone . {tmp_path / 'clone'}")
    clone = Study(tmp_path / "clone")
    clone.run("dvc", "pull")
    assert IDLE in clone.run("snakemake") and not due(clone)
    clone.change("size: 64", "size: 80")
    assert due(clone) == {"editing"}
    clone.run("dvc", "repro")
    assert clone.rules_run_since(built, "default") == {"film", "edit_section", "report"}
    assert not due(clone) and clone.verify()["ok"] and not clone.run("git", "diff", "--name-only", "dvc.yaml")


def test_the_committed_stages_are_those_of_the_rules_and_a_users_own_stays(study):
    path, yaml = study.folder / "dvc.yaml", YAML(typ="safe")
    stages = yaml.load(path)["stages"]
    assert list(stages) == [
        "keys",
        "agent",
        "editing",
        "cases",
        "words",
        "audits",
        "published",
        "fixed_horizon",
        "report",
    ]
    assert stages["audits"]["params"] == ["audits", "clip", "collection"]
    study.run("intentlab", "stages")
    assert path.read_text() == (ROOT / "dvc.yaml").read_text()

    path.write_text(path.read_text().replace("plots:\n", "  # a remark\n  mine:\n    cmd: echo\nplots:\n"))
    (study.folder / "params.yaml").write_text("audits: [{env: CartPole, prompts: [a pole]}]")
    assert "Repeat your DVC command" in study.run("intentlab", "stages", status=2)
    stages = yaml.load(path)["stages"]
    assert list(stages) == ["keys", "audits", "report", "mine"] and stages["audits"]["params"] == ["audits"]
    assert "# a remark" in path.read_text()
