"""The report's section on steering in words."""

from pathlib import Path
from typing import Any

import numpy as np

from intentlab.analysis.intervals import mean_interval
from intentlab.reporting import audit_pages
from intentlab.reporting.edit_data import agent_label
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, from_records, with_interval

GOOD_SHARE = 0.8


def _benchmark(section: Section, steered: list[tuple[dict[str, Any], Path]]) -> None:
    records: list[dict[str, Cell]] = []
    links = []
    for at, (posture, folder) in enumerate(steered, 1):
        reference = float(np.nanmean(np.array(posture["reference"], dtype=float)))
        for number, sentence in enumerate(posture["sentences"]):
            earned, understanding = (
                mean_interval([r for r in sentence["returns"] if r is not None] or [np.nan]),
                sentence["understanding"],
            )
            share = earned.mean / reference if reference > 0 else np.nan
            records.append(
                {
                    "Sentence": sentence["text"],
                    "Task": posture["task"],
                    "Split": sentence["split"].replace("_", " "),
                    "From the sentence": with_interval(**vars(earned), digits=0),
                    "From the task": round(reference) if np.isfinite(reference) else None,
                    "Ratio": share,
                    "Result": "passes" if share >= GOOD_SHARE else "fails",
                    "Nearest task": next(iter(understanding["nearest_tasks"])),
                }
            )
            page, address = section.page(f"sentence-{at}-{number + 1}", sentence["text"])
            page.text(
                " ".join(
                    [
                        f"It earns {earned.mean:.0f} on {posture['task']}, whose own vector earns {reference:.0f}.",
                        *understanding["notes"],
                    ]
                )
            )
            nearest = f"Nearest tasks: {', '.join(understanding['nearest_tasks'])}."
            page.media("Its best-matching frames", ("understood", folder / f"understood-{number}.jpg", nearest))
            page.media(
                "Where the agent ends up",
                ("reached", folder / f"reached-{number}.jpg", "From the task, left, and from the sentence, right."),
            )
            links.append(address)
    caption = (
        f"True return from a sentence over that from the task's own reward. It passes at {GOOD_SHARE}. Held-out "
        "phrasings had no part in tuning."
    )
    section.table(from_records("words", "Postures from sentences", caption, records, links=links))
    for split in ("tuning", "held out"):
        own = [record["Result"] for record in records if record["Split"] == split]
        section.metrics[split.replace(" ", "_")] = {"sentences": len(own), "passed": own.count("passes")}
    if (held_out := section.metrics["held_out"])["sentences"]:
        section.findings.append(
            f"With nothing trained, {held_out['passed']} of {held_out['sentences']} held-out sentences steered "
            "the agent "
            f"to at least {GOOD_SHARE:.0%} of the return that the task's own reward gives."
        )
    if failed := [f"“{record['Sentence']}”" for record in records if record["Result"] == "fails"]:
        section.text(f"Failures: {'; '.join(failed)}.")


def build(
    out: Path,
    agent: dict[str, Any],
    steered: list[tuple[dict[str, Any], Path]],
    audits: list[tuple[dict[str, Any], Path]],
) -> Section:
    section = Section(out, f"Steering {agent_label(agent)} in words")
    if any(posture["sentences"] for posture, _ in steered):
        _benchmark(section, steered)
    if audits:
        audit_pages.add_verdicts(section, "posture_audits", "Sentences audited against a named task", audits)
    return section
