"""The report's section on named edits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from intentlab.editing.outcomes import EditOutcome
from intentlab.reporting import edit_pages
from intentlab.reporting.claims import status
from intentlab.reporting.edit_data import agent_label
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table, from_records, with_interval


def _outcomes(case: dict[str, Any], edit: dict[str, Any]) -> list[EditOutcome]:
    """For each unwanted goal, or for the task that the case names as their judge."""
    if not edit["tasks"]:
        return []
    wanted, unwanted = edit["wanted"], [t for t in edit["tasks"] if t["name"] == case["judged_by"]] or edit["unwanted"]
    return [EditOutcome(wanted["base"], wanted["edited"], one["base"], one["edited"]) for one in unwanted]


def _page(section: Section, case: dict[str, Any], edit: dict[str, Any], folder: Path) -> str:
    page, address = section.page(f"case-{case['name']}", f"{case['wanted']} without {' and '.join(case['avoid'])}")
    page.text(f"Method: {edit['method']}. Status: {edit['status']}. {edit['reason']}")
    page.media("Before and after", ("video", folder / "video.mp4", "The first evaluation seed."))
    page.media("Filmstrip", ("filmstrip", folder / "filmstrip.jpg", "Before, above, and after, below."))
    page.attach("edit", folder / "edit.json")
    goals = [edit["wanted"], *edit["unwanted"]]
    rows = [[goal["name"], goal["base"], goal["edited"]] for goal in goals]
    page.table(Table("returns", "Returns", "Means over the evaluation seeds.", ["Goal", "Base", "Edited"], rows, 1))
    for number, (name, understanding) in enumerate(edit["understood"].items()):
        caption = " ".join([f"Nearest tasks: {', '.join(understanding['nearest_tasks'])}.", *understanding["notes"]])
        page.media(f"How {name} was understood", (f"understood-{number}", folder / f"understood-{number}.jpg", caption))
    if edit["exact"]:
        rows = [
            [c["name"], *(with_interval(**c[when], digits=0) for when in ("base", "edited"))] for c in edit["exact"]
        ]
        caption = "Returns estimated from a sample of rendered frames, with 95% intervals."
        page.table(Table("exact", "Checked by exact CLIP", caption, ["Goal", "Base", "Edited"], rows))
    edit_pages.search_figure(page, edit["trace"], edit, edit["beliefs"], edit["step"])
    edit_pages.what_moved(page, [goal["name"] for goal in goals], edit["terms"], edit["tasks"], edit["method"])
    return address


def build(out: Path, agent: dict[str, Any], cases: Sequence[tuple[dict[str, Any], dict[str, Any], Path]]) -> Section:
    """Each case comes with its edit and the folder of its films."""
    section = Section(out, f"Cases, on {agent_label(agent)}")
    records: list[dict[str, Cell]] = []
    links, clean, in_words = [], [], []
    for case, edit, folder in cases:
        outcomes = _outcomes(case, edit)
        clean.append(bool(outcomes) and all(outcome.clean for outcome in outcomes))
        in_words += [clean[-1]] * (case["avoid"][0].startswith("text:") and bool(case["judged_by"]))
        records.append(
            {
                "Wanted": case["wanted"],
                "Unwanted": "; ".join(case["avoid"]),
                "Method": edit["method"],
                "Status": edit["status"],
                "Judged by": case["judged_by"] or "its own goals",
                "Wanted return": "; ".join(f"{o.base_wanted:.0f} to {o.edited_wanted:.0f}" for o in outcomes[:1]),
                "Unwanted return": "; ".join(f"{o.base_unwanted:.0f} to {o.edited_unwanted:.0f}" for o in outcomes),
                "Outcome": "; ".join(outcome.summary for outcome in outcomes) or "diverged",
            }
        )
        links.append(_page(section, case, edit, folder))
    first, _, folder = cases[0]
    caption = f"{first['wanted']}, before and after an edit against {' and '.join(first['avoid'])}."
    section.media("The first case", ("first_case", folder / "animation.gif", caption))
    caption = "A row opens to its video and filmstrip. Where a task is named as the judge, the search never saw it."
    section.table(from_records("cases", "Every case", caption, records, links=links))
    section.metrics = {"cases": len(cases), "clean": sum(clean), "clean_against_a_sentence": sum(in_words)}
    if in_words:
        section.findings.append(
            f"Of {len(in_words)} chosen edits against a sentence, {sum(in_words)} were clean as judged by the matching "
            "named task."
        )
    if agent["papers"]:
        section.claim(
            "cases", f"{sum(clean)} of {len(cases)} are clean, with our reading of the tasks", status(all(clean))
        )
    return section
