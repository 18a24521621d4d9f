"""From params.yaml to every job of a preset."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from intentlab.config.load import load_params
from intentlab.errors import InputError
from intentlab.pipeline import plan_inferl
from intentlab.pipeline.plan_iip import AgentPlan
from intentlab.pipeline.preflight import check_clip
from intentlab.pipeline.rules import FUNCTIONS, job
from intentlab.provenance import records
from intentlab.provenance.jobs import Job, Layout, digest, lineage

REPORT_ASSETS = Path(__file__).parents[1] / "reporting" / "assets"
RESERVED = {"all", "editing", "cases", "words", "audits", "walker", "pose_index", "base", "iip", "posture", *FUNCTIONS}


@dataclass(frozen=True)
class Plan:
    layout: Layout
    body: str
    parts: dict[str, Job]  # the sections of the report, each a target of its own
    extras: dict[str, Job]  # targets outside the report

    def report(self, parts: Iterable[str]) -> Job:
        included = [name for name in self.parts if name in set(parts)]
        params = {
            "preset": self.layout.preset,
            "parts": included,
            "absent": [n for n in self.parts if n not in included],
        }
        assets = {"templates": digest(records.hash_folder(REPORT_ASSETS))}
        return job("report", params, assets, sections=[self.parts[name] for name in included])

    @cached_property
    def full_report(self) -> Job:
        return self.report(list(self.parts))

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """By name, each after its inputs."""
        return {one.name: one for one in lineage(self.full_report, *self.extras.values())}

    def finished_parts(self) -> list[str]:
        def sound(part: Job) -> bool:
            return not any(records.problems(one, self.layout) for one in reversed(lineage(part)))

        return [name for name, part in self.parts.items() if sound(part)]


def make_plan(root: Path, preset: str = "default") -> Plan:
    path = root / "params.yaml"
    p = load_params(path, preset)
    try:
        agent, parts = AgentPlan(p), {}
        if p.pairs:
            parts["editing"] = agent.edit_section()
        if p.cases:
            parts["cases"] = agent.case_section()
        if p.words.postures or p.words.audits:
            parts["words"] = agent.word_section()
        if p.audits:
            parts["audits"] = plan_inferl.audit_section(p)
        for study in p.studies:
            if study.name in RESERVED or study.name in parts:
                raise InputError(f"the name {study.name!r} is taken; give the study another")
            parts[study.name] = plan_inferl.study_section(p, study)
        names = [case.name for case in p.cases]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two cases are called {twice[0]!r}")
        check_clip(p)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    extras = {"walker": job("train_walker", p.walker_training.model_dump()), "pose_index": agent.pose_index}
    return Plan(Layout(root, preset), agent.body, parts, extras)
