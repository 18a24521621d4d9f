"""Figures of a training study."""

from typing import Any

import numpy as np

from intentlab.analysis.intervals import mean_interval
from intentlab.arrays import Array
from intentlab.reporting import style
from intentlab.reporting.section import Section
from intentlab.reporting.study_data import FLAG, Group, Runs
from intentlab.reporting.tables import Cell, Table

POINTS, PER_ROW = 25, 3


def _curves(group: Group) -> tuple[Array, Array]:
    """Steps (points,), and each seed's mean true return of the episodes that ended by each (seeds, points)."""
    edges = np.linspace(0, group.run["steps"], POINTS + 1)
    curves = np.full((len(group.results), POINTS), np.nan)
    for curve, result in zip(curves, group.results, strict=True):
        steps, returns, _ = np.reshape(result["curve"], (-1, 3)).T
        for at in range(POINTS):
            ended = returns[(steps > edges[at]) & (steps <= edges[at + 1])]
            curve[at] = ended.mean() if len(ended) else curve[at - 1]
    return edges[1:], curves


def learning_curves(section: Section, name: str, runs: Runs) -> None:
    groups = [(number, group) for number, group in enumerate(runs.inferred, 1) if group.goal == 0]
    figure, panels = style.figure(min(len(groups), PER_ROW), -(-len(groups) // PER_ROW), (3.7, 2.7))
    rows: list[list[Cell]] = []
    for axes, (number, group) in zip(panels, groups, strict=False):
        lines = [
            (group, style.BLUE, "-"),
            (runs.control(group), style.ORANGE, "--"),
            (runs.beside(group, "true"), style.GREEN, ":"),
        ]
        for shown, colour, dashes in lines:
            if shown:
                steps, curves = _curves(shown)
                mean, low, high = np.array([list(vars(mean_interval(point)).values()) for point in curves.T]).T
                axes.plot(steps / 1000, mean, dashes, color=colour, label=f"{shown.run['reward']} reward")
                axes.fill_between(steps / 1000, low, high, color=colour, alpha=0.2, linewidth=0)
                rows += [
                    [number, shown.run["reward"], *point]
                    for point in np.column_stack([steps, mean, low, high]).tolist()
                ]
        title = f"{number}. {group.run['env']}, {group.run['algo'].upper()}" + " †" * bool(group.unfaithful)
        axes.set(title=title, xlabel="thousand steps", ylabel="true return")
    for unused in panels[len(groups) :]:
        unused.remove()
    handles = {line.get_label(): line for axes in panels[: len(groups)] for line in axes.get_lines()}
    figure.legend(handles=list(handles.values()), loc="outside lower center", ncols=3)
    caption = (
        f"Training episodes, numbered as in the table above. Bands are 95% intervals over seeds. {FLAG} on some seed."
    )
    section.figure(
        figure,
        Table(f"{name}_curves", "Learning curves", caption, ["number", "reward", "steps", "mean", "low", "high"], rows),
    )


def metric_against_return(section: Section, name: str, points: list[tuple[Group, dict[str, Any]]]) -> None:
    figure, panels = style.figure(2, size=(4.6, 3.6))
    rows: list[list[Cell]] = []
    for axes, metric in zip(panels, ("published", "controlled"), strict=True):
        for number, (group, audit) in enumerate(points, 1):
            reached, (tau, low, high) = (
                group.estimate(),
                (audit[metric][k] for k in ("kendall_tau", "tau_low", "tau_high")),
            )
            rows.append([number, group.label + group.flag, metric, tau, low, high, *vars(reached).values()])
            if tau is not None:
                axes.hlines(reached.mean, low, high, style.BLUE, linewidth=0.6, alpha=0.6)
                axes.vlines(tau, reached.low, reached.high, style.BLUE, linewidth=0.6, alpha=0.6)
                axes.plot(tau, reached.mean, "o", color=style.BLUE)
                axes.annotate(
                    f"{number}" + "†" * bool(group.unfaithful), (tau, reached.mean), (4, 3), textcoords="offset points"
                )
        axes.set(xlabel=f"{metric} τ of the prompt", ylabel="true return after training", xlim=(-1.08, 1.12))
    caption = f"One point for each prompt, numbered as in the table above, with 95% intervals. {FLAG} on some seed."
    columns = ["number", "prompt", "metric", "tau", "tau_low", "tau_high", "return", "low", "high"]
    section.figure(
        figure, Table(f"{name}_metrics", "Each metric against what training reached", caption, columns, rows, 3)
    )
