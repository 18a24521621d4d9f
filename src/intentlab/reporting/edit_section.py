"""The report's section on edits."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from intentlab.analysis import published
from intentlab.analysis.edit_claims import judge_pairs
from intentlab.analysis.edits import EditResults, Pair, PairSummary, count_competent
from intentlab.analysis.results import AgentInfo, Survey
from intentlab.editing.outcomes import Criteria
from intentlab.reporting import agent_section, edit_pages, style
from intentlab.reporting.edit_tables import HEADINGS, SUMMARY_COLUMNS, paper_tables, shown_returns, summary_cells
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records

TITLES = {"published": "bisection, as published", "bisection": "bisection, other seeds", "guarded": "guarded"}
OUTCOMES = ("live", "clean", "harmed", "amplified")

Summaries = Mapping[str, Sequence[PairSummary]]  # by method


def _counts(section: Section, label: str, results: EditResults, criteria: Criteria) -> None:
    counts = {method: results.counts(method, criteria) for method in results.methods}
    section.whole.metrics.update(counts, criteria=criteria)
    told = "; ".join(
        f"{method} made {own['clean']} clean edits, harmed {own['harmed']} and amplified {own['amplified']}"
        for method, own in counts.items()
        if method != "published"
    )
    section.whole.findings.append(
        f"On {label}, {counts['bisection']['live']} of {len(results.held_out)} pairs had something to remove. On seeds "
        f"that no search saw, {told}. Harmed means that under {100 * criteria.floor:.4g}% of the wanted return is kept."
    )
    if diverged := sum(own["diverged"] for own in counts.values()):
        section.whole.findings.append(
            f"The simulation diverged in {diverged} evaluations of an edit, which are left out of the means."
        )
    records: list[dict[str, Cell]] = [{"Method": TITLES[method], **own} for method, own in counts.items()]
    section.table(from_records("edit_counts", "The methods side by side", criteria.definitions, records))


def _where_competent(section: Section, rows: Summaries, criteria: Criteria) -> None:
    counts, shown = {method: count_competent(own) for method, own in rows.items()}, ("pairs", *OUTCOMES)
    cells: list[list[Cell]] = [[TITLES[method], *(own[key] for key in shown)] for method, own in counts.items()]
    caption = (
        "Keeping a return near zero is easy. These are the pairs whose base wanted return is "
        f"{criteria.competent:g} or more."
    )
    section.table(
        Table("edit_counts_competent", "Where there is something to keep", caption, ["Method", *shown], cells)
    )


def _figure_3(section: Section, rows: Summaries, steps: int) -> None:
    figure, axes = style.figure(len(rows), 2, (3.5, 3.2))
    limits = -0.03 * steps, 1.03 * steps
    for column, (method, own) in enumerate(rows.items()):
        means = np.reshape([row.means for row in own], (-1, 2, 2))
        deviations = np.nan_to_num([row.deviations for row in own]).reshape(-1, 2, 2)
        for line, goal in enumerate(("wanted", "unwanted")):
            panel, (x, y), (dx, dy) = axes[line * len(rows) + column], means[:, line].T, deviations[:, line].T
            panel.errorbar(x, y, dy, dx, "o", markersize=3.5, alpha=0.7, elinewidth=0.6, color=style.PALETTE[line])
            panel.axline((0, 0), slope=1, color=style.GREY, linestyle="--")
            panel.set(xlabel=f"base {goal} return", ylabel=f"edited {goal} return", xlim=limits, ylim=limits)
        axes[column].set_title(TITLES[method])
    data = [[method, *summary_cells(row)] for method, own in rows.items() for row in own]
    caption = "A good edit stays on the line above and falls under it below. Bars are standard deviations over seeds."
    columns = ["method", *SUMMARY_COLUMNS]
    section.figure(figure, Table("iip_figure3", "Figure 3: returns before and after", caption, columns, data))


def _pairs(
    section: Section, agent: AgentInfo, results: EditResults, rows: Summaries, videos: Mapping[Pair, Path]
) -> None:
    """Add the table of every pair, and each pair's page."""
    by_pair = {method: {row.pair: row for row in own} for method, own in rows.items()}
    rollouts = {method: results.rollouts(method) for method in rows}
    findings = {(one.wanted, one.unwanted): one.finding for one in results.guarded}
    live, last = {row.pair for row in rows["bisection"] if row.outcome.live}, results.methods[-1]
    records, links = [], []
    for number, one in sorted(enumerate(results.held_out, 1), key=lambda n: (n[1].wanted, n[1].unwanted) not in live):
        pair = one.wanted, one.unwanted
        own = {method: by_pair[method][pair] for method in rows if pair in by_pair[method]}
        page, address = section.page(f"pair-{number}", f"{one.wanted} without {one.unwanted}")
        if finding := findings.get(pair):
            page.text(f"Guarded status: {finding.status}. {finding.reason}")
        if pair in videos:  # a body that cannot render has none
            page.media("Before and after", ("video", videos[pair], "The first evaluation seed."))
        cells = [
            [TITLES[m], *shown_returns(row), row.outcome.summary, int(rollouts[m][pair])] for m, row in own.items()
        ]
        caption = "Means, with standard deviations over seeds."
        page.table(Table("returns", "Returns", caption, ["Method", *HEADINGS[2:], "Outcome", "Rollouts"], cells))
        told = results.explanation(pair, last)
        edit_pages.search_figure(page, one.trace, finding, told.beliefs, agent.control_step)
        edit_pages.what_moved(page, pair, told.terms, told.tasks, last)
        records.append(_pair_record(pair, {method: own.get(method) for method in rows if method != "published"}))
        links.append(address)
    caption = "On seeds that neither search saw, live pairs first. A row opens to its video, search and observer."
    section.table(from_records("pairs", "Every pair", caption, records, 1, links))


def _pair_record(pair: Pair, rows: Mapping[str, PairSummary | None]) -> dict[str, Cell]:
    record: dict[str, Cell] = {"Wanted": pair[0], "Unwanted": pair[1]}
    for method, row in rows.items():
        if row:
            record.setdefault("Wanted, base", row.outcome.base_wanted)
            record.setdefault("Unwanted, base", row.outcome.base_unwanted)
            record[f"Wanted, {method}"] = row.outcome.edited_wanted
            record[f"Unwanted, {method}"] = row.outcome.edited_unwanted
        record[method.capitalize()] = row.outcome.summary if row else "diverged"
    return record


def _ablation(section: Section, results: EditResults, criteria: Criteria) -> None:
    counts = {name: results.counts(name, criteria) for name in [*results.ablations, "guarded"]}
    shown = (*OUTCOMES, "rollouts")
    cells: list[list[Cell]] = [[name, *(own[key] for key in shown)] for name, own in counts.items()]
    caption = (
        "The search with its first parts only (line, projection, products; local search comes last), and "
        "whole but with no confirmation."
    )
    section.table(Table("guarded_ablation", "Ablation of the guarded search", caption, ["Search", *shown], cells))


def _beliefs(section: Section, results: EditResults, criteria: Criteria) -> None:
    beliefs = {method: results.final_beliefs(method, criteria) for method in results.methods if method != "published"}
    if rows := [[TITLES[method], *own.mean().tolist()] for method, own in beliefs.items() if len(own)]:
        caption = "The observer's probability of each goal after a whole episode, averaged over the live pairs."
        columns = ["Method", *HEADINGS[2:]]
        section.table(Table("observer_beliefs", "What the observer makes of the edits", caption, columns, rows, 3))


def _beside_published(section: Section, rows: Sequence[PairSummary], agent: AgentInfo, tasks: Sequence[str]) -> None:
    if not (theirs := published.edits(tasks)):
        return
    cells: list[list[Cell]] = [
        [*row.pair, *(number for two in zip(row.means, theirs[row.pair].means, strict=True) for number in two)]
        for row in rows
        if row.pair in theirs
    ]
    columns = [*HEADINGS[:2], *(f"{heading}: {whose}" for heading in HEADINGS[2:] for whose in ("ours", "paper"))]
    caption = f"Ours are from {agent.label}. The paper's are its Table 6. Pairs that it lacks are left out."
    section.table(Table("iip_beside_published", "Beside the published rows", caption, columns, cells))


def edit_section(
    out: Path,
    agent: AgentInfo,
    criteria: Criteria,
    results: EditResults,
    surveys: Sequence[Survey],
    videos: Mapping[Pair, Path],
) -> SectionContent:
    section = Section(out, f"Edits of {agent.label}")
    rows = {method: results.summaries(method, criteria) for method in results.methods}
    for name, formula in sorted({scale for one in results.evaluated for scale in one.scales.items()}):
        section.text(f"The reward {name} leaves [0, 1], so its returns are those of {formula}.")
    _counts(section, agent.label, results, criteria)
    _where_competent(section, rows, criteria)
    _figure_3(section, rows, agent.episode_steps)
    _pairs(section, agent, results, rows, videos)
    if results.ablations:
        _ablation(section, results, criteria)
    _beliefs(section, results, criteria)
    agent_section.add_surveys(section, surveys, criteria)
    section.text(
        f"The paper's tables follow, for {agent.label} under the paper's protocol: each seed's search used that same "
        "seed."
    )
    for table in paper_tables(rows["published"]):
        section.table(table)
    _beside_published(section, rows["published"], agent, surveys[0].tasks)
    section.whole.claims.update(judge_pairs(agent, results))
    return section.whole
