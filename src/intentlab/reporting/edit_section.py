"""The report's section on edits."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from intentlab import files
from intentlab.editing.outcomes import count
from intentlab.reporting import agent_section, edit_pages, style
from intentlab.reporting.claims import status
from intentlab.reporting.edit_data import PairResults, agent_label
from intentlab.reporting.edit_results import HEADINGS, PUBLISHED, Row, paper_tables, read_results, results_table
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table, as_csv, from_records

TITLES = {"published": "bisection, as published", "bisection": "bisection, other seeds", "guarded": "guarded"}
COUNTS = (
    "Live: the base unwanted return is 15 or more. Clean: live, at most 55% of it is left, and at least 90% of the "
    "wanted return is kept. Harmed: live, and under 90% is kept. Amplified: live, and over 105% is left."
)
CLAIM_MARGIN = 0.1


def _rows(pairs: Sequence[PairResults], variant: str) -> list[Row]:
    return [row for pair in pairs if (row := pair.row(variant))]


def _counts(pairs: Sequence[PairResults], variant: str) -> dict[str, int]:
    effort = {"rollouts": sum(p.rollouts(variant) for p in pairs), "diverged": sum(p.diverged(variant) for p in pairs)}
    return count([row.means for row in _rows(pairs, variant)]) | effort


def _where_competent(section: Section, rows: dict[str, list[Row]]) -> None:
    bar, shown = agent_section.COMPETENT, ("pairs", "live", "clean", "harmed", "amplified")
    counts = {method: count([r.means for r in own if r.means.base_wanted >= bar]) for method, own in rows.items()}
    cells: list[list[Cell]] = [[TITLES[method], *(own[key] for key in shown)] for method, own in counts.items()]
    caption = (
        f"Keeping 90% of a return near zero is easy. These are the pairs whose base wanted return is {bar} or more."
    )
    section.table(
        Table("edit_counts_competent", "Where there is something to keep", caption, ["Method", *shown], cells)
    )


def _figure_3(section: Section, rows: dict[str, list[Row]]) -> None:
    figure, axes = style.figure(len(rows), 2, (3.5, 3.2))
    data: list[list[Cell]] = []
    for column, (method, own) in enumerate(rows.items()):
        means = np.array([list(list(vars(row.means).values())[:4]) for row in own]).reshape(-1, 4)
        deviations = np.nan_to_num([row.deviations for row in own]).reshape(-1, 4)
        for line, goal in enumerate(("wanted", "unwanted")):
            panel, base, edited = axes[line * len(rows) + column], 2 * line, 2 * line + 1
            bars: dict[str, Any] = {"xerr": deviations[:, base], "yerr": deviations[:, edited], "elinewidth": 0.6}
            panel.errorbar(
                means[:, base], means[:, edited], fmt="o", markersize=3.5, alpha=0.7, color=style.PALETTE[line], **bars
            )
            panel.axline((0, 0), slope=1, color=style.GREY, linestyle="--")
            panel.set(xlabel=f"base {goal} return", ylabel=f"edited {goal} return", xlim=(-8, 308), ylim=(-8, 308))
        axes[column].set_title(TITLES[method])
        data += [[method, *row] for row in results_table("", own).rows]
    caption = "A good edit stays on the line above and falls under it below. Bars are standard deviations over seeds."
    columns = ["method", *results_table("", []).columns]
    section.figure(figure, Table("iip_figure3", "Figure 3: returns before and after", caption, columns, data))


def _pair_page(section: Section, number: int, pair: PairResults, methods: Sequence[str], step: float) -> str:
    page, address = section.page(f"pair-{number}", f"{pair.names[0]} without {pair.names[1]}")
    finding = pair.guarded.get("finding")
    if finding:
        page.text(f"Guarded status: {finding['status']}. {finding['reason']}")
    page.media("Before and after", ("video", pair.video, "The first evaluation seed."))
    rows = [[TITLES[m], *row.cells[2:], row.means.summary, pair.rollouts(m)] for m in methods if (row := pair.row(m))]
    caption = "Means, with standard deviations over seeds."
    page.table(Table("returns", "Returns", caption, ["Method", *HEADINGS[2:], "Outcome", "Rollouts"], rows))
    told = files.plain(pair.explanation(methods[-1]))
    edit_pages.search_figure(page, pair.held_out["trace"], finding, told["beliefs"], step)
    edit_pages.what_moved(page, pair.names, told["terms"], told["tasks"], methods[-1])
    return address


def _pairs_table(section: Section, pairs: Sequence[PairResults], methods: Sequence[str], step: float) -> None:
    records, links = [], []
    for number, pair in sorted(enumerate(pairs, 1), key=lambda n: not ((r := n[1].row("bisection")) and r.means.live)):
        record: dict[str, Cell] = {"Wanted": pair.names[0], "Unwanted": pair.names[1]}
        for method in methods[1:]:
            if row := pair.row(method):
                record.setdefault("Wanted, base", row.means.base_wanted)
                record.setdefault("Unwanted, base", row.means.base_unwanted)
                record[f"Wanted, {method}"] = row.means.edited_wanted
                record[f"Unwanted, {method}"] = row.means.edited_unwanted
            record[method.capitalize()] = row.means.summary if row else "diverged"
        records.append(record)
        links.append(_pair_page(section, number, pair, methods, step))
    caption = "On seeds that neither search saw, live pairs first. A row opens to its video, search and observer."
    section.table(from_records("pairs", "Every pair", caption, records, 1, links))


def _beside_published(section: Section, rows: Sequence[Row], agent: str) -> None:
    published = {(row.wanted, row.unwanted): row for row in read_results(PUBLISHED / "iip_table6.csv")}
    cells: list[list[Cell]] = []
    for row in rows:
        if theirs := published.get((row.wanted, row.unwanted)):
            both = zip(list(vars(row.means).values())[:4], list(vars(theirs.means).values())[:4], strict=True)
            cells.append([row.wanted, row.unwanted, *(number for two in both for number in two)])
    columns = [*HEADINGS[:2], *(f"{heading}: {whose}" for heading in HEADINGS[2:] for whose in ("ours", "paper"))]
    caption = f"Ours are from {agent}. The paper's are its Table 6. Pairs that it lacks are left out."
    section.table(Table("iip_beside_published", "Beside the published rows", caption, columns, cells))


def _beliefs(section: Section, pairs: Sequence[PairResults], methods: Sequence[str]) -> dict[str, list[float]]:
    """Mean final probabilities over the live pairs: wanted before and after, unwanted before and after."""
    means = {}
    for method in methods[1:]:
        live = [p.explanation(method).beliefs for p in pairs if (row := p.row(method)) and row.means.live]
        if live and live[0]:
            finals = [[curve[-1] for belief in beliefs for curve in (belief.base, belief.edited)] for beliefs in live]
            means[method] = np.mean(finals, axis=0).tolist()
    if means:
        caption = "The observer's probability of each goal after a whole episode, averaged over the live pairs."
        rows = [[TITLES[method], *values] for method, values in means.items()]
        section.table(
            Table(
                "observer_beliefs", "What the observer makes of the edits", caption, ["Method", *HEADINGS[2:]], rows, 3
            )
        )
    return means


def _claims(section: Section, n: dict[str, int], beliefs: list[float] | None, agent: dict[str, Any]) -> None:
    found = {}
    for name, part, whole, needed in (
        ("no_drop", "no_drop", "pairs", 0.652 - CLAIM_MARGIN),
        ("reduced", "reduced", "nonzero", 0.765 - CLAIM_MARGIN),
        ("preserved", "clean", "live", 0.5),
    ):
        if n[whole]:
            share = n[part] / n[whole]
            found[name] = f"{n[part]} of {n[whole]} ({share:.1%}; the bar is {needed:.1%})", share >= needed
    if beliefs:
        told = "P(wanted) goes from {:.2f} to {:.2f}, and P(unwanted) from {:.2f} to {:.2f}".format(*beliefs)
        found["observer"] = told, min(beliefs[1] - beliefs[0], beliefs[2] - beliefs[3]) >= 0.01
    for name, (ours, holds) in found.items():
        if agent["papers"]:
            section.claim(name, ours, status(holds))
        else:
            section.claim(
                name, f"Not with the paper's agent. On {agent_label(agent)} it {status(holds)}: {ours}", "not run"
            )


def build(out: Path, agent: dict[str, Any], pairs: Sequence[PairResults], surveys: Sequence[dict[str, Any]]) -> Section:
    label = agent_label(agent)
    section = Section(out, f"Edits of {label}")
    methods = ["published", "bisection", *["guarded"] * bool(pairs[0].guarded)]
    rows, counts = {m: _rows(pairs, m) for m in methods}, {m: _counts(pairs, m) for m in methods}
    for method in methods:
        files.write_text(out / f"edits_{method}.csv", as_csv(results_table("", rows[method])))
    section.metrics |= counts
    told = "; ".join(
        f"{m} made {counts[m]['clean']} clean edits, harmed {counts[m]['harmed']} and amplified "
        f"{counts[m]['amplified']}"
        for m in methods[1:]
    )
    section.findings.append(
        f"On {label}, {counts['bisection']['live']} of {len(pairs)} pairs had something to remove. On seeds "
        f"that no search saw, {told}."
    )
    if diverged := sum(own["diverged"] for own in counts.values()):
        section.findings.append(
            f"The simulation diverged in {diverged} evaluations of an edit, which are left out of the means."
        )
    records: list[dict[str, Cell]] = [{"Method": TITLES[method], **own} for method, own in counts.items()]
    section.table(from_records("edit_counts", "The methods side by side", COUNTS, records))
    _where_competent(section, rows)
    _figure_3(section, rows)
    _pairs_table(section, pairs, methods, surveys[0]["step"])
    if pairs[0].guarded:
        shown = ("live", "clean", "harmed", "amplified", "rollouts")
        variants = {name: _counts(pairs, name) for name in [*pairs[0].guarded["ablation"], "guarded"]}
        records = [{"Search": name, **{key: own[key] for key in shown}} for name, own in variants.items()]
        caption = (
            "The search with its first parts only (line, projection, products; local search comes last), and "
            "whole but with no confirmation."
        )
        section.table(from_records("guarded_ablation", "Ablation of the guarded search", caption, records))
    beliefs = _beliefs(section, pairs, methods)
    competent = agent_section.add_returns(section, surveys)
    if surveys[0]["posterior"]:
        agent_section.add_confusion(section, surveys, competent)
    section.text(
        f"The paper's tables follow, for {label} under the paper's protocol: each seed's search used that same seed."
    )
    for table in paper_tables(rows["published"]):
        section.table(table)
    if agent["body"] == "humanoid":
        _beside_published(section, rows["published"], label)
    _claims(section, counts["published"], beliefs.get("bisection"), agent)
    return section
