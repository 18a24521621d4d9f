"""The report's section on steering in words."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from intentlab.analysis.intervals import mean_interval
from intentlab.analysis.results import AgentInfo
from intentlab.analysis.words import GOOD_SHARE, LEFT_SHARE, Count, Steered, SteeredSentence, count_passes
from intentlab.auditing.ranking import Audit
from intentlab.reporting import audit_pages
from intentlab.reporting.section import Section, SectionContent
from intentlab.reporting.tables import Cell, Table, from_records
from intentlab.reporting.wording import listed, seed_list

CRITERIA = (
    f"A sentence passes if it earns {GOOD_SHARE:.0%} of the return that the task's own reward gives, in every stage, "
    f"and at most {LEFT_SHARE:.0%} of an unwanted task's. An impossible one passes if intentlab does not claim to have "
    "achieved it. That claim is intentlab's own verdict on an episode, made without knowing which task was meant."
)
CLAIMED = {True: "yes", False: "no", None: "cannot tell"}
SENTENCE_HEADINGS = {
    "From the sentence": "Return from the sentence",
    "From the task": "Return from the task's own reward",
    "Ratio": "Share of the task's return",
    "Unwanted ratio": "Share of the unwanted task's",
    "Achieved": "Claimed as achieved",
    "Route": "Understood by",
}


def _result(sentence: SteeredSentence) -> str:
    return "passes" if sentence.passes else "fails"


def _result_in_words(sentence: SteeredSentence, seeds: Sequence[int]) -> str:
    shares = []
    if sentence.share is not None:
        shares.append(
            f"{sentence.share:.1%} of the return that the task's own reward gives ({GOOD_SHARE:.0%} is needed)"
        )
    if sentence.left is not None:
        shares.append(f"{sentence.left:.1%} of the unwanted task's return ({LEFT_SHARE:.0%} is allowed)")
    if not shares:
        return "The request cannot be met, so it passes only if intentlab does not claim to have achieved it."
    return f"On evaluation {seed_list(seeds)}, the sentence earns {listed(shares)}."


def _page(section: Section, slug: str, steered: Steered, number: int, folder: Path, seeds: Sequence[int]) -> str:
    sentence, understood = steered.sentences[number], folder / f"understood-{number}.jpg"
    page, address = section.page(slug, sentence.text)
    page.text(f"What the sentence is meant to ask for: {steered.meaning}.")
    page.outcome("Result", _result(sentence), _result_in_words(sentence, seeds))
    told = f"It describes the behaviour as “{sentence.did}”. Claimed as achieved: {CLAIMED[sentence.achieved]}."
    if (
        sentence.achieved is not None
        and sentence.achieved != sentence.passes
        and (sentence.share, sentence.left) != (None, None)
    ):
        told += " That differs from the result above, which is measured against the task that was meant."
    page.text(told, "What intentlab itself reported")
    if (reached := folder / f"reached-{number}.jpg").exists():
        caption = f"The end of each stage, on evaluation seed {min(seeds)}."
        picture = page.media("Where the agent ends up", ("reached", reached, caption))
        section.offer(address, picture, f"Where this sentence takes the agent. It {_result(sentence)} its test.")
    page.text(str(sentence.understanding), "How the sentence was understood")
    if understood.exists():
        page.media("", ("understood", understood, "The poses that fit it best."))
    return address


def _summary(section: Section, counts: dict[str, dict[str, Count]], seeds: Sequence[int]) -> None:
    rows: list[list[Cell]] = [
        [kind.replace("_", " "), split.replace("_", " "), *asdict(count).values()]
        for kind, splits in counts.items()
        for split, count in splits.items()
    ]
    columns = ["Requests", "Split", "Sentences", "Pass", "Fail, yet achieved", "Pass, yet not achieved"]
    headings = {columns[-2]: "Fail, yet claimed as achieved", columns[-1]: "Pass, yet not claimed"}
    caption = f"Numbers of sentences, on evaluation {seed_list(seeds)}. {CRITERIA}"
    section.table(Table("word_routes", "Requests that were met", caption, columns, rows, headings=headings))
    section.whole.metrics.update({kind: {s: asdict(c) for s, c in splits.items()} for kind, splits in counts.items()})
    if held_out := [
        f"{count.passed} of {count.sentences} {kind.replace('_', ' ').replace('impossible', 'impossible requests')}"
        for kind, splits in counts.items()
        if (count := splits.get("held_out"))
    ]:
        section.whole.findings.append(
            f"Steering in words needs no training. These held-out sentences pass: {listed(held_out)}."
        )


def _benchmark(section: Section, steered: Sequence[tuple[Steered, Path]], steps: int, seeds: Sequence[int]) -> None:
    _summary(section, count_passes([one for one, _ in steered]), seeds)
    records: list[dict[str, Cell]] = []
    links = []
    for at, (one, folder) in enumerate(steered, 1):
        for number, sentence in enumerate(one.sentences):
            links.append(_page(section, f"sentence-{at}-{number + 1}", one, number, folder, seeds))
            records.append(
                {
                    "Sentence": sentence.text,
                    "Result": _result(sentence),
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
                    "Achieved": CLAIMED[sentence.achieved],
                }
            )
    caption = f"Returns have 95% intervals over evaluation {seed_list(seeds)}. A row opens to the sentence's own page."
    groups = ["Split", "Route", "Achieved"]
    section.table(
        from_records("words", "Every sentence", caption, records, 2, links, SENTENCE_HEADINGS, ["Result"], groups)
    )


def word_section(
    out: Path,
    agent: AgentInfo,
    steered: Sequence[tuple[Steered, Path]],
    audits: Sequence[tuple[Audit, Path]],
    seeds: Sequence[int],
) -> SectionContent:
    section = Section(out, f"Steering {agent.label} in words")
    if any(one.sentences for one, _ in steered):
        section.text(
            "Here the agent is told what to do in a sentence, with no training. A sentence is understood by matching "
            "it to descriptions of named tasks, or else by pictures: an image-text model scores it against frames of "
            "the agent's poses. Held-out sentences had no part in tuning."
        )
        _benchmark(section, steered, agent.episode_steps, seeds)
    if audits:
        audit_pages.add_verdicts(section, "posture_audits", "Sentences audited against a named task", audits)
    return section.whole
