"""What each release stored still opens. The samples are as that release wrote them: never write them again."""

import json
import tarfile

import numpy as np
import pytest
from conftest import ROOT, Study
from ruamel.yaml import YAML

import intentlab
from intentlab import files
from intentlab.settings.params import load_params

RELEASED = ROOT / "tests/data/released/0.1.0"


def test_an_edit_replays(cli):
    returns = cli("rollout", RELEASED / "edit.json", "--no-video")["returns"]
    assert (returns["move-ego-low-0-0"], returns["kneel"]) == pytest.approx((260, 14), abs=8)


def test_a_policy_loads_with_every_weight():
    policy, saved = (
        intentlab.load_policy(RELEASED / "policy"),
        files.read_arrays(RELEASED / "policy/policy.safetensors"),
    )
    assert all((policy.state_dict()[name].numpy() == weights).all() for name, weights in saved.items())
    assert policy.predict(np.zeros(4, np.float32), deterministic=True)[0] in (0, 1)


def written_values_hold(written, read):
    if isinstance(written, dict):
        return all(written_values_hold(value, read[key]) for key, value in written.items())
    if isinstance(written, list):
        return all(written_values_hold(*both) for both in zip(written, read, strict=True))
    return written == (read["text"] if isinstance(read, dict) else read)


@pytest.mark.parametrize("preset", ["default", "smoke", "paper"])
def test_params_mean_what_they_meant(preset):
    written = YAML(typ="safe").load(RELEASED / "params.yaml")
    words = load_params(RELEASED / "params.yaml", preset).words
    assert (words.clip.model, words.descriptions) == ("ViT-B-32-quickgelu/openai", False)
    presets, read = written.pop("presets"), files.plain(load_params(RELEASED / "params.yaml", preset))
    assert read["agent"]["name"] == ("metamotivo-S-1" if preset == "paper" else "walker-v1")
    written["agent"]["name"] = "walker-v1"
    assert written_values_hold(presets.get(preset, written), read)
    assert read["pairs"]["strong"] is None and (not read["guarded"] or read["guarded"]["aim"] == 0.5)
    assert read["agent"]["start"] == "Default" and read["clip"] == written["clip"]


def test_a_study_is_traced_then_upgrades_builds_and_loses_nothing(tmp_path):
    with tarfile.open(RELEASED / "study.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    study = Study(tmp_path / "study")
    chain = json.loads(study.run("intentlab", "why", "reports/default/figures/iip_figure3.png", "--json"))["chain"]
    assert {"edit_section", "bisect", "agent"} <= {record["rule"] for record in chain}
    for command in (["snakemake"], ["python", "-m", "intentlab.pipeline", "default", "keys"]):
        assert study.run(*command, status=2).endswith("Run `intentlab upgrade` here.\n")

    old_rules, tables, before = (study.folder / "Snakefile").read_text(), study.tables("default"), study.contents(".")
    study.run("intentlab", "upgrade")
    changed = {path.relative_to(study.folder).parts[0] for path, _ in before.items() - study.contents(".").items()}
    assert changed == {"Snakefile", "workflow", "profiles", "dvc.yaml"}
    assert [path.read_text() for path in study.folder.glob("data/replaced/*/Snakefile")] == [old_rules]
    assert "up to date" in study.run("intentlab", "upgrade")

    results = {path: content for path, content in study.contents("data").items() if path.suffix != ".lock"}
    study.run("snakemake")
    assert results.items() <= study.contents("data").items() and study.verify()["ok"]
    assert tables.keys() <= study.tables("default").keys()
    old, new = (
        np.genfromtxt(t["edits_published.csv"].splitlines(), delimiter=",") for t in (tables, study.tables("default"))
    )
    np.testing.assert_allclose(
        new, old, atol=5
    )  # on another processor the last bits differ, and walking magnifies them
