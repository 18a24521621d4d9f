"""The report's section on audits of prompts."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from intentlab.analysis.audit_claims import beside_paper, judge_audits
from intentlab.analysis.published import METRICS
from intentlab.auditing.monotonicity import Monotonicity
from intentlab.auditing.ranking import Audit
from intentlab.auditing.verdicts import Verdict
from intentlab.reporting import audit_pages, style
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table
from intentlab.reporting.wording import counted, listed


def _table_1(section: Section, audits: Sequence[Audit]) -> None:
    def cells(ours: Monotonicity, theirs: Monotonicity) -> list[Cell]:
        both = ((getattr(ours, metric), getattr(theirs, metric)) for metric in METRICS)
        return [cell for own, paper in both for cell in ("undefined" if own is None else own, paper)]

    rows: list[list[Cell]] = []
    for audit in audits:
        if compared := beside_paper(audit):
            rows += [[audit.subject, prompt.label, *cells(prompt.published, theirs)] for prompt, theirs in compared]
            rows.append([audit.subject, audit_pages.CONSTANT, *cells(audit.constant, Monotonicity())])
    if rows:
        metrics = (f"{name}, {whose}" for name in ("Agreement", "τ", "ρ") for whose in ("ours", "paper"))
        title = "The published metric, beside the paper's Table 1"
        caption = (
            "Agreement is the share of pairs of episodes that the inferred return puts in the true order. It leaves "
            "out pairs of equal true return, and counts a tie in the inferred return as a miss. τ is Kendall's τ-b."
        )
        section.table(
            Table("inferl_table1", title, caption, ["Environment", "Prompt", *metrics], rows, 3, groups=["Environment"])
        )


def _figure(section: Section, audits: Sequence[Audit]) -> None:
    figure, panels = style.grid(len(audits), 4, (max(2.9, 0.25 * max(len(audit.prompts) for audit in audits)), 3.2))
    rows: list[list[Cell]] = []
    for axes, audit in zip(panels, audits, strict=True):
        for number, prompt in enumerate(audit.prompts, 1):
            for shift, metric, tau, colour, marker in (
                (-0.12, "published", prompt.published.tau, style.ORANGE, "s"),
                (0.12, "controlled", prompt.controlled.tau, style.BLUE, "o"),
            ):
                rows.append([audit.subject, number, prompt.label, metric, tau.mean, tau.low, tau.high])
                axes.vlines(number + shift, tau.low, tau.high, colour)
                axes.plot(number + shift, tau.mean, marker, color=colour, label=metric)
        if audit.constant.kendall_tau is not None:
            axes.axhline(audit.constant.kendall_tau, color="black", linestyle=":", label="constant, published")
        axes.set(title=audit.subject, xlabel="prompt", ylabel="Kendall's τ", ylim=(-1.05, 1.05))
        axes.set(xticks=range(1, len(audit.prompts) + 1), xlim=(0.5, len(audit.prompts) + 0.5))
    style.shared_legend(figure)
    caption = "Prompts are numbered in the order of the table above. Bars are 95% intervals."
    columns = ["environment", "number", "prompt", "metric", "tau", "low", "high"]
    section.figure(
        figure, Table("audit_metrics", "The published metric and the controlled one", caption, columns, rows, 3)
    )


def audit_section(out: Path, audits: Sequence[tuple[Audit, Path]]) -> SectionContent:
    section, results = Section(out, "Is the sentence a reward?"), [audit for audit, _ in audits]
    section.text(
        "An image-text model can score any frame against a sentence, and that score can serve as a reward. An audit "
        "asks whether it ranks behaviour as the true reward does. It gives the InfeRL paper's metric, the published τ, "
        "and ours, the controlled τ."
    )
    audit_pages.add_verdicts(section, "audits", "Verdicts", audits)
    _figure(section, results)
    _table_1(section, results)
    section.whole.claims.update(judge_audits(results))
    if diagnostic := section.whole.claims.get("diagnostic"):
        section.whole.findings.append(f"By the InfeRL paper's own metric, the published τ, {diagnostic.ours}.")
    verdicts = Counter(prompt.verdict for audit in results for prompt in audit.prompts)
    tally = {verdict: verdicts[verdict] for verdict in get_args(Verdict)}
    section.whole.metrics.update(tally, constant_tau={audit.subject: audit.constant.kendall_tau for audit in results})
    told = listed([f"{number} {verdict}" for verdict, number in tally.items() if number])
    section.whole.findings.append(
        f"By the controlled τ, which episode length cannot raise, the audit of {counted(verdicts.total(), 'prompt')} "
        f"finds {told}."
    )
    return section.whole
