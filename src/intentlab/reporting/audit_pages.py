"""An audit as rows of a table, and a page for each of its prompts."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.auditing.ranking import Audit
from intentlab.auditing.scores import EXTREMES, extreme_path
from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table, from_records

CONSTANT = "(a constant reward)"
CAPTION = (
    "Kendall's τ with its 95% interval. The published metric sums over whole random episodes. The controlled one uses "
    "segments of equal length, on the half that played no part in the rank. An inconclusive prompt has no rank. A row "
    "opens to its frames."
)


def _page(section: Section, slug: str, audit: Audit, number: int, folder: Path) -> str:
    prompt = audit.prompts[number]
    page, address = section.page(slug, f"{audit.subject}: {prompt.label}")
    page.text(f"Verdict: {prompt.verdict}. {prompt.reason}")
    page.text(
        f"Under the published metric τ is {prompt.published.tau.shown()}, and a constant reward's is "
        f"{audit.constant.tau.shown()}."
    )
    if prompt.markov_gap is not None:
        page.text(
            f"Over windows of {audit.markov_window} frames, the current state leaves "
            f"{prompt.markov_gap:.0%} of the reward's variance unexplained."
        )
    figure, (axes,) = style.figure(size=(4.8, 3.4))
    axes.scatter(audit.truths, prompt.scores, s=18, alpha=0.6, color=style.BLUE)
    axes.set(xlabel="true score of the segment", ylabel="inferred score", title=f"τ = {prompt.controlled.tau.shown()}")
    rows, caption = list(zip(audit.truths, prompt.scores, strict=True)), "One point for each reported segment."
    page.figure(figure, Table("scatter", "Inferred against true", caption, ["true", "inferred"], rows, 6))
    for end in EXTREMES:
        page.media(f"The frames that it scores {end}", (end, extreme_path(folder, end, number), ""))
    return address


def add_verdicts(section: Section, name: str, title: str, audits: Sequence[tuple[Audit, Path]]) -> None:
    records: list[dict[str, Cell]] = []
    links: list[str | None] = []
    for at, (audit, folder) in enumerate(audits, 1):
        for number, prompt in enumerate(audit.prompts):
            bank = "" if prompt.bank_low is None else f"from {prompt.bank_low:.2f} to {prompt.bank_high:.2f}"
            records.append(
                {
                    "Prompt": prompt.label,
                    "On": audit.subject,
                    "Verdict": prompt.verdict,
                    "Published τ": prompt.published.tau.shown(),
                    "Controlled τ": prompt.controlled.tau.shown(),
                    "Unrelated prompts": bank,
                    "Rank": prompt.rank,
                    "Markov gap": prompt.markov_gap,
                }
            )
            links.append(_page(section, f"{name}-{at}-{number + 1}", audit, number, folder))
        constant = audit.constant.tau.shown()
        records.append({"Prompt": CONSTANT, "On": audit.subject, "Published τ": constant, "Controlled τ": "undefined"})
        links.append(None)
    section.table(from_records(name, title, CAPTION, records, links=links))
