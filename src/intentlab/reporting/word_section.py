"""The report's section on steering in words."""

import math
from collections.abc import Sequence
from pathlib import Path

from intentlab.analysis.results import AgentInfo, Steered
from intentlab.analysis.words import GOOD_SHARE, SentenceScore, count_passes, score_sentences
from intentlab.auditing.ranking import Audit
from intentlab.reporting import audit_pages
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, from_records


def _page(section: Section, slug: str, posture: Steered, number: int, score: SentenceScore, folder: Path) -> str:
    understanding = posture.sentences[number].understanding
    page, address = section.page(slug, posture.sentences[number].text)
    earned = f"It earns {score.earned.mean:.0f} on {posture.task}, whose own vector earns {score.reference:.0f}."
    page.text(" ".join([earned, *understanding.notes]))
    nearest = f"Nearest tasks: {', '.join(understanding.nearest_tasks)}."
    page.media("Its best-matching frames", ("understood", folder / f"understood-{number}.jpg", nearest))
    sides = "From the task, left, and from the sentence, right."
    page.media("Where the agent ends up", ("reached", folder / f"reached-{number}.jpg", sides))
    return address


def _benchmark(section: Section, steered: Sequence[tuple[Steered, Path]], steps: int) -> None:
    records: list[dict[str, Cell]] = []
    links, scores = [], []
    for at, (posture, folder) in enumerate(steered, 1):
        for number, (sentence, score) in enumerate(
            zip(posture.sentences, score_sentences(posture, steps), strict=True)
        ):
            scores.append(score)
            links.append(_page(section, f"sentence-{at}-{number + 1}", posture, number, score, folder))
            records.append(
                {
                    "Sentence": sentence.text,
                    "Task": posture.task,
                    "Split": sentence.split.replace("_", " "),
                    "From the sentence": score.earned.shown(0),
                    "From the task": round(score.reference) if math.isfinite(score.reference) else None,
                    "Ratio": score.ratio,
                    "Result": "passes" if score.passes else "fails",
                    "Nearest task": next(iter(sentence.understanding.nearest_tasks), None),
                }
            )
    caption = (
        f"True return from a sentence, with its 95% interval over seeds, over that from the task's own reward. It "
        f"passes at {GOOD_SHARE}. Held-out phrasings had no part in tuning."
    )
    section.table(from_records("words", "Postures from sentences", caption, records, links=links))
    section.whole.metrics.update(counts := count_passes(scores))
    if (held_out := counts["held_out"])["sentences"]:
        section.whole.findings.append(
            f"With nothing trained, {held_out['passed']} of {held_out['sentences']} held-out sentences steered the "
            f"agent to at least {GOOD_SHARE:.0%} of the return that the task's own reward gives."
        )
    if failed := [f"“{record['Sentence']}”" for record in records if record["Result"] == "fails"]:
        section.text(f"Failures: {'; '.join(failed)}.")


def word_section(
    out: Path, agent: AgentInfo, steered: Sequence[tuple[Steered, Path]], audits: Sequence[tuple[Audit, Path]]
) -> SectionContent:
    section = Section(out, f"Steering {agent.label} in words")
    if any(posture.sentences for posture, _ in steered):
        _benchmark(section, steered, agent.episode_steps)
    if audits:
        audit_pages.add_verdicts(section, "posture_audits", "Sentences audited against a named task", audits)
    return section.whole
