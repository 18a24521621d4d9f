"""An audit as rows of a table, and a page for each of its prompts."""

from collections.abc import Sequence
from pathlib import Path

from intentlab.auditing.ranking import Audit
from intentlab.auditing.scores import EXTREMES, extreme_path
from intentlab.reporting import style
from intentlab.reporting.charts import Chart, Series
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table, from_records
from intentlab.reporting.wording import capitalised

CONSTANT = "(a constant reward)"
CAPTION = (
    "Each τ has its 95% interval. The verdict rests on the controlled τ, from one half of the audit's segments. The "
    "other half ranks the prompts against each other, so rank 1 can still be uninformative. A row opens to the frames "
    "that the prompt scores highest and lowest."
)


def _page(section: Section, slug: str, audit: Audit, number: int, folder: Path) -> str:
    prompt = audit.prompts[number]
    page, address = section.page(slug, f"{capitalised(audit.subject)}: {prompt.label}")
    page.outcome("Verdict", prompt.verdict, prompt.reason)
    page.text(
        f"That verdict rests on the controlled τ. The published τ is {prompt.published.tau.shown()}, and a constant "
        f"reward's is {audit.constant.tau.shown()}."
    )
    if prompt.markov_gap is not None:
        page.text(
            f"The Markov gap is {prompt.markov_gap:.2f}: over windows of {audit.markov_window} frames, the current "
            "state leaves that share of the reward's variance unexplained."
        )
    for end in EXTREMES:
        frames = page.media(f"The frames that it scores {end}", (end, extreme_path(folder, end, number), ""))
        section.offer(address, frames, f"The frames that this prompt scores {end}. Its verdict is “{prompt.verdict}”.")
    points, title = (
        list(zip(audit.truths, prompt.scores, strict=True)),
        f"Controlled τ = {prompt.controlled.tau.shown()}",
    )
    chart = Chart(title, "true score", "the prompt's score", [Series("a segment", points, style.BLUE, "dots")])
    caption = f"The {len(points)} segments behind the verdict. A real reward rises from left to right."
    page.charts(
        [chart], Table("scatter", "The prompt's score against the true one", caption, ["true", "inferred"], points, 6)
    )
    return address


def add_verdicts(section: Section, name: str, title: str, audits: Sequence[tuple[Audit, Path]]) -> None:
    """Add the table of every prompt's verdict, and each prompt's page. An audit comes with the folder of its frames."""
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
    headings = {"Unrelated prompts": "Controlled τ of unrelated prompts"}
    section.table(from_records(name, title, CAPTION, records, 2, links, headings, ["Verdict"], ["On"]))
