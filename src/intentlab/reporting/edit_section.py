"""The report's section on edits."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from intentlab.analysis import published
from intentlab.analysis.edit_claims import judge_pairs
from intentlab.analysis.edits import EditResults, PairSummary, count_competent
from intentlab.analysis.results import AgentInfo, Survey
from intentlab.editing.outcomes import NEARLY_GONE, Criteria
from intentlab.editing.pairs import STRONG_UNWANTED, STRONG_WANTED
from intentlab.reporting import agent_section, style
from intentlab.reporting.edit_tables import HEADINGS, METHOD_TITLES, SUMMARY_COLUMNS, paper_tables, summary_cells
from intentlab.reporting.pair_pages import PairStudy, add_pairs
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records
from intentlab.reporting.wording import counted, seed_list

OUTCOMES = ("live", "clean", "harmed", "amplified")
COUNT_HEADINGS = {
    **{name: name.capitalize() for name in ("pairs", *OUTCOMES, "rollouts", "diverged")},
    "nearly_gone": f"Clean, with {NEARLY_GONE:.0%} or less left",
    "no_drop": "Wanted did not drop",
    "nonzero": "Had any unwanted",
    "reduced": "Of those, unwanted fell",
}

Summaries = Mapping[str, Sequence[PairSummary]]  # by method


def _introduce(section: Section, study: PairStudy) -> None:
    ours = " The guarded search is ours." * ("guarded" in study.methods)
    section.text(
        "A zero-shot agent is told what to do by a task vector, which it computes from a reward through its backward "
        "map B. An edit changes that vector, with no training, so that the agent keeps a wanted goal and stops doing "
        f"an unwanted one. Pairs of such goals were drawn at random. Bisection is the IIP paper's search.{ours}"
    )
    if strong := study.results.strong:
        steps, others = study.criteria.steps, len(study.results.held_out) - strong
        section.text(
            f"The methods are compared on {counted(strong, 'strong pair')}. In a strong pair, the wanted goal is a "
            f"task less one of its reward terms. The agent earns {STRONG_WANTED * steps:.4g} or more on it, and at the "
            f"same time {STRONG_UNWANTED * steps:.4g} or more on the unwanted goal, and the rewards do not rule out a "
            "clean edit. Bisection as published, and the paper's tables, use pairs drawn by the paper's rule."
            + f" The agent has no more strong pairs, so {others} of the paper's kind are compared too."
            * bool(others)
        )
    for name, formula in sorted({scale for one in study.results.evaluated for scale in one.scales.items()}):
        section.text(f"The reward {name} leaves [0, 1], so its returns are those of {formula}.")


def _counts(section: Section, study: PairStudy, seeds: str) -> None:
    results, criteria = study.results, study.criteria
    counts = {method: results.counts(method, criteria) for method in results.methods}
    section.whole.metrics.update(counts, criteria=criteria)
    told = "; ".join(
        f"{method} made {counted(own['clean'], 'clean edit')}, harmed {own['harmed']} and amplified {own['amplified']}"
        for method, own in counts.items()
        if method != "published"
    )
    pairs, live = len(results.held_out), counts["bisection"]["live"]
    tried = f"{live} of {pairs} pairs of goals had something to remove"
    if results.strong == pairs == live:
        tried = f"each method edited {pairs} strong pairs of goals, in which the agent really does the unwanted thing"
    section.whole.metrics.update(strong_pairs=results.strong)
    section.whole.findings.append(
        f"On {study.agent.label}, {tried}. On {seeds}, which no search saw, {told}. Harmed means that under "
        f"{100 * criteria.floor:.4g}% of the wanted return is kept."
    )
    statuses = Counter(one.finding.status for one in results.guarded)
    if statuses["impossible"] or statuses["unchanged"]:
        section.text(
            f"The guarded search left {counted(statuses['impossible'], 'pair')} alone because the rewards rule out the "
            f"target, and {statuses['unchanged']} because it found nothing that it could confirm."
        )
    if diverged := sum(own["diverged"] for own in counts.values()):
        section.whole.findings.append(
            f"The simulation diverged in {diverged} evaluations of an edit, which are left out of the means."
        )
    records: list[dict[str, Cell]] = [
        {"Method": METHOD_TITLES[method], **{key: own[key] for key in ("pairs", *OUTCOMES, "nearly_gone")}, **own}
        for method, own in counts.items()
    ]
    caption = (
        f"Numbers of pairs, on {seeds}. As published, bisection searches on the very seed that scores it. The other "
        f"rows searched on other seeds. {criteria.definitions}"
    )
    section.table(from_records("edit_counts", "The methods side by side", caption, records, headings=COUNT_HEADINGS))


def _where_competent(section: Section, rows: Summaries, criteria: Criteria, seeds: str) -> None:
    counts, shown = {method: count_competent(own) for method, own in rows.items()}, ("pairs", *OUTCOMES)
    cells: list[list[Cell]] = [[METHOD_TITLES[method], *(own[key] for key in shown)] for method, own in counts.items()]
    caption = (
        "Keeping a return near zero is easy. These are the pairs whose base wanted return is "
        f"{criteria.competent:g} or more, on {seeds}."
    )
    title, columns = "Where there is something to keep", ["Method", *shown]
    section.table(Table("edit_counts_competent", title, caption, columns, cells, headings=COUNT_HEADINGS))


def _figure_3(section: Section, rows: Summaries, steps: int, seeds: str) -> None:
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
        axes[column].set_title(METHOD_TITLES[method])
    data = [[method, *summary_cells(row)] for method, own in rows.items() for row in own]
    caption = (
        "Each point is a pair. A good edit stays on the diagonal in the upper row, and falls under it in the lower. "
        f"Bars are standard deviations over {seeds}."
    )
    columns = ["method", *SUMMARY_COLUMNS]
    section.figure(
        figure, Table("iip_figure3", "Returns before and after, as in the paper's Figure 3", caption, columns, data)
    )


def _ablation(section: Section, results: EditResults, criteria: Criteria, seeds: str) -> None:
    counts = {name: results.counts(name, criteria) for name in [*results.ablations, "guarded"]}
    shown = (*OUTCOMES, "rollouts")
    cells: list[list[Cell]] = [[name, *(own[key] for key in shown)] for name, own in counts.items()]
    caption = (
        "The search tries five kinds of candidate in turn: the line that bisection follows, projections away from the "
        "unwanted vector, vectors of products of the two rewards, other ways of doing the task, and local steps. A "
        "row that starts with “up to” stops after that kind, and “unconfirmed” skips the confirmation seeds. "
        f"Counts are on {seeds}."
    )
    title, columns = "Ablation of the guarded search", ["Search", *shown]
    section.table(Table("guarded_ablation", title, caption, columns, cells, headings=COUNT_HEADINGS))


def _beliefs(section: Section, results: EditResults, criteria: Criteria, seeds: str) -> None:
    beliefs = {method: results.final_beliefs(method, criteria) for method in results.methods if method != "published"}
    if rows := [[METHOD_TITLES[method], *own.mean().tolist()] for method, own in beliefs.items() if len(own)]:
        caption = f"The observer's probability of each goal after a whole episode, over the live pairs and {seeds}."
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


def edit_section(out: Path, study: PairStudy, surveys: Sequence[Survey]) -> SectionContent:
    agent, criteria, results = study.agent, study.criteria, study.results
    section, seeds = Section(out, f"Edits of {agent.label}"), f"evaluation {seed_list(study.seeds)}"
    rows = {method: list(own.values()) for method, own in study.summaries.items()}
    _introduce(section, study)
    _counts(section, study, seeds)
    _where_competent(section, rows, criteria, seeds)
    _figure_3(section, rows, agent.episode_steps, seeds)
    add_pairs(section, study)
    if results.ablations:
        _ablation(section, results, criteria, seeds)
    _beliefs(section, results, criteria, seeds)
    agent_section.add_surveys(section, surveys, criteria)
    section.text(
        f"These tables are laid out as the IIP paper's are, but their figures are for {agent.label}. They follow the "
        "paper's protocol, in which each seed's bisection searched on that same seed.",
        "The paper's tables",
    )
    for table in paper_tables(rows["published"], seeds):
        section.table(table)
    _beside_published(section, rows["published"], agent, surveys[0].tasks)
    section.whole.claims.update(judge_pairs(agent, results))
    section.whole.edited_agent = agent.label
    return section.whole
