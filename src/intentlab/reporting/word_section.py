"""The report's section on steering in words."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from intentlab.analysis.intervals import mean_interval
from intentlab.analysis.results import AgentInfo
from intentlab.analysis.words import GOOD_SHARE, LEFT_SHARE, Count, Steered, count_passes
from intentlab.auditing.ranking import Audit
from intentlab.reporting import audit_pages
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records

CRITERIA = (
    f"A sentence passes if it earns {GOOD_SHARE:.0%} of the return that the task's own reward gives, in every stage, "
    f"and at most {LEFT_SHARE:.0%} of an unwanted task's. An impossible one passes if `achieved` is false."
)


def _page(section: Section, slug: str, steered: Steered, number: int, folder: Path) -> str:
    sentence, understood = steered.sentences[number], folder / f"understood-{number}.jpg"
    page, address = section.page(slug, sentence.text)
    page.text(f"The request is: {steered.meaning}. {sentence.understanding}")
    page.text(f"Did: {sentence.did}. Achieved: {'yes' if sentence.achieved else 'no'}.")
    if understood.exists():
        page.media("Its best-matching frames", ("understood", understood, "The poses that fit it best."))
    if (reached := folder / f"reached-{number}.jpg").exists():
        page.media("Where the agent ends up", ("reached", reached, "At the end of each stage."))
    return address


def _summary(section: Section, counts: dict[str, dict[str, Count]]) -> None:
    rows: list[list[Cell]] = [
        [kind.replace("_", " "), split.replace("_", " "), *asdict(count).values()]
        for kind, splits in counts.items()
        for split, count in splits.items()
    ]
    columns = ["Requests", "Split", "Sentences", "Pass", "Fail, yet achieved", "Pass, yet not achieved"]
    section.table(Table("word_routes", "Requests that were met", CRITERIA, columns, rows))
    section.whole.metrics.update({kind: {s: asdict(c) for s, c in splits.items()} for kind, splits in counts.items()})
    if held_out := [
        f"{count.passed} of {count.sentences} {kind.replace('_', ' ').replace('impossible', 'impossible requests')}"
        for kind, splits in counts.items()
        if (count := splits.get("held_out"))
    ]:
        section.whole.findings.append(f"With nothing trained, these held-out sentences pass: {'; '.join(held_out)}.")


def _benchmark(section: Section, steered: Sequence[tuple[Steered, Path]], steps: int) -> None:
    _summary(section, count_passes([one for one, _ in steered]))
    records: list[dict[str, Cell]] = []
    links = []
    for at, (one, folder) in enumerate(steered, 1):
        for number, sentence in enumerate(one.sentences):
            links.append(_page(section, f"sentence-{at}-{number + 1}", one, number, folder))
            records.append(
                {
                    "Sentence": sentence.text,
                    "Request": one.meaning,
                    "Task": one.trial.phrasings.task,
                    "Split": sentence.split.replace("_", " "),
                    "Route": "pictures alone" if sentence.by_pictures else sentence.understanding.route,
                    "Read as": sentence.understanding.reading,
                    "From the sentence": mean_interval(sentence.returns, (0, steps)).shown(0)
                    if sentence.returns
                    else None,
                    "From the task": None if one.reference is None else round(one.reference),
                    "Ratio": sentence.share,
                    "Unwanted ratio": sentence.left,
                    "Achieved": "yes" if sentence.achieved else "no",
                    "Result": "passes" if sentence.passes else "fails",
                }
            )
    caption = "True returns, with 95% intervals over seeds. Held-out phrasings had no part in tuning."
    section.table(from_records("words", "Every sentence", caption, records, links=links))


def word_section(
    out: Path, agent: AgentInfo, steered: Sequence[tuple[Steered, Path]], audits: Sequence[tuple[Audit, Path]]
) -> SectionContent:
    section = Section(out, f"Steering {agent.label} in words")
    if any(one.sentences for one, _ in steered):
        _benchmark(section, steered, agent.episode_steps)
    if audits:
        audit_pages.add_verdicts(section, "posture_audits", "Sentences audited against a named task", audits)
    return section.whole
