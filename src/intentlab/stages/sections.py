"""Each part's tables, figures and pages."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from intentlab.analysis.cases import CaseResult
from intentlab.analysis.edits import RETURN_COLUMNS, EditResults
from intentlab.analysis.results import AgentInfo, Bisected, Evaluated, Guarded, Steered, Survey
from intentlab.auditing.ranking import Audit
from intentlab.editing.outcomes import Criteria
from intentlab.files import _rebuilt
from intentlab.reporting import audit_section as audits
from intentlab.reporting import case_section as cases
from intentlab.reporting import edit_section as edits
from intentlab.reporting import study_section as studies
from intentlab.reporting import word_section as words
from intentlab.reporting.edit_tables import write_edit_tables
from intentlab.stages.context import Context
from intentlab.training.train import Training


def _read(job: Context, name: str, kind: type) -> list[tuple[Any, Path]]:
    found = ({key: value for key, value in one.items() if key != "frame"} for one in job.results(name))
    return [(_rebuilt(kind, one), folder) for one, folder in zip(found, job.inputs.get(name, []), strict=True)]


def _agent(job: Context) -> AgentInfo:
    (found,) = job.results("agent")
    label = "the built-in walker" if found["described"]["name"] == "walker" else found["described"]["name"]
    return AgentInfo(
        **found["described"],
        label=label,
        body=found["body"],
        papers=found["papers"],
        control_step=0.025,
        episode_steps=300,
    )


def edit_section(job: Context) -> None:
    def each(name: str, kind: type, *keys: str) -> list[Any]:
        found = (one for saved in job.results(name) for one in saved)
        return [
            _rebuilt(kind, dict(zip(RETURN_COLUMNS, o["pair"], strict=False)) | {k: o[k] for k in keys}) for o in found
        ]

    rows, evaluated = [], []
    for one in (one for saved in job.results("published") for one in saved):
        rows.append([*one["pair"], "published", 0, *np.array([one["base"], one["edited"]], float).T.flat])
    for one in (one for saved in job.results("evaluated") for one in saved):
        told, accounts = {name: one["accounts"][at] for name, at in one["variants"].items()}, {}
        for method in (name for name in told if not name.endswith("base")):
            accounts[method] = both = told["base" if method == "bisection" else "guarded base"], told[method]
            returns = [account["returns"] for account in both] if all(both) else np.full((2, 2), np.nan)
            rows.append([*one["pair"], method, 0, *np.transpose(returns).flat])
        evaluated.append(
            _rebuilt(Evaluated, dict(zip(("wanted", "unwanted"), one["pair"], strict=True), seed=0, accounts=accounts))
        )
    results = EditResults(
        pd.DataFrame(rows, columns=RETURN_COLUMNS),
        each("published", Bisected, "trace"),
        each("held_out", Bisected, "trace"),
        each("guarded", Guarded, "base", "finding", "ablation"),
        evaluated,
    )
    surveys = [
        _rebuilt(Survey, {"seed": 0} | {k: s[k] for k in ("tasks", "returns", "posterior")})
        for s in job.results("surveys")
    ]
    films = zip(job.inputs["films"], job.results("films"), strict=True)
    videos = {tuple(pair): folder / f"{at}.mp4" for folder, pairs in films for at, pair in enumerate(pairs)}
    write_edit_tables(results.returns, job.out)
    job.save(edits.edit_section(job.out, _agent(job), Criteria(), results, surveys, videos))


def case_section(job: Context) -> None:
    found = []
    for case, edit, folder in zip(job.params["cases"], job.results("cases"), job.inputs["cases"], strict=True):
        del edit["step"]
        goals = [edit["wanted"], *([t for t in edit["tasks"] if t["name"] == case["judged_by"]] or edit["unwanted"])]
        returns = {when: [[goal[when] for goal in goals]] for when in ("base", "edited")}
        found.append((_rebuilt(CaseResult, {"case": case, "edit": edit} | returns), folder))
    job.save(cases.case_section(job.out, _agent(job), Criteria(), found))


def word_section(job: Context) -> None:
    job.save(words.word_section(job.out, _agent(job), _read(job, "steered", Steered), _read(job, "audits", Audit)))


def audit_section(job: Context) -> None:
    job.save(audits.audit_section(job.out, _read(job, "audits", Audit)))


def study_section(job: Context) -> None:
    name, title = job.params.values()
    job.save(studies.study_section(job.out, name, title, _read(job, "runs", Training), _read(job, "audits", Audit)))
