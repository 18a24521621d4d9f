"""What a run may change, on a study of two pairs."""

import csv
import re
import resource
import shutil
import subprocess
import time

import psutil
import pytest
from conftest import ROOT, TWO_PAIRS
from filelock import FileLock

from intentlab.workflow import machine

RESULTS, REPORT = "data/default/results", "reports/default"
REDONE = {"bisect", "bisect_held_out", "evaluate", "film", "tables", "edit_section", "report"}


def one(study, pattern):
    (path,) = study.folder.glob(pattern)
    return path


def test_a_run_is_quiet_and_ends_with_the_report(two_pairs):
    lines = two_pairs.output.splitlines()
    assert max(map(len, lines)) < 200 and len(lines) < 45 and lines[-1] == f"The report is {REPORT}/index.html"
    assert any(re.fullmatch(r"\[\d+/12\] bisect seed=0 batch=1-2", line) for line in lines)
    assert "InfeRL" not in (two_pairs.folder / REPORT / "index.html").read_text()


def test_a_change_reruns_its_jobs_keeps_the_users_files_and_costs_nothing_to_undo(two_pairs):
    study, before, tables = two_pairs, two_pairs.finished("default"), two_pairs.tables("default")
    pruned = one(study, f"{RESULTS}/editing/bisect/*/*/*").relative_to(study.folder)
    names = ["figures/mine.png", "tables/mine.csv", "edits_mine.csv", "pages/pair-1/mine.txt"]
    mine = [f"{REPORT}/{name}" for name in names] + [f"{RESULTS}/a/b/mine.txt", f"{pruned}/mine.txt"]
    for path in (study.folder / name for name in mine):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    study.change("{max_steps: 3,", "{target: 2e-05, max_steps: 3,")
    problems = study.verify(status=1)["problems"]
    assert {problem["kind"] for problem in problems} == {"stale"} and "parameter bisection" in problems[0]["detail"]
    study.run("snakemake")
    assert study.rules_run_since(before, "default") == REDONE and len(study.finished("default")) == len(before)
    assert [path.name for path in (study.folder / pruned).iterdir()] == ["mine.txt"]
    study.change("{target: 2e-05, max_steps: 3,", "{max_steps: 3,")
    study.run("snakemake")
    assert study.rules_run_since(before, "default") <= {"report"} and tables.items() <= study.tables("default").items()
    assert all((study.folder / name).read_text() == "mine" for name in mine)


def test_looking_changes_nothing_and_waits_for_no_lock_and_then_a_run_repairs_the_damage(two_pairs):
    study, tables = two_pairs, two_pairs.tables("default")
    vectors = one(study, f"{RESULTS}/editing/embed/*/*/vectors.safetensors")
    vectors.write_bytes(vectors.read_bytes()[:-4] + b"oops")
    one(study, f"{RESULTS}/editing/film/*/*/*/0.mp4").unlink()
    one(study, "data/default/records/editing/survey/*/*.json").unlink()
    (study.folder / REPORT / "edits_published.csv").write_text("better numbers")
    with FileLock(study.folder / "data/default/scratch/run.lock"):
        before = study.contents("data", "reports")
        for looking in ("--dag", "--lint", "--summary"):
            study.run("timeout", "120", "snakemake", looking)
        assert "rule embed:" in study.run("timeout", "120", "snakemake", "--dry-run")
        found = {
            (problem["kind"], problem["path"].rpartition("/")[2]) for problem in study.verify(status=1)["problems"]
        }
        assert study.contents("data", "reports") == before
    altered = {("altered", "vectors.safetensors"), ("altered", "edits_published.csv")}
    assert found == altered | {("missing", "0.mp4"), ("missing", "seed-0")}
    study.run("snakemake")
    assert study.verify()["ok"] and study.tables("default") == tables
    assert one(study, f"data/replaced/*/{REPORT}/edits_published.csv").read_text() == "better numbers"


def test_a_forced_rule_is_computed_again_and_what_is_missing_after_it_is_built(two_pairs):
    before = two_pairs.finished("default")
    for folder in (
        "results/editing/tables",
        "records/editing/tables",
        "records/editing/edit_section",
        "records/report",
    ):
        shutil.rmtree(two_pairs.folder / "data/default" / folder)
    time.sleep(1)  # records tell the time in whole seconds
    two_pairs.run("snakemake", "--forcerun", "sample_pairs")
    assert two_pairs.rules_run_since(before, "default") == {"sample_pairs", "report"} and two_pairs.verify()["ok"]


def test_a_write_that_fails_gives_a_clear_error_and_no_result(two_pairs):
    (record := one(two_pairs, "data/default/records/editing/evaluate/*/*/*.json")).unlink()
    shutil.rmtree(two_pairs.folder / "data" / "store")

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    run = two_pairs.start("snakemake", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, preexec_fn=no_room)
    output = run.communicate()[0]
    assert run.returncode == 1 and "error: [Errno 27] File too large" in output and "Traceback" not in output
    assert "The report is" not in output
    assert not record.exists() and not list(two_pairs.folder.rglob(".partial-*"))


def test_the_docs_new_rule_runs_is_traced_and_follows_its_parameter(two_pairs):
    study, docs = two_pairs, (ROOT / "docs/workflow.md").read_text()
    for name, text in re.findall(r"```python\n# (workflow/own/\S+)\n(.*?)```", docs, re.DOTALL):
        (study.folder / name).parent.mkdir(exist_ok=True)
        (study.folder / name).write_text(text)
    for count in (1, 2):
        (study.folder / "params.yaml").write_text(f"{TWO_PAIRS}extra: {{most: {count}}}")
        study.run("snakemake", "worst_edits")
        made = one(study, f"{RESULTS}/extra/worst_edits/*/worst.csv")
        assert len(list(csv.DictReader(made.open()))) == count
    assert "pairs.seed = 7" in study.run("intentlab", "why", made)
    sound = made.read_text()
    made.write_text("by hand")
    assert [problem["kind"] for problem in study.verify(status=1)["problems"]] == ["altered"]
    study.run("snakemake", "worst_edits")
    assert made.read_text() == sound and one(study, "data/replaced/**/worst.csv").read_text() == "by hand"
    rule = study.folder / "workflow/own/worst.smk"
    rule.write_text(rule.read_text().replace(", after=[TABLES]", ""))
    assert "is not in the rule's key; name it in step(after=…)" in study.run("snakemake", "worst_edits", status=1)


OWN_RULES = """
EACH = step("workflow/own/add.py:each", files=["offset.txt"])
TOTAL = step("workflow/own/add.py:total", after=[EACH])

rule each:
    input: offset="offset.txt"
    output: part=EACH / "{number}/part.txt"
    params: **EACH.params
    script: STEP

rule total:
    input: parts=expand(rules.each.output.part, number=P.extra["numbers"])
    output: whole=TOTAL / "whole.txt"
    params: **TOTAL.params
    script: STEP
"""
OWN_FUNCTIONS = """
def each(offset, part, number: int):
    if number == 5:  # as if someone edited it just then
        offset.write_text("90")
    part.write_text(str(number + int(offset.read_text())))

def total(parts, whole):
    whole.write_text(str(sum(int(part.read_text()) for part in parts)))
"""


def test_an_own_rule_follows_its_list_of_inputs_and_keeps_nothing_from_a_file_that_changes_under_it(study):
    (own := study.folder / "workflow/own").mkdir()
    (own / "add.smk").write_text(OWN_RULES), (own / "add.py").write_text(OWN_FUNCTIONS)
    (study.folder / "offset.txt").write_text("10")
    for numbers, expected in (([1, 2], "23"), ([1, 2, 3], "36")):
        (study.folder / "params.yaml").write_text(f"extra: {{numbers: {numbers}}}")
        study.run("snakemake", "total")
        assert one(study, f"{RESULTS}/extra/total/*/whole.txt").read_text() == expected
    study.change("3]", "5]")
    assert "offset.txt changed while the workflow was running" in study.run("snakemake", "total", status=1)
    assert "95" not in {path.read_text() for path in study.folder.glob("data/store/**/part.txt")}


def test_snakemakes_own_report(two_pairs):
    before = two_pairs.contents("data", "reports")
    two_pairs.run("snakemake", "--report", "made.html")
    assert "iip_table1" in (two_pairs.folder / "made.html").read_text()
    assert two_pairs.contents("data", "reports") == before


@pytest.mark.parametrize(("limit", "most"), [("max", psutil.virtual_memory().total / 1e6), ("2000000000", 2000)])
def test_the_memory_budget_is_within_the_machine_and_its_container(tmp_path, limit, most):
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job").mkdir()
    (tmp_path / "job" / "memory.max").write_text(limit)
    assert 1000 < machine.memory_mb(tmp_path / "own", tmp_path) < most


def test_many_cores_start_no_more_jobs_than_fit_the_memory_and_the_gpus(two_pairs, tmp_path):
    """The machine is made to report one GPU. The rule asks for 60% of its memory, or for that GPU."""
    (listing := tmp_path / "bin" / "nvidia-smi").parent.mkdir()
    listing.write_text("#!/bin/sh\necho 'GPU 0: a card'\n")
    listing.chmod(0o755)
    two_pairs.environment["PATH"] = f"{listing.parent}:{two_pairs.environment['PATH']}"
    two_pairs.environment.pop("CUDA_VISIBLE_DEVICES", None)
    (own := two_pairs.folder / "workflow/own").mkdir()
    needs = {"large": f"mem_mb={int(0.6 * psutil.virtual_memory().total / 1e6)}", "card": "gpu=1"}
    alone = "mkdir {rule}.busy && sleep 0.3 && rmdir {rule}.busy && touch {output}"
    (own / "hungry.smk").write_text(
        "".join(f"rule {n}:\n output: '{n}-{{i}}'\n resources: {r}\n shell: '{alone}'\n" for n, r in needs.items())
    )
    two_pairs.run("snakemake", *(f"{name}-{at}" for name in needs for at in range(3)), "--cores", "64")
    assert len(list(two_pairs.folder.glob("*-[0-2]"))) == 6
