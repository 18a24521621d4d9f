"""The report's section on audits of the InfeRL paper's prompts."""

from pathlib import Path
from typing import Any

import numpy as np

from intentlab.csv_input import read_sheet
from intentlab.reporting import audit_pages, style
from intentlab.reporting.claims import status
from intentlab.reporting.edit_results import PUBLISHED
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table

METRICS = ("pairwise_agreement", "kendall_tau", "spearman_rho")
CLAIM_MARGIN = 0.1


def _published() -> dict[tuple[str, str], list[float]]:
    sheet = read_sheet(PUBLISHED / "inferl_table1.csv", ["env", "prompt", *METRICS])
    values = zip(*sheet.numbers(METRICS).values(), strict=True)
    return dict(zip(zip(sheet.texts("env"), sheet.texts("prompt"), strict=True), map(list, values), strict=True))


def _table_1(section: Section, audits: list[dict[str, Any]]) -> None:
    published, gaps = _published(), []
    rows: list[list[Cell]] = []
    for audit in audits:
        env, constant = audit["subject"], audit["constant"]["kendall_tau"]
        theirs = [(p, published[env, p["label"]]) for p in audit["prompts"] if (env, p["label"]) in published]
        compared: list[tuple[str, dict[str, Any], list]] = [(p["label"], p["published"], own) for p, own in theirs]
        for label, found, paper in [*compared, ("(a constant reward)", audit["constant"], [None] * 3)]:
            shown = ["undefined" if found[metric] is None else found[metric] for metric in METRICS]
            rows.append([env, label, *(value for both in zip(shown, paper, strict=True) for value in both)])
        if theirs and constant is not None:
            taus = [p["published"]["kendall_tau"] for p, _ in theirs]
            gaps += [abs(value - constant) for value in taus]
            inside = all(
                p["published"]["tau_low"] - CLAIM_MARGIN <= own[1] <= p["published"]["tau_high"] + CLAIM_MARGIN
                for p, own in theirs
            )
            ours = f"τ {min(taus):.2f} to {max(taus):.2f}; a constant reward gets {constant:.2f}"
            section.claim(f"tau_{env}", ours, status(inside))
    columns = [
        "Environment",
        "Prompt",
        *(f"{name}, {whose}" for name in ("Agreement", "τ", "ρ") for whose in ("ours", "paper")),
    ]
    caption = (
        "Agreement leaves out pairs of equal true return, and counts a tie in the inferred return as a miss. τ is τ-b."
    )
    section.table(
        Table("inferl_table1", "Table 1: monotonicity, beside the published values", caption, columns, rows, 3)
    )
    if gaps:
        ours = (
            f"{sum(gap < CLAIM_MARGIN for gap in gaps)} of its {len(gaps)} prompts are within {CLAIM_MARGIN} of "
            "a constant reward's τ"
        )
        section.claim("diagnostic", ours, status(bool(np.median(gaps) >= CLAIM_MARGIN)))
        section.findings.append(
            f"The InfeRL paper's metric is no test of a prompt where a constant passes it too: {ours}."
            if np.median(gaps) < CLAIM_MARGIN
            else f"Under the InfeRL paper's metric, {ours}."
        )


def _figure(section: Section, audits: list[dict[str, Any]]) -> None:
    figure, panels = style.figure(len(audits), size=(2.9, 3.2))
    rows: list[list[Cell]] = []
    for axes, audit in zip(panels, audits, strict=True):
        for shift, metric, colour, marker in (
            (-0.12, "published", style.ORANGE, "s"),
            (0.12, "controlled", style.BLUE, "o"),
        ):
            for number, prompt in enumerate(audit["prompts"], 1):
                value, low, high = (prompt[metric][key] for key in ("kendall_tau", "tau_low", "tau_high"))
                rows.append([audit["subject"], number, prompt["label"], metric, value, low, high])
                if value is not None:
                    axes.vlines(number + shift, low, high, colour)
                    axes.plot(number + shift, value, marker, color=colour, label=metric if number == 1 else None)
        if audit["constant"]["kendall_tau"] is not None:
            axes.axhline(
                audit["constant"]["kendall_tau"], color="black", linestyle=":", label="constant reward, published"
            )
        axes.set(
            title=audit["subject"],
            xlabel="prompt",
            ylabel="Kendall's τ",
            ylim=(-1.05, 1.05),
            xticks=range(1, len(audit["prompts"]) + 1),
        )
    if handles := panels[0].get_legend_handles_labels()[0]:
        figure.legend(handles=handles, loc="outside lower center", ncols=3)
    caption = "Prompts are numbered in the order of the table above. Bars are 95% intervals."
    columns = ["environment", "number", "prompt", "metric", "tau", "low", "high"]
    section.figure(
        figure, Table("audit_metrics", "The published metric and the controlled one", caption, columns, rows, 3)
    )


def build(out: Path, audits: list[tuple[dict[str, Any], Path]]) -> Section:
    section, results = Section(out, "Is the sentence a reward?"), [audit for audit, _ in audits]
    audit_pages.add_verdicts(section, "audits", "Verdicts", audits)
    _figure(section, results)
    _table_1(section, results)
    verdicts = [prompt["verdict"] for audit in results for prompt in audit["prompts"]]
    tally = {verdict: verdicts.count(verdict) for verdict in ("informative", "uninformative", "reversed")}
    section.metrics = tally | {
        "constant_tau": {audit["subject"]: audit["constant"]["kendall_tau"] for audit in results}
    }
    told = ", ".join(f"{number} {verdict}" for verdict, number in tally.items())
    section.findings.append(
        f"With episode length controlled, the audit's verdicts on {len(verdicts)} prompts are: {told}."
    )
    return section
