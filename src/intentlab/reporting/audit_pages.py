"""An audit as rows of a table, and a page for each of its prompts."""

from pathlib import Path
from typing import Any

from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table, from_records, with_interval

CAPTION = (
    "Kendall's τ with its 95% interval. The published metric sums over whole random episodes. The controlled one uses "
    "segments of equal length, on the half that played no part in the rank. A row opens to its frames."
)


def tau(found: dict[str, Any]) -> str:
    return with_interval(found["kendall_tau"], found["tau_low"], found["tau_high"])


def _page(section: Section, slug: str, audit: dict[str, Any], number: int, folder: Path) -> str:
    prompt = audit["prompts"][number]
    page, address = section.page(slug, f"{audit['subject']}: {prompt['label']}")
    page.text(f"Verdict: {prompt['verdict']}. {prompt['reason']}")
    page.text(
        f"Under the published metric τ is {tau(prompt['published'])}, and a constant reward's is "
        f"{tau(audit['constant'])}."
    )
    if prompt["markov_gap"] is not None:
        page.text(
            f"Over windows of {audit['markov_window']} frames, the current state leaves "
            f"{prompt['markov_gap']:.0%} of the reward's variance unexplained."
        )
    figure, (axes,) = style.figure(size=(4.8, 3.4))
    axes.scatter(audit["truths"], prompt["scores"], s=18, alpha=0.6, color=style.BLUE)
    axes.set(xlabel="true score of the segment", ylabel="inferred score", title=f"τ = {tau(prompt['controlled'])}")
    rows = list(zip(audit["truths"], prompt["scores"], strict=True))
    page.figure(
        figure,
        Table(
            "scatter", "Inferred against true", "One point for each reported segment.", ["true", "inferred"], rows, 6
        ),
    )
    for end in ("highest", "lowest"):
        page.media(f"The frames that it scores {end}", (end, folder / f"{end}-{number}.jpg", ""))
    return address


def add_verdicts(section: Section, name: str, title: str, audits: list[tuple[dict[str, Any], Path]]) -> None:
    records: list[dict[str, Cell]] = []
    links: list[str | None] = []
    for at, (audit, folder) in enumerate(audits, 1):
        for number, prompt in enumerate(audit["prompts"]):
            bank = None if prompt["bank_low"] is None else f"{prompt['bank_low']:.2f} to {prompt['bank_high']:.2f}"
            records.append(
                {
                    "Prompt": prompt["label"],
                    "On": audit["subject"],
                    "Verdict": prompt["verdict"],
                    "Published τ": tau(prompt["published"]),
                    "Controlled τ": tau(prompt["controlled"]),
                    "Unrelated prompts": f"from {bank}" if bank else "",
                    "Rank": prompt["rank"],
                    "Markov gap": prompt["markov_gap"],
                }
            )
            links.append(_page(section, f"{name}-{at}-{number + 1}", audit, number, folder))
        records.append(
            {
                "Prompt": "(a constant reward)",
                "On": audit["subject"],
                "Published τ": tau(audit["constant"]),
                "Controlled τ": "undefined",
            }
        )
        links.append(None)
    section.table(from_records(name, title, CAPTION, records, links=links))
