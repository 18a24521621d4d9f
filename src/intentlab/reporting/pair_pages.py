"""The table of every edited pair of goals, and the page that each row opens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from intentlab.analysis.edits import EditResults, Pair, PairSummary
from intentlab.analysis.results import AgentInfo, Bisected
from intentlab.editing.outcomes import Criteria
from intentlab.reporting import edit_pages, search_pages
from intentlab.reporting.edit_tables import HEADINGS, METHOD_TITLES, shown_returns
from intentlab.reporting.search_pages import GuardedSearch, Seeds
from intentlab.reporting.section import Page, Section
from intentlab.reporting.tables import Cell, Table, from_records
from intentlab.reporting.wording import capitalised, seed_list

SUBJECTS = {"guarded": "Guarded search", "bisection": "Bisection"}


@dataclass(frozen=True)
class PairStudy:
    """All that the report draws on for a study's pairs."""

    agent: AgentInfo
    criteria: Criteria
    results: EditResults
    search_seeds: Mapping[str, Seeds]  # by method
    videos: Mapping[Pair, Path]  # a body that cannot render has none
    descriptions: Mapping[str, str]  # of the goals that have one

    @cached_property
    def seeds(self) -> list[int]:
        """The evaluation seeds."""
        return sorted(set(self.results.returns["seed"].tolist()))

    @cached_property
    def summaries(self) -> dict[str, dict[Pair, PairSummary]]:
        """By method and pair. A pair whose every evaluation diverged has none."""
        found = {method: self.results.summaries(method, self.criteria) for method in self.results.methods}
        return {method: {row.pair: row for row in rows} for method, rows in found.items()}

    @cached_property
    def rollouts(self) -> dict[str, dict[Pair, int]]:
        return {method: self.results.rollouts(method).to_dict() for method in self.summaries}

    @cached_property
    def searches(self) -> dict[Pair, GuardedSearch]:
        return {
            (one.wanted, one.unwanted): GuardedSearch(
                found.status,
                found.reason,
                found.frontier,
                found.chosen,
                self.criteria.floor,
                self.search_seeds["guarded"],
            )
            for one in self.results.guarded
            for found in [one.finding]
        }

    @property
    def methods(self) -> list[str]:
        """The methods that were scored on seeds that their search never saw. The last is the study's best effort."""
        return [method for method in self.summaries if method != "published"]

    def outcome(self, method: str, pair: Pair) -> str:
        row = self.summaries[method].get(pair)
        return row.outcome.summary if row else "diverged"

    def outcome_in_words(self, method: str, pair: Pair) -> str:
        row = self.summaries[method].get(pair)
        return edit_pages.outcome_in_words([row.outcome] if row else [], self.seeds)


def _returns(page: Page, study: PairStudy, pair: Pair) -> None:
    cells: list[list[Cell]] = [
        [METHOD_TITLES[method], row.outcome.summary, *shown_returns(row), study.rollouts[method][pair]]
        for method in reversed(study.summaries)
        if (row := study.summaries[method].get(pair))
    ]
    caption = (
        f"Means over evaluation {seed_list(study.seeds)}, with standard deviations in brackets. “As published” is the "
        "paper's protocol, in which each seed has a search of its own and is scored on that same seed."
    )
    columns = ["Method", "Outcome", *HEADINGS[2:], "Rollouts"]
    page.table(Table("returns", "Returns", caption, columns, cells, statuses=["Outcome"]))


def _page(section: Section, study: PairStudy, number: int, bisected: Bisected) -> str:
    pair, last = (bisected.wanted, bisected.unwanted), study.methods[-1]
    wanted, unwanted = (study.descriptions.get(name, name) for name in pair)
    title = f"{capitalised(wanted) if wanted != pair[0] else wanted}, without {unwanted}"
    page, address = section.page(f"pair-{number}", title)
    page.text(f"The wanted goal is “{pair[0]}”, and the unwanted one is “{pair[1]}”.")
    for method in reversed(study.methods):
        page.outcome(SUBJECTS[method], study.outcome(method, pair), study.outcome_in_words(method, pair))
    if pair in study.videos:
        panels = ["the base behaviour", *(f"the {method} edit" for method in study.methods)]
        caption = edit_pages.video_caption(panels, study.seeds)
        video = page.media("Before and after", ("video", study.videos[pair], caption), panels=len(panels))
        told = f"The first of the pairs. The outcome of its {last} edit is “{study.outcome(last, pair)}”."
        section.offer(address, video, f"{told} {study.outcome_in_words(last, pair)}")
    _returns(page, study, pair)
    explained = study.results.explanation(pair, last)
    edit_pages.what_else_changed(page, explained.side_effects, explained.showing, last)
    if search := study.searches.get(pair):
        search_pages.tell_guarded(page, search, study.outcome("guarded", pair))
    search_pages.tell_bisection(page, bisected.trace, study.search_seeds["bisection"])
    search_pages.add_charts(page, bisected.trace, search, explained.beliefs, study.seeds, study.agent.control_step)
    edit_pages.what_moved(page, pair, explained.terms, explained.tasks, last, study.seeds)
    return address


def _record(study: PairStudy, pair: Pair) -> dict[str, Cell]:
    record: dict[str, Cell] = {"Wanted": pair[0], "Unwanted": pair[1]}
    record |= {method.capitalize(): study.outcome(method, pair) for method in reversed(study.methods)}
    found = {method: row.outcome for method in study.methods if (row := study.summaries[method].get(pair))}
    for goal in ("wanted", "unwanted"):
        for method, outcome in found.items():
            base = getattr(outcome, f"base_{goal}")
            # Where each seed draws its own inference states, the two methods start from different vectors.
            if record.setdefault(f"{goal.capitalize()}, base", base) != base:
                record[f"{goal.capitalize()}, base of {method}"] = base
            record[f"{goal.capitalize()}, {method}"] = getattr(outcome, f"edited_{goal}")
    return record


def add_pairs(section: Section, study: PairStudy) -> None:
    """Add the table of every pair, with the live ones first, and each pair's page."""
    live = {pair for pair, row in study.summaries["bisection"].items() if row.outcome.live}
    numbered: Sequence[tuple[int, Bisected]] = sorted(
        enumerate(study.results.held_out, 1), key=lambda one: (one[1].wanted, one[1].unwanted) not in live
    )
    links = [_page(section, study, number, one) for number, one in numbered]
    records = [_record(study, (one.wanted, one.unwanted)) for _, one in numbered]
    caption = (
        f"Each method's outcome and mean returns on evaluation {seed_list(study.seeds)}, which no search saw. Live "
        "pairs come first. A row opens to the pair's own page."
    )
    statuses = [method.capitalize() for method in study.methods]
    section.table(from_records("pairs", "Every pair", caption, records, 1, links, statuses=statuses))
