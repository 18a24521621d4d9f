"""DVC's stages, and a result's way through a remote to a clone."""

import json

from conftest import IDLE, ROOT, Study
from ruamel.yaml import YAML


def due(study):
    return set(json.loads(study.run("dvc", "status", "--json"))) - {"keys"}


def test_a_clone_pulls_everything_and_an_experiment_reruns_just_what_it_needs_and_loses_no_file(two_pairs, tmp_path):
    study, built = two_pairs, two_pairs.finished("default")
    study.run("dvc", "repro")
    assert study.finished("default") == built
    study.run("dvc", "remote", "add", "--default", "shelf", str(tmp_path / "shelf"))
    study.run("bash", "-ec", f"git add --all; git commit -m Results; dvc push; git clone . {tmp_path / 'clone'}")
    clone = Study(tmp_path / "clone")
    clone.run("dvc", "pull")
    assert clone.verify()["ok"] and IDLE in clone.run("snakemake") and not due(clone)
    assert clone.finished("default") == built and not clone.run("git", "status", "--porcelain")
    clone.change("size: 64", "size: 80")
    assert due(clone) == {"editing"}

    (film,) = clone.folder.glob("data/default/results/editing/film/*/*/*")
    (table,) = clone.folder.glob("data/default/results/editing/tables/*/returns.csv")
    report, sound = clone.folder / "reports/default", table.read_text()
    page = (report / "index.html").read_text()
    places = (film, table.parent, clone.folder / "data/default/records/editing", report / "pages", report / "tables")
    mine = [folder / "mine.txt" for folder in places]
    for path in (*mine, table, report / "index.html"):
        path.write_text("mine")
    clone.run("dvc", "exp", "run")
    assert clone.rules_run_since(built, "default") == {"film", "edit_section", "report"}
    assert not due(clone) and clone.verify()["ok"] and not clone.run("git", "diff", "--name-only", "dvc.yaml")
    kept = {path.name: path.read_text() for path in clone.folder.glob("data/replaced/**/*.*")}
    assert kept == {"returns.csv": "mine", "index.html": "mine"} and table.read_text() == sound

    clone.run("bash", "-ec", "git checkout HEAD -- .; dvc checkout --force; rm -r data/store")
    (film / "0.mp4").write_text("mine")
    clone.run("dvc", "repro", "keys")
    assert clone.finished("default") == built and due(clone) == {"editing", "report"}
    assert [problem["path"].rpartition("/")[2] for problem in clone.verify(status=1)["problems"]] == ["0.mp4"]
    assert (report / "index.html").read_text() == page and all(path.read_text() == "mine" for path in mine)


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
