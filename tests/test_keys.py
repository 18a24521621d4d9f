"""What a change makes stale. A job reruns exactly when its path is new: test_workflow.py shows that half."""

import io
import re
import shutil
from collections import Counter
from contextlib import chdir, redirect_stdout
from dataclasses import fields

import pytest
from conftest import ROOT
from snakemake.api import SnakemakeApi
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings

from intentlab.provenance.code import PACKAGE, code_in_file, code_of
from intentlab.settings.params import Params
from intentlab.workflow import template
from intentlab.workflow.parse import parse_study

CLEAN = (ROOT / "params.yaml").read_text()
EDITS = {"evaluate", "film", "tables", "edit_section"}
SEARCHES = {"bisect", "bisect_held_out", "guard"}
CASES, WORDS = {"case", "case_section"}, {"steer", "audit_posture", "word_section"}
AUDITS, STUDIES = {"score", "monotonicity", "audit_section"}, {"train", "train_control", "study_section"}
EMBEDDED = {"sample_pairs", "embed", "fit_observer", "survey"} | SEARCHES | EDITS | CASES | {"steer", "word_section"}

# For each section of params.yaml, a change, and the rules that it reruns besides the report.
CHANGES = {
    "agent": ("name: walker", "name: ./other", EMBEDDED | WORDS | {"agent", "index_poses"}),
    "clip": (
        "sha256: e6d1",
        "sha256: 0000",
        {"encode", "label", "train", "study_section"} | AUDITS,
    ),
    "pairs": ("seed: 42", "seed: 43", {"sample_pairs"} | SEARCHES | EDITS),
    "embedding": ("weighting: softmax", "weighting: plain", EMBEDDED),
    "bisection": (
        "bisection:\n  target: 0.5",
        "bisection:\n  target: 0.4",
        {"bisect", "bisect_held_out", "case_section"} | EDITS,
    ),
    "guarded": ("floor: 0.9", "floor: 0.8", {"guard"} | EDITS | CASES),
    "observer": ("plans: 8", "plans: 12", {"fit_observer", "survey"} | EDITS | CASES),
    "evaluation": (
        "seeds: [0, 1, 2, 3, 4]",
        "seeds: [0, 1, 2, 3]",
        {"tables", "edit_section", "steer", "word_section"} | CASES,
    ),
    "video": ("size: 192", "size: 128", {"film", "edit_section"} | CASES),
    "cases": ("{name: ", "{name: renamed_", CASES),
    "words": ("a monk is kneeling", "somebody on their knees", {"steer", "word_section"}),
    "collection": ("teacher_rounds: 10", "teacher_rounds: 5", {"collect", "encode"} | AUDITS),
    "audits": ("- a bowl of soup", "- a plate of soup", AUDITS),
    "training": ("rollouts: 10", "rollouts: 5", STUDIES),
    "studies": ("horizon: 200", "horizon: 300", STUDIES),
    "behaviours": (
        "walker_training:\n",
        "behaviours: [{name: fire, reward: a}]\nwalker_training:\n",
        {"label", "train", "reached_section"},
    ),
    "walker_training": ("walker_training:\n  seed: 0", "walker_training:\n  seed: 1", set()),
    "device": ("version: 2", "version: 2\ndevice: cpu", set()),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    template.lay_out(made := tmp_path_factory.mktemp("keys"))
    shutil.copytree(PACKAGE / "agents" / "data" / "walker-v1", made / "other")
    return made


def jobs(folder, text, preset="default"):
    """The names of all jobs in Snakemake's own DAG, but the report."""
    (folder / "params.yaml").write_text(text)
    quiet = OutputSettings(quiet={Quietness.ALL}, dryrun=True)
    with chdir(folder), SnakemakeApi(quiet) as api, redirect_stdout(io.StringIO()) as listing:
        api.workflow(ResourceSettings(cores=1), ConfigSettings(config={"preset": preset})).dag().summary()
    return set(re.findall(r"(?m)^data/\w+/results/(\S+)/", listing.getvalue()))


@pytest.fixture(scope="module")
def new_jobs(folder):
    before = jobs(folder, CLEAN)

    def after(old, new):
        assert old in CLEAN
        return [name.split("/") for name in jobs(folder, CLEAN.replace(old, new, 1)) - before]

    return after


@pytest.fixture(scope="module")
def steps(folder):
    (folder / "params.yaml").write_text(CLEAN)
    with chdir(folder):
        return {step.rule: step for step in parse_study("default").steps}


@pytest.mark.parametrize("section", [f.name for f in fields(Params) if f.name not in ("version", "plugins", "extra")])
def test_a_change_reruns_what_depends_on_it_and_nothing_else(section, new_jobs, steps):
    old, new, rules = CHANGES[section]
    assert {rule for _, rule, *_ in new_jobs(old, new)} == rules
    assert all(section in steps[rule].sections for rule in rules if rule.endswith("_section"))  # which DVC is told


def test_one_more_seed_adds_only_that_seeds_jobs(new_jobs):
    added = new_jobs("training:\n  seeds: [0, ", "training:\n  seeds: [7, 0, ")
    assert {last for _, rule, *_, last in added if rule != "study_section"} == {"seed-7"}
    added = new_jobs("evaluation:\n  seeds: [0, ", "evaluation:\n  seeds: [7, 0, ")
    searches = [job for job in added if job[0] == "editing" and job[1] not in ("tables", "edit_section")]
    assert Counter(job[1] for job in searches) == {"bisect": 4, "evaluate": 2, "survey": 1}  # 117 and 40 pairs, by 32
    assert all("seed-7" in job for job in searches)


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        ("- a bowl of soup", "- a bowl of soup\n      - a {thin} pole", dict.fromkeys(AUDITS, 1)),
        ("prompts: [*straight]", "prompts: [*straight, a thin pole]", {"train": 10, "study_section": 1}),
        ("cases:\n", "cases:\n  - {name: more, wanted: bow, avoid: [kneel]}\n", dict.fromkeys(CASES, 1)),
    ],
    ids=["audited", "trained", "case"],
)
def test_one_more_prompt_or_case_adds_only_its_own_jobs(new_jobs, old, new, added):
    assert Counter(job[1] for job in new_jobs(old, new)) == added


def test_a_task_that_is_in_no_pair_reruns_no_search(folder):
    def jobs_with(**edges):
        lines = [f"intentlab.register_task('keyed', {n!r}, lambda s, _: s[:, 0] > {edge})" for n, edge in edges.items()]
        head = ["import intentlab", "from outside import line_agent", "intentlab.register_agent('keyed', line_agent)"]
        (folder / "mine.py").write_text("\n".join([*head, *lines]))
        pairs, case = "pairs: {tasks: [near, far], per_task: 1}", "cases: [{name: one, wanted: near, avoid: [far]}]"
        return jobs(folder, "\n".join(["plugins: [mine.py]", "agent: {name: keyed}", pairs, case]))

    before, scoring = jobs_with(near=0.3, far=0.5, other=0.1), {"fit_observer", "survey"} | EDITS | CASES
    unpaired, paired = jobs_with(near=0.3, far=0.5, other=0.2), jobs_with(near=0.3, far=0.6, other=0.1)
    assert {name.split("/")[1] for name in unpaired - before} == scoring
    assert {name.split("/")[1] for name in paired - before} == scoring | SEARCHES | {"sample_pairs", "embed"}


def test_ten_times_the_pairs_make_more_jobs_and_no_larger_ones(new_jobs):
    spans = [job[-1].split("-")[1:] for job in new_jobs("per_task: 3", "per_task: 30") if job[1] == "bisect"]
    sizes = [int(last) - int(first) + 1 for first, last in spans]
    assert max(sizes) == 32 and sum(sizes) == 39 * 30 * 5  # on each evaluation seed


def test_the_paper_preset_has_every_part_and_readable_wildcards(folder):
    found = jobs(folder, CLEAN, "paper")
    assert {"editing", "audits", "monotonicity", "markov", "locomotion"} <= {name.split("/")[0] for name in found}
    wanted = r"ant/train/\w+/Ant/A-four-legged-robot-walking-and-balanced-\w{8}/ppo/seed-0"
    assert sum(bool(re.fullmatch(wanted, name)) for name in found) == 1


def test_a_users_function_is_keyed_by_what_it_reaches_in_its_own_files(tmp_path):
    own, beside = tmp_path / "own.py", tmp_path / "beside.py"
    own.write_text("from beside import half\n\ndef one(x):\n    return half(x)\n\ndef two(x):\n    return 2 * x\n")
    beside.write_text("def half(x):\n    return x / 2\n")
    before = [code_in_file(own, name) for name in ("one", "two")]
    beside.write_text("def half(x):\n    return x // 2\n")
    assert [code_in_file(own, name) == then for name, then in zip(("one", "two"), before, strict=True)] == [False, True]


@pytest.mark.parametrize(("own", "line"), [("kit/deep/own.py", "from ..beside"), ("kit/own.py", "from .beside")])
def test_a_users_relative_imports_are_followed(tmp_path, own, line):
    (own := tmp_path / own).parent.mkdir(parents=True)
    for folder in ("kit", "kit/deep") if ".." in line else ():
        (tmp_path / folder / "__init__.py").touch()
    own.write_text(f"{line} import half\n\ndef one(x):\n    return half(x)\n")
    keys = set()
    for divisor in (2, 3):
        (tmp_path / "kit/beside.py").write_text(f"def half(x):\n    return x / {divisor}\n")
        keys.add(code_in_file(own, "one").key)
    assert len(keys) == 2


def rules_changed_by(steps, tmp_path, file, old, new):
    copy = shutil.copytree(PACKAGE, tmp_path / "intentlab", ignore=shutil.ignore_patterns("*.safetensors", "*.pyc"))
    assert old in (copy / file).read_text()
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    functions = {rule: step.function.replace(":", ".") for rule, step in steps.items()}
    before, after = (code_of(list(functions.values()), package) for package in (PACKAGE, copy))
    return {rule for rule, function in functions.items() if before[function] != after[function]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def small_control", "# a remark\n\n\ndef small_control"),
        ("mean the same on every biped", "are shared"),
        ("(4 + np.maximum", "(\n        4\n        + np.maximum"),
        ("def small_control", "def unused():\n    return 1\n\n\ndef small_control"),
    ],
    ids=["comment", "docstring", "layout", "unused function"],
)
def test_what_cannot_change_a_number_reruns_nothing(steps, tmp_path, old, new):
    assert not rules_changed_by(steps, tmp_path, "bodies/biped/terms.py", old, new)


@pytest.mark.parametrize(
    ("file", "old", "new", "rerun", "spared"),
    [
        (
            "bodies/biped/terms.py",
            "(4 + np.maximum",
            "(3 + np.maximum",
            {"embed", "bisect", "guard", "steer"},
            {"train", "encode"},
        ),
        (
            "vision/views.py",
            'mode="edge"',
            'mode="wrap"',
            {"encode", "label", "train", "index_poses"},
            {"train_walker"},
        ),
        ("envs/cartpole.py", "WALL = 2.6", "WALL = 2.7", {"collect", "train"}, {"embed", "bisect"}),
        ("editing/shortlist.py", "CAUTION = ", "CAUTION = 1 + ", {"guard", "case"}, {"bisect", "train"}),
        ("settings/training.py", "    title: Text", "    title: str", {"study_section"}, {"train", "train_control"}),
        ("bodies/physics.py", "START_TIME = 1.0", "START_TIME = 2.0", {"bisect", "train_walker"}, {"train"}),
    ],
)
def test_a_change_of_code_reruns_what_uses_it(steps, tmp_path, file, old, new, rerun, spared):
    changed = rules_changed_by(steps, tmp_path, file, old, new)
    assert rerun <= changed and not spared & changed


def test_keys_hold_the_libraries_that_shape_a_result(steps):
    libraries = {rule: set(step.code.libraries) for rule, step in steps.items()}
    assert {"torch", "stable-baselines3", "gymnasium", "open_clip_torch"} <= libraries["train"]
    assert {"mujoco", "dm_control", "numpy"} <= libraries["bisect"] and "matplotlib" not in libraries["train"]


def test_keys_hold_the_published_tables_and_no_bytecode_beside_them(steps):
    assert set(steps["audit_section"].assets) == {"iip_table6.csv", "inferl_table1.csv", "audits"}
