"""Each part's tables, figures and pages."""

import shutil
from pathlib import Path
from typing import TypeVar

from intentlab import files
from intentlab.analysis.cases import CaseResult
from intentlab.analysis.edits import EditResults, read_returns
from intentlab.analysis.results import AgentInfo, Bisected, Evaluated, Guarded, Survey
from intentlab.analysis.words import Steered
from intentlab.auditing.ranking import Audit
from intentlab.editing.outcomes import Criteria
from intentlab.editing.seeds import reserved, seeds_of
from intentlab.reporting import audit_section as of_audits
from intentlab.reporting import case_section as of_cases
from intentlab.reporting import edit_section as of_edits
from intentlab.reporting import reached_section as of_behaviours
from intentlab.reporting import study_section as of_studies
from intentlab.reporting import word_section as of_words
from intentlab.reporting.pair_pages import PairStudy
from intentlab.settings.editing import Bisection, Evaluation, Guard
from intentlab.settings.training import BehaviourTrial, Experiment, TrainingSettings
from intentlab.training.experiments import trial_runs
from intentlab.training.results import Training

T = TypeVar("T")


def _with_folders(paths: list[Path], kind: type[T]) -> list[tuple[T, Path]]:
    return [(files.read_as(path, kind), path.parent) for path in paths]


def _joined(paths: list[Path], kind: type[list[T]]) -> list[T]:
    return [one for path in paths for one in files.read_as(path, kind)]


def _search_seeds(guarded: Guard | None, bisection: Bisection) -> dict[str, dict[str, list[int]]]:
    """List the seeds that each method's search runs on, by their purpose."""
    seeds = {"bisection": {"search": reserved("search", 0, bisection.search_seeds)}}
    if guarded:
        seeds["guarded"] = seeds_of(guarded)
    return seeds


def edit_section(
    agent: Path,
    returns: Path,
    strong: Path,
    published: list[Path],
    held_out: list[Path],
    searched: list[Path],
    explained: list[Path],
    videos: list[Path],
    surveys: list[Path],
    section: Path,
    guarded: Guard | None,
    bisection: Bisection,
) -> None:
    about = files.read_as(agent, AgentInfo)
    searches = _joined(published, list[Bisected]), _joined(held_out, list[Bisected]), _joined(searched, list[Guarded])
    evaluated = _joined(explained, list[Evaluated])
    results = EditResults(read_returns([returns]), *searches, evaluated, len(files.read_json(strong)))
    films = {(one, other): path.parent / name for path in videos for one, other, name in files.read_json(path)}
    for summary in returns.parent.glob("edits_*.csv"):
        shutil.copy(summary, section.parent)
    criteria = Criteria.of(about.episode_steps, guarded, bisection)
    surveyed = [files.read_as(path, Survey) for path in surveys]
    described = {name: words for one in evaluated for name, words in one.descriptions.items()}
    study = PairStudy(about, criteria, results, _search_seeds(guarded, bisection), films, described)
    files.write_json(section, of_edits.edit_section(section.parent, study, surveyed))


def case_section(agent: Path, cases: list[Path], section: Path, guarded: Guard | None, bisection: Bisection) -> None:
    about = files.read_as(agent, AgentInfo)
    criteria = Criteria.of(about.episode_steps, guarded, bisection)
    files.write_json(section, of_cases.case_section(section.parent, about, criteria, _with_folders(cases, CaseResult)))


def word_section(agent: Path, steered: list[Path], audits: list[Path], section: Path, evaluation: Evaluation) -> None:
    results = _with_folders(steered, Steered), _with_folders(audits, Audit)
    files.write_json(
        section, of_words.word_section(section.parent, files.read_as(agent, AgentInfo), *results, evaluation.seeds)
    )


def audit_section(audited: list[Path], section: Path) -> None:
    files.write_json(section, of_audits.audit_section(section.parent, _with_folders(audited, Audit)))


def study_section(runs: list[Path], audited: list[Path], section: Path, study: Experiment) -> None:
    results = _with_folders(runs, Training), _with_folders(audited, Audit)
    files.write_json(section, of_studies.study_section(section.parent, study.name, study.title, *results))


def reached_section(
    runs: list[Path], section: Path, behaviours: tuple[BehaviourTrial, ...], training: TrainingSettings
) -> None:
    names = [trial.name for trial in behaviours for _ in trial_runs(trial, training)]
    files.write_json(section, of_behaviours.reached_section(section.parent, _with_folders(runs, Training), names))
