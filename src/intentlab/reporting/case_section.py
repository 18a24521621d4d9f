"""The report's section on named edits."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.cases import CaseResult
from intentlab.analysis.edit_claims import judge_cases
from intentlab.analysis.results import AgentInfo
from intentlab.editing.outcomes import Criteria
from intentlab.reporting import edit_pages
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records


def _page(section: Section, result: CaseResult, folder: Path, control_step: float) -> str:
    case, edit = result.case, result.edit
    page, address = section.page(f"case-{case.name}", f"{case.wanted} without {' and '.join(case.avoid)}")
    page.text(f"Method: {edit.method}. Status: {edit.status}. {edit.reason}")
    for note in (*edit.scales, *edit.notes):
        page.text(str(note))
    if (folder / "video.mp4").exists():  # a body that cannot render has none
        page.media("Before and after", ("video", folder / "video.mp4", "The first evaluation seed."))
        page.media("Filmstrip", ("filmstrip", folder / "filmstrip.jpg", "Before, above, and after, below."))
    page.attach("edit", folder / "edit.json")
    goals = [edit.wanted, *edit.unwanted]
    rows: list[list[Cell]] = [[goal.name, goal.base, goal.edited] for goal in goals]
    page.table(Table("returns", "Returns", "Means over the evaluation seeds.", ["Goal", "Base", "Edited"], rows, 1))
    for number, (name, understanding) in enumerate(edit.understood.items()):
        picture = folder / f"understood-{number}.jpg"  # only a body that can be posed has one for a described task
        page.text(f"{name}: {understanding}")
        if picture.exists():
            page.media(f"How {name} was understood", (picture.stem, picture, "The poses that fit it best."))
    if edit.exact:
        rows = [[check.name, check.base.shown(0), check.edited.shown(0)] for check in edit.exact]
        caption = "Returns estimated from a sample of rendered frames, with 95% intervals."
        page.table(Table("exact", "Checked by exact CLIP", caption, ["Goal", "Base", "Edited"], rows))
    edit_pages.search_figure(page, edit.trace, edit, edit.beliefs, control_step)
    edit_pages.what_moved(page, [goal.name for goal in goals], edit.terms, edit.tasks, edit.method)
    return address


def _record(result: CaseResult, criteria: Criteria) -> dict[str, Cell]:
    outcomes = result.outcomes(criteria)
    return {
        "Wanted": result.case.wanted,
        "Unwanted": "; ".join(result.case.avoid),
        "Method": result.edit.method,
        "Status": result.edit.status,
        "Judged by": result.case.judged_by or "its own goals",
        "Wanted return": "; ".join(f"{o.base_wanted:.0f} to {o.edited_wanted:.0f}" for o in outcomes[:1]),
        "Unwanted return": "; ".join(f"{o.base_unwanted:.0f} to {o.edited_unwanted:.0f}" for o in outcomes),
        "Outcome": "; ".join(outcome.summary for outcome in outcomes) or "diverged",
    }


def case_section(
    out: Path, agent: AgentInfo, criteria: Criteria, cases: Sequence[tuple[CaseResult, Path]]
) -> SectionContent:
    """Each case comes with the folder of its films."""
    section, results = Section(out, f"Cases, on {agent.label}"), [result for result, _ in cases]
    first, folder = results[0].case, cases[0][1]
    caption = f"{first.wanted}, before and after an edit against {' and '.join(first.avoid)}."
    if (folder / "animation.gif").exists():
        section.media("The first case", ("first_case", folder / "animation.gif", caption))
    caption = (
        "A row opens to its video and filmstrip. Where a task is named as the judge, the search never saw it. "
        + criteria.definitions
    )
    links = [_page(section, result, folder, agent.control_step) for result, folder in cases]
    section.table(from_records("cases", "Every case", caption, [_record(r, criteria) for r in results], links=links))
    clean = sum(result.clean(criteria) for result in results)
    in_words = [result.clean(criteria) for result in results if result.against_a_sentence]
    section.whole.metrics.update(cases=len(cases), clean=clean, clean_against_a_sentence=sum(in_words))
    if in_words:
        section.whole.findings.append(
            f"Of {len(in_words)} chosen edits against a sentence, {sum(in_words)} were clean as judged by the matching "
            "named task."
        )
    section.whole.claims.update(judge_cases(agent, results))
    return section.whole
