"""What a change makes stale. A job reruns exactly when its key is new: test_workflow.py shows that half."""

import shutil
from collections import Counter

import pytest
from conftest import ROOT

from intentlab.config.schema import Params
from intentlab.pipeline.plan import make_plan
from intentlab.pipeline.rules import FUNCTIONS
from intentlab.provenance.code import PACKAGE, code_of

CLEAN = (ROOT / "params.yaml").read_text()
EDITS = {"evaluate", "film", "edit_section"}
CASES, WORDS = {"case", "case_section"}, {"steer", "audit_posture", "word_section"}
AUDITS, STUDIES = {"audit", "audit_section"}, {"train", "study_section"}
ON_THE_AGENT = {"embed", "fit_observer", "survey", "bisect", "guard"} | EDITS | CASES | WORDS

# For each section of params.yaml, a change, and the rules that it reruns besides the report.
CHANGES = {
    "agent": ("name: walker", "name: ./other", ON_THE_AGENT | {"agent", "index_poses"}),
    "clip": ("sha256: e6d1", "sha256: 0000", {"index_poses", "encode", "label"} | CASES | WORDS | AUDITS | STUDIES),
    "pairs": ("seed: 42", "seed: 43", {"bisect", "guard"} | EDITS),
    "embedding": ("weighting: softmax", "weighting: plain", ON_THE_AGENT),
    "bisection": ("bisection:\n  target: 0.5", "bisection:\n  target: 0.4", {"bisect"} | EDITS),
    "guarded": ("floor: 0.9", "floor: 0.8", {"guard"} | EDITS | CASES),
    "observer": ("plans: 8", "plans: 12", {"fit_observer", "survey", "evaluate", "edit_section"} | CASES),
    "evaluation": ("seeds: [0, 1, 2, 3, 4]", "seeds: [0, 1, 2, 3]", {"edit_section", "steer", "word_section"} | CASES),
    "video": ("size: 192", "size: 128", {"film", "edit_section"} | CASES),
    "cases": ("{name: ", "{name: renamed_", {"case_section"}),
    "words": ("someone on their knees", "somebody on their knees", {"steer", "word_section"}),
    "collection": ("teacher_rounds: 10", "teacher_rounds: 5", {"collect", "encode"} | AUDITS),
    "audits": ("- a bowl of soup", "- a plate of soup", AUDITS),
    "training": ("rollouts: 10", "rollouts: 5", STUDIES),
    "studies": ("horizon: 200", "horizon: 300", STUDIES),
    "walker_training": ("walker_training:\n  seed: 0", "walker_training:\n  seed: 1", {"train_walker"}),
}


def new_jobs(folder, old, new):
    assert old in CLEAN
    (folder / "params.yaml").write_text(CLEAN.replace(old, new, 1))
    before = make_plan(ROOT).jobs
    return [job for name, job in make_plan(folder).jobs.items() if name not in before and job.rule != "report"]


@pytest.mark.parametrize("section", [name for name in Params.model_fields if name != "version"])
def test_a_change_reruns_what_depends_on_it_and_nothing_else(section, tmp_path, monkeypatch):
    old, new, rules = CHANGES[section]
    monkeypatch.chdir(tmp_path)
    shutil.copytree(PACKAGE / "agents" / "walker_data", "other")
    assert {job.rule for job in new_jobs(tmp_path, old, new)} == rules


def test_one_more_seed_adds_only_that_seeds_jobs(tmp_path):
    added = new_jobs(tmp_path, "training:\n  seeds: [0, ", "training:\n  seeds: [7, 0, ")
    assert {job.params["run"]["seed"] for job in added if job.rule != "study_section"} == {7}
    added = new_jobs(tmp_path, "evaluation:\n  seeds: [0, ", "evaluation:\n  seeds: [7, 0, ")
    searches = [job for job in added if job.rule not in {"edit_section", "steer", "word_section"} | CASES]
    assert Counter(job.rule for job in searches) == {"bisect": 4, "evaluate": 4, "survey": 1}
    assert all(job.params.get("seed") == 7 or job.params["seeds"] == [7] for job in searches)


def test_ten_times_the_pairs_make_more_jobs_and_no_larger_ones(tmp_path):
    (tmp_path / "params.yaml").write_text(CLEAN.replace("per_task: 3", "per_task: 30"))
    few, many = (
        [len(j.params["pairs"]) for j in make_plan(root).jobs.values() if "pairs" in j.params]
        for root in (ROOT, tmp_path)
    )
    assert max(many) == max(few) and sum(many) == 10 * sum(few)


def rules_changed_by(tmp_path, file, old, new):
    copy = shutil.copytree(PACKAGE, tmp_path / "intentlab", ignore=shutil.ignore_patterns("walker_data", "*.pyc"))
    assert old in (copy / file).read_text()
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    before, after = (code_of(list(FUNCTIONS.values()), package) for package in (PACKAGE, copy))
    return {rule for rule, function in FUNCTIONS.items() if before[function] != after[function]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def small_control", "# a remark\n\n\ndef small_control"),
        ("mean the same on every body", "are shared"),
        ("(4 + np.maximum", "(\n        4\n        + np.maximum"),
        ("def small_control", "def unused():\n    return 1\n\n\ndef small_control"),
    ],
    ids=["comment", "docstring", "layout", "unused function"],
)
def test_what_cannot_change_a_number_reruns_nothing(tmp_path, old, new):
    assert not rules_changed_by(tmp_path, "tasks/terms.py", old, new)


@pytest.mark.parametrize(
    ("file", "old", "new", "rerun", "spared"),
    [
        (
            "tasks/terms.py",
            "(4 + np.maximum",
            "(3 + np.maximum",
            {"embed", "bisect", "guard", "steer"},
            {"train", "encode", "train_walker"},
        ),
        (
            "vision/encoder.py",
            'mode="edge"',
            'mode="wrap"',
            {"encode", "label", "train", "index_poses"},
            {"train_walker"},
        ),
        ("envs/cartpole.py", "WALL = 2.6", "WALL = 2.7", {"collect", "train"}, {"embed", "bisect"}),
        ("editing/guarded.py", "CAUTION = ", "CAUTION = 1 + ", {"guard", "case"}, {"bisect", "train"}),
        ("bodies/physics.py", "START_TIME = 1.0", "START_TIME = 2.0", {"bisect", "train_walker"}, {"train"}),
    ],
)
def test_a_change_of_code_reruns_what_uses_it(tmp_path, file, old, new, rerun, spared):
    changed = rules_changed_by(tmp_path, file, old, new)
    assert rerun <= changed and not spared & changed


def test_keys_hold_the_libraries_that_shape_a_result():
    libraries = {job.rule: set(job.code.libraries) for job in make_plan(ROOT).jobs.values()}
    assert {"torch", "stable-baselines3", "gymnasium", "open_clip_torch"} <= libraries["train"]
    assert {"mujoco", "dm_control", "numpy"} <= libraries["bisect"] and "matplotlib" not in libraries["train"]
