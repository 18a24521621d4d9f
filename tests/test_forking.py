"""Jobs that are forked from one process still behave as if each had started by itself."""

import json
import sys

import psutil
import pytest

RULES = """
for name, count in (("light", 1), ("wide", 2)):
    made = step(f"workflow/own/jobs.py:{name}")

    rule:
        name: name
        output: seen=made / "{fate}/seen.json"
        params: **made.params
        threads: count
        script: STEP

rule every:
    input:
        expand(rules.light.output, fate=["one", "two", "three", "raises", "dies"]),
        expand(rules.wide.output, fate=["wide"]),
"""
FUNCTIONS = """
import json, os, signal, sys

def light(seen, fate):
    if fate == "dies":
        os.kill(os.getpid(), signal.SIGKILL)
    found = {"parent": os.getppid(), "loaded": "gymnasium" in sys.modules, "threads": os.environ["OMP_NUM_THREADS"]}
    import gymnasium
    seen.write_text(json.dumps(found | {"marked": hasattr(gymnasium, "mark")}))
    gymnasium.mark = 1 / (fate != "raises")

def wide(seen, fate):
    light(seen, fate)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_jobs_share_their_imports_and_nothing_else_and_one_that_fails_stops_no_other(study):
    (own := study.folder / "workflow/own").mkdir()
    (own / "jobs.smk").write_text(RULES), (own / "jobs.py").write_text(FUNCTIONS)
    (study.folder / "params.yaml").write_text("{}")
    study.environment["OMP_NUM_THREADS"] = "3"
    one_at_a_time = ("--resources", "turn=1", "--set-resources", "light:turn=1")
    output = study.run("snakemake", "every", "--keep-going", "--cores", "2", *one_at_a_time, status=1)
    assert "ZeroDivisionError" in output and "crashed or was killed" in output and "SpawnedJobError" not in output
    seen = {path.parent.name: json.loads(path.read_text()) for path in study.folder.glob("data/*/results/**/seen.json")}
    wide, forked = seen.pop("wide"), seen.values()
    (parent,) = {one["parent"] for one in forked}
    assert len(forked) == 3 and not psutil.pid_exists(parent)
    assert sum(one["loaded"] for one in forked) >= 2 and not any(one["marked"] for one in forked)
    assert {one["threads"] for one in forked} == {"1"} and (wide["threads"], wide["loaded"]) == ("2", False)
