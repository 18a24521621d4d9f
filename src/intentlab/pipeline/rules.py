"""The function behind each rule, and how a job is made."""

from functools import cache
from typing import Any

from intentlab import files
from intentlab.provenance.code import Code, code_of
from intentlab.provenance.jobs import Job

_BY_MODULE = {
    "walker": ("train_walker",),
    "agents": ("agent", "index_poses", "embed", "fit_observer", "survey"),
    "editing": ("bisect", "guard", "evaluate", "film", "case"),
    "words": ("steer", "audit_posture"),
    "auditing": ("collect", "encode", "audit"),
    "training": ("label", "train"),
    "sections": ("edit_section", "case_section", "word_section", "audit_section", "study_section"),
    "report": ("report",),
}
FUNCTIONS = {rule: f"intentlab.stages.{module}.{rule}" for module, rules in _BY_MODULE.items() for rule in rules}


@cache
def _code() -> dict[str, Code]:
    return code_of(list(FUNCTIONS.values()))


def job(
    rule: str, params: dict[str, Any], assets: dict[str, str] | None = None, **inputs: Job | list[Job] | None
) -> Job:
    listed = {name: [given] if isinstance(given, Job) else given for name, given in inputs.items() if given}
    return Job(rule, files.plain(params), listed, assets or {}, _code()[FUNCTIONS[rule]])
