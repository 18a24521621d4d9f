"""The report's section on named edits."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.cases import CaseResult
from intentlab.analysis.edit_claims import judge_cases
from intentlab.analysis.results import AgentInfo
from intentlab.editing.edit import Edit
from intentlab.editing.outcomes import Criteria
from intentlab.reporting import edit_pages, search_pages
from intentlab.reporting.section import Page, Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records
from intentlab.reporting.wording import change, counted, in_words, listed, seed_list
from intentlab.settings.editing import Guard


def _outcome(result: CaseResult, criteria: Criteria) -> str:
    return "; ".join(outcome.summary for outcome in result.outcomes(criteria)) or "diverged"


def _outcome_in_words(result: CaseResult, criteria: Criteria) -> str:
    told = edit_pages.outcome_in_words(result.outcomes(criteria), result.edit.seeds["evaluation"])
    judge = result.case.judged_by
    return told + f" The unwanted side is judged by the task “{judge}”, which the search never saw." * bool(judge)


def _returns(page: Page, result: CaseResult, criteria: Criteria) -> None:
    edit, judge = result.edit, result.case.judged_by
    rows: list[list[Cell]] = [[edit.wanted.name, "wanted", edit.wanted.base, edit.wanted.edited]]
    if judge:
        rows += [
            [judge, "judge, which decides the outcome", o.base_unwanted, o.edited_unwanted]
            for o in result.outcomes(criteria)
        ]
    role = "unwanted, as the search scored it" if judge else "unwanted"
    rows += [[goal.name, role, goal.base, goal.edited] for goal in edit.unwanted]
    seeds = seed_list(edit.seeds["evaluation"])
    page.table(
        Table("returns", "Returns", f"Means over evaluation {seeds}.", ["Goal", "Role", "Base", "Edited"], rows, 1)
    )
    if edit.exact:
        rows = [[check.name, check.base.shown(0), check.edited.shown(0)] for check in edit.exact]
        caption = (
            f"The search scored these goals by a surrogate. Here exact CLIP estimates their returns from a sample of "
            f"the frames of evaluation {seeds}, with 95% intervals."
        )
        page.table(Table("exact", "Checked by exact CLIP", caption, ["Goal", "Base", "Edited"], rows))


def _search(page: Page, edit: Edit, outcome: str, control_step: float) -> None:
    search = None
    if isinstance(edit.settings, Guard):
        floor = edit.settings.floor
        search = search_pages.GuardedSearch(edit.status, edit.reason, edit.frontier, edit.chosen, floor, edit.seeds)
        search_pages.tell_guarded(page, search, outcome)
    if edit.trace:
        search_pages.tell_bisection(page, edit.trace, edit.seeds)
    search_pages.add_charts(page, edit.trace, search, edit.beliefs, edit.seeds["evaluation"], control_step)


def _page(section: Section, result: CaseResult, folder: Path, criteria: Criteria, control_step: float) -> str:
    case, edit, seeds = result.case, result.edit, result.edit.seeds["evaluation"]
    page, address = section.page(f"case-{case.name}", in_words(case.name))
    outcome, avoided = _outcome(result, criteria), listed([f"“{name}”" for name in case.avoid])
    page.text(f"The wanted goal is “{case.wanted}”, and the edit is against {avoided}.")
    page.outcome(f"{edit.method.capitalize()} edit", outcome, _outcome_in_words(result, criteria))
    for note in (*edit.scales, *edit.notes):
        page.text(str(note))
    if (folder / "video.mp4").exists():  # a body that cannot render has none
        caption = edit_pages.video_caption(["the behaviour before the edit", "after it"], seeds)
        video = page.media("Before and after", ("video", folder / "video.mp4", caption), panels=2)
        told = f"Before and after an edit against {avoided}, with no training. Its outcome is “{outcome}”."
        section.offer(address, video, f"{told} This is a chosen case, on seed {min(seeds)}.")
        page.media(
            "Filmstrip", ("filmstrip", folder / "filmstrip.jpg", "The same episodes: before above, after below.")
        )
    page.attach("edit", folder / "edit.json")
    _returns(page, result, criteria)
    edit_pages.what_else_changed(page, edit.side_effects, edit.showing, edit.method)
    for number, (name, understanding) in enumerate(edit.understood.items()):
        page.text(str(understanding), f"How “{name}” was understood")
        if (picture := folder / f"understood-{number}.jpg").exists():  # only a body that can be posed has one
            page.media("", (picture.stem, picture, "The poses that fit it best."))
    _search(page, edit, outcome, control_step)
    names = [goal.name for goal in (edit.wanted, *edit.unwanted)]
    edit_pages.what_moved(page, names, edit.terms, edit.tasks, edit.method, seeds)
    return address


def _record(result: CaseResult, criteria: Criteria) -> dict[str, Cell]:
    outcomes = result.outcomes(criteria)
    return {
        "Case": in_words(result.case.name),
        "Outcome": _outcome(result, criteria),
        "Wanted return": "; ".join(change(o.base_wanted, o.edited_wanted) for o in outcomes[:1]),
        "Unwanted return": "; ".join(change(o.base_unwanted, o.edited_unwanted) for o in outcomes),
        "Wanted": result.case.wanted,
        "Unwanted": "; ".join(result.case.avoid),
        "Judged by": result.case.judged_by or "its own goals",
        "Method": result.edit.method,
        "Status": result.edit.status,
    }


def case_section(
    out: Path, agent: AgentInfo, criteria: Criteria, cases: Sequence[tuple[CaseResult, Path]]
) -> SectionContent:
    """Build the section from each case's result and the folder of its films."""
    section, results = Section(out, f"Chosen edits of {agent.label}"), [result for result, _ in cases]
    section.whole.edited_agent, seeds = agent.label, seed_list(results[0].edit.seeds["evaluation"])
    section.text(
        "These cases were chosen to show what an edit can do, so they are not a random sample. A goal that starts "
        "with “text:” or “looks:” is a sentence, and any other is a named task."
    )
    if (animation := cases[0][1] / "animation.gif").exists():
        section.attach("first_case", animation)
    caption = (
        f"Means over evaluation {seeds}. Where a task is named as the judge, the unwanted return is that task's, and "
        f"the search never saw it. A row opens to the case's own page. {criteria.definitions}"
    )
    links = [_page(section, result, folder, criteria, agent.control_step) for result, folder in cases]
    records, headings = [_record(result, criteria) for result in results], {"Status": "Search's own status"}
    section.table(from_records("cases", "Every case", caption, records, 1, links, headings, statuses=["Outcome"]))
    clean = sum(result.clean(criteria) for result in results)
    by_sentence = [result.clean(criteria) for result in results if result.against_a_sentence]
    section.whole.metrics.update(cases=len(cases), clean=clean, clean_against_a_sentence=sum(by_sentence))
    finding = f"Of {counted(len(cases), 'chosen edit')}, {clean} came out clean on evaluation {seeds}."
    if by_sentence:
        finding += (
            f" That includes {sum(by_sentence)} of the {len(by_sentence)} against a sentence, as judged by the "
            "matching named task."
        )
    section.whole.findings.append(finding)
    section.whole.claims.update(judge_cases(agent, results))
    return section.whole
