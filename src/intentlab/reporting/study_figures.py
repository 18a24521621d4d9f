"""Figures of a training study."""

import math
from collections.abc import Sequence
from dataclasses import astuple

from intentlab.analysis.runs import Group, Runs
from intentlab.auditing.ranking import PromptAudit
from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.tables import Cell, Table
from intentlab.reporting.wording import algorithm_name, seed_list
from intentlab.settings.frames import Window

POINTS, PER_ROW = 25, 3


def training_seeds(group: Group) -> str:
    return seed_list(result.run.seed for result in group.results)


def window_name(group: Group, runs: Runs) -> str | None:
    """The group's reward window in words, or None in a study where every reward is of one plain frame."""
    if all(other.run.window == Window() and not other.run.augmented for other in runs.inferred):
        return None
    window = group.run.window
    return f"k = {window.size}" + f", {window.form}" * (window.form != "past") + ", augmented" * group.run.augmented


def _dagger(runs: Runs) -> str:
    return " † marks a result that, on some seed, is not a measure of the prompt." * any(
        g.unfaithful for g in runs.inferred
    )


def learning_curves(section: Section, name: str, runs: Runs) -> None:
    groups = [(number, group) for number, group in enumerate(runs.inferred, 1) if group.goal == 0]
    figure, panels = style.grid(len(groups), PER_ROW, (3.7, 2.7))
    rows: list[list[Cell]] = []
    for axes, (number, group) in zip(panels, groups, strict=True):
        lines = [
            (group, style.BLUE, "-"),
            (runs.control(group), style.ORANGE, "--"),
            (runs.beside(group, "unrelated"), style.RED, "-."),
            (runs.beside(group, "true"), style.GREEN, ":"),
        ]
        for shown, colour, dashes in lines:
            if shown:
                curve = shown.learning_curve(POINTS)
                steps = curve.index / 1000
                axes.plot(steps, curve["mean"], dashes, color=colour, label=f"{shown.run.reward} reward")
                axes.fill_between(steps, curve["lowest"], curve["highest"], color=colour, alpha=0.2, linewidth=0)
                rows += [[number, shown.run.reward, *point] for point in curve.itertuples()]
        title = f"{number}. {group.run.env}, {algorithm_name(group.run.algo)}" + " †" * bool(group.unfaithful)
        if window := window_name(group, runs):
            title += f"\nwindow {window}"
        axes.set(title=title, xlabel="thousand steps", ylabel="true return")
    style.shared_legend(figure)
    caption = (
        "The true return of training episodes. Panels are numbered as in the table above. A line is the mean over "
        f"training {training_seeds(runs.inferred[0])}, and its band runs from the lowest seed to the highest."
    ) + _dagger(runs)
    columns = ["number", "reward", "steps", "mean", "lowest_seed", "highest_seed"]
    section.figure(figure, Table(f"{name}_curves", "Learning curves", caption, columns, rows))


def metric_against_return(section: Section, name: str, runs: Runs, points: Sequence[tuple[Group, PromptAudit]]) -> None:
    figure, panels = style.figure(2, size=(4.6, 3.6))
    rows: list[list[Cell]] = []
    labels: list[dict[str, tuple[float, float]]] = [{}, {}]
    for group, audit in points:
        number, reached = runs.inferred.index(group) + 1, group.estimate()
        for axes, labelled, metric in zip(panels, labels, ("published", "controlled"), strict=True):
            tau = getattr(audit, metric).tau
            rows.append([number, group.label + group.flag, metric, *astuple(tau), *astuple(reached)])
            axes.set(xlabel=f"{metric} τ of the prompt", ylabel="true return after training", xlim=(-1.15, 1.3))
            if not math.isnan(tau.mean):
                axes.hlines(reached.mean, tau.low, tau.high, style.BLUE, linewidth=0.6, alpha=0.4)
                axes.vlines(tau.mean, reached.low, reached.high, style.BLUE, linewidth=0.6, alpha=0.4)
                axes.plot(tau.mean, reached.mean, "o", color=style.BLUE)
                labelled[f"{number}" + "†" * bool(group.unfaithful)] = tau.mean, reached.mean
    for axes, labelled in zip(panels, labels, strict=True):
        axes.set_xticks([-1, -0.5, 0, 0.5, 1])
        style.label_points(figure, axes, labelled)
    caption = (
        "One point for each prompt, numbered as in the table above, with 95% intervals. Returns are means over "
        f"training {training_seeds(runs.inferred[0])}.{_dagger(runs)}"
    )
    columns = ["number", "prompt", "metric", "tau", "tau_low", "tau_high", "return", "low", "high"]
    section.figure(
        figure, Table(f"{name}_metrics", "Each metric against what training reached", caption, columns, rows, 3)
    )
