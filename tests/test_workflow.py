"""The smoke preset, on the real agent and real CLIP."""

import csv
import json
import re
import shutil
from collections import defaultdict
from statistics import mean

import pytest
from conftest import IDLE, ROOT, Study

BACKBONE = {"sample_pairs", "embed", "bisect", "evaluate", "tables", "score", "monotonicity", "train"}


def rows(folder, pattern):
    return [row for path in sorted(folder.glob(pattern)) for row in csv.DictReader(path.open())]


def test_every_rule_but_the_two_slowest_parts_ran_and_a_second_run_has_nothing_to_do(smoke):
    rules = re.findall(r"(?m)^rule (\w+):\n    \"", "".join(p.read_text() for p in ROOT.glob("workflow/rules/*.smk")))
    assert BACKBONE < smoke.rules_run_since({}) == set(rules) - {"train_walker", "reached_section"}
    assert IDLE in smoke.build("--cores", "8") and smoke.verify()["ok"]
    assert not list(smoke.folder.rglob("pwned")) and not list(smoke.folder.rglob(".partial-*"))


def test_verify_names_a_case_that_has_changed(smoke, tmp_path):
    study = Study(shutil.copytree(smoke.folder, tmp_path / "copy"))
    study.change("wanted: move-ego-low-0-0, avoid: [kneel]}\n    words", "wanted: bow, avoid: [kneel]}\n    words")
    assert study.verify(status=1)["problems"][0]["detail"] == "changed since: low_without_kneeling in cases"


def test_the_counts_follow_from_the_returns_of_each_seed(smoke):
    results, report = smoke.folder / "data/smoke/results/editing", smoke.folder / "reports/smoke"
    pairs = [(row["wanted"], row["unwanted"]) for row in rows(results, "sample_pairs/*/pairs.csv")]
    seeds = defaultdict(list)
    for row in rows(results, "bisect/*/*/*/returns.csv") + rows(results, "evaluate/*/*/*/returns.csv"):
        seeds[row["method"], row["wanted"], row["unwanted"]].append(row)
    metrics = json.loads((report / "metrics.json").read_text())["editing"]
    for method in ("published", "bisection", "guarded"):
        live = clean = harmed = 0
        for pair, shown in zip(pairs, rows(report, f"edits_{method}.csv"), strict=True):
            own = seeds[method, *pair]
            means = {name: mean(float(row[name]) for row in own) for name in own[0] if "_" in name}
            assert [row["seed"] for row in own] == ["0", "1"]
            assert {name: float(shown[f"{name}_mean"]) for name in means} == pytest.approx(means, abs=0.006)
            if means["base_unwanted"] >= 15:
                kept = means["edited_wanted"] >= 0.9 * means["base_wanted"]
                live, harmed = live + 1, harmed + (not kept)
                clean += kept and means["edited_unwanted"] <= 0.55 * means["base_unwanted"]
        assert live and (live, clean, harmed) == tuple(metrics[method][name] for name in ("live", "clean", "harmed"))


def test_why_leads_from_a_figure_to_the_sampling_seed_the_parameters_and_the_weights(smoke, tmp_path):
    sent = Study(shutil.copytree(smoke.folder / "reports" / "smoke", tmp_path / "sent"))
    for study, path in ((smoke, "reports/smoke/figures/iip_figure3.png"), (sent, "figures/iip_figure3.png")):
        chain = json.loads(study.run("intentlab", "why", path, "--json"))["chain"]
        by_rule = {record["rule"]: record for record in chain}
        search = by_rule["bisect"]
        assert chain[0]["rule"] == "edit_section" and "train" not in by_rule
        assert by_rule["sample_pairs"]["params"]["pairs"]["seed"] == 42
        assert search["params"]["bisection"]["max_steps"] == 6 and len(search["models"]["agent"]["identity"]) == 64
        assert search["libraries"]["mujoco"] and search["seconds"] > 0 and search["device"].startswith(("cpu", "cuda"))
    assert "e6d1bd77" in smoke.run("intentlab", "why", "reports/smoke/tables/audits.csv")
    assert "published/train/" in sent.run("intentlab", "why", "metrics.json")
    (sent.folder / "metrics.json").write_text("{}")
    assert "altered" in sent.run("intentlab", "why", "metrics.json", status=2)


def test_a_study_of_audits_alone_takes_them_from_the_store_and_reports_nothing_else(smoke, study):
    shutil.copytree(smoke.folder / "data/store", study.folder / "data/store")
    (study.folder / "params.yaml").write_text(
        "clip: {sha256: e6d1bd7789aa45192b3bf90570a789b478bae1b74ebcce7eddd908e83a2b7c31}\n"
        "collection: {episodes: 4, max_steps: 30, segments: 16, segment_length: 4, teacher_rounds: 3}\n"
        "audits: [{env: CartPole-v1, prompts: [keep the pole upright.]}]\n"
    )
    study.run("snakemake")
    assert study.rules_run_since(smoke.finished(), "default") == {"monotonicity", "audit_section", "report"}
    assert {row["Paper"] for row in rows(study.folder, "reports/default/tables/claims.csv")} == {"InfeRL"}
    (scores,) = study.folder.glob("data/default/results/audits/score/*/*/*/scores.csv")
    sound = scores.read_text()
    scores.write_text("better scores")
    study.run("snakemake", "audits")
    assert scores.read_text() == sound
    assert "walker" not in (study.folder / "reports/default/index.html").read_text()


def test_the_dag_is_labelled_in_words_and_the_docs_show_the_rules(smoke):
    dag = smoke.build("--dag", "dot")
    assert all(label in dag for label in ("seed: 1", "env: CartPole", "prompt: keep-the-pole-upright-"))
    assert not re.search(r"[0-9a-f]{16}", dag)
    drawn = set(re.findall(r">(\w+)</text>", (ROOT / "docs/rules.svg").read_text()))
    assert set(re.findall(r'label = "(\w+)', dag)) <= drawn, "run `make rule-graph`"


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
    run = "sys.exit(main(['rollout', 'looks:a person kneeling', '--clip', sys.argv[1], '--seeds', '0', '--no-video']))"
    study.environment["INTENTLAB_CACHE"] = str(study.folder / "cache")
    assert "nearest to" in study.run(
        "python", "-c", f"import os, sys; {watch}; from intentlab.cli.main import main; {run}", clip.model
    )
