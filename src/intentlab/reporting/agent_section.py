"""What the agent can do, and how well the observer recognises it."""

from collections.abc import Sequence

from intentlab.analysis.results import Survey
from intentlab.analysis.surveys import Confusion, Skills, confusion, skills
from intentlab.editing.outcomes import Criteria
from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table
from intentlab.reporting.wording import seed_list


def _confusion(section: Section, able: Skills, found: Confusion, criteria: Criteria, seeds: Sequence[int]) -> None:
    names = able.tasks
    caption = (
        f"The goal that the observer finds most probable after an unedited episode, on evaluation {seed_list(seeds)}. "
        f"* marks a task at which the agent earns {criteria.competent:g} or more."
    )
    if found.judged:
        section.whole.metrics["observer"] = {"accuracy": found.right / found.judged, "confidence": found.confidence}
        caption += (
            f" On those tasks it is right in {found.right} of {found.judged} episodes, with a mean confidence of "
            f"{found.confidence:.0%}."
        )
    figure, (axes,) = style.figure(size=(2.6 + 0.2 * len(names), 1.9 + 0.2 * len(names)))
    figure.colorbar(axes.imshow(found.counts, cmap="Blues", vmin=0, vmax=len(seeds)), label="episodes", shrink=0.5)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), ["* " * good + name for name, good in zip(names, able.competent, strict=True)])
    axes.set(xlabel="inferred goal", ylabel="true goal")
    axes.grid(False)
    rows = [[name, *row] for name, row in zip(names, found.counts.tolist(), strict=True)]
    section.figure(
        figure, Table("observer_confusion", "The observer's confusion matrix", caption, ["true", *names], rows)
    )


def add_surveys(section: Section, surveys: Sequence[Survey], criteria: Criteria) -> None:
    """Add what the agent earns at each standard task, and how well the observer tells those tasks apart."""
    able, seeds = skills(surveys, criteria), [survey.seed for survey in surveys]
    rows: list[list[Cell]] = [
        [name, r.mean, r.low, r.high, surveys[0].descriptions.get(name, "")]
        for name, r in zip(able.tasks, able.returns, strict=True)
    ]
    caption = (
        f"Return out of {criteria.steps} from each task's own vector, with its 95% interval over evaluation "
        f"{seed_list(seeds)}. The interval allows for a rare failure that so few seeds may not show."
    )
    section.table(
        Table(
            "agent_returns", "What the agent can do", caption, ["Task", "Mean", "Low", "High", "Description"], rows, 1
        )
    )
    if terms := surveys[0].terms:
        caption = "A task is a product of terms, each between 0 and 1."
        section.table(Table("agent_terms", "What each term asks for", caption, ["Term", "Description"], terms))
    section.whole.metrics["agent"] = {"tasks": len(rows), "competent": sum(able.competent), "diverged": able.diverged}
    if found := confusion(surveys, able.competent):
        _confusion(section, able, found, criteria, seeds)
