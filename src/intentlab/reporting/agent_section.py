"""What the agent can do, and how well the observer recognises it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from intentlab.analysis.intervals import mean_interval
from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table

COMPETENT = 150


def add_returns(section: Section, surveys: Sequence[dict[str, Any]]) -> list[bool]:
    """Returns whether the agent is competent at each standard task."""
    returns = np.array([survey["returns"] for survey in surveys], dtype=float).T
    rows: list[list[Cell]] = []
    for name, own in zip(surveys[0]["tasks"], returns, strict=True):
        sound = own[~np.isnan(own)]
        rows.append([name, *(vars(mean_interval(sound)).values() if len(sound) else [np.nan] * 3)])
    caption = "Return out of 300 from each task's own vector, with its 95% interval over the evaluation seeds."
    section.table(Table("agent_returns", "What the agent can do", caption, ["Task", "Mean", "Low", "High"], rows, 1))
    competent = [isinstance(row[1], float) and row[1] >= COMPETENT for row in rows]
    section.metrics["agent"] = {
        "tasks": len(rows),
        "competent": sum(competent),
        "diverged": int(np.isnan(returns).sum()),
    }
    return competent


def add_confusion(section: Section, surveys: Sequence[dict[str, Any]], competent: Sequence[bool]) -> None:
    names = surveys[0]["tasks"]
    counts, confidence = np.zeros((len(names), len(names)), int), []
    for survey in surveys:
        for true, posterior in enumerate(survey["posterior"]):
            if posterior[0] is not None:
                counts[true, np.argmax(posterior)] += 1
                confidence += [max(posterior)] * competent[true]
    right, judged = int(np.diag(counts)[list(competent)].sum()), int(counts[list(competent)].sum())
    caption = (
        "The goal that the observer finds most probable after an unedited episode. * marks a return of "
        f"{COMPETENT} or more."
    )
    if judged:
        section.metrics["observer"] = {"accuracy": right / judged, "confidence": float(np.mean(confidence))}
        caption += (
            f" On those tasks it is right in {right} of {judged} episodes, with a mean confidence of "
            f"{np.mean(confidence):.0%}."
        )
    figure, (axes,) = style.figure(size=(2.6 + 0.2 * len(names), 1.9 + 0.2 * len(names)))
    figure.colorbar(axes.imshow(counts, cmap="Blues", vmin=0, vmax=len(surveys)), label="episodes", shrink=0.5)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), ["* " * good + name for name, good in zip(names, competent, strict=True)])
    axes.set(xlabel="inferred goal", ylabel="true goal")
    axes.grid(False)
    rows = [[name, *row] for name, row in zip(names, counts.tolist(), strict=True)]
    section.figure(
        figure, Table("observer_confusion", "The observer's confusion matrix", caption, ["true", *names], rows)
    )
