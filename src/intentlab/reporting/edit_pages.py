"""The page of one edit: its search, what moved, and what the observer made of it."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from intentlab.editing.bisection import Trace
from intentlab.editing.edit import Edit
from intentlab.editing.explain import Belief, Change
from intentlab.editing.guarded import GuardedResult, Point
from intentlab.editing.observer import WINDOW
from intentlab.reporting import style
from intentlab.reporting.section import Page
from intentlab.reporting.tables import Cell, Table

SHOWN_TASKS = 8


def _trace(axes: Axes, trace: Trace) -> list[list[Cell]]:
    steps = range(1, len(trace.lambdas) + 1)
    axes.plot(steps, trace.returns, "o-", markersize=3, color=style.ORANGE, label="unwanted return")
    axes.axhline(trace.target, color=style.GREY, linestyle="--", label="target")
    axes.set(xlabel="step", ylabel="return on the search seeds", title=f"Bisection (stopped: {trace.stop})")
    axes.legend()
    return [
        ["bisection", f"step {n}: λ, return", x, y] for n, x, y in zip(steps, trace.lambdas, trace.returns, strict=True)
    ]


def _frontier(axes: Axes, points: Sequence[Point], chosen: Point | None) -> list[list[Cell]]:
    points = [point for point in points if not math.isnan(point.left)]
    for part, colour, marker in zip(
        ("line", "projection", "products", "local", "milder"), style.PALETTE, "os^.v", strict=False
    ):
        if own := [(100 * p.left, 100 * p.kept) for p in points if p.part == part]:
            left, kept = zip(*own, strict=True)
            axes.scatter(left, kept, s=16, color=colour, marker=marker, alpha=0.7, label=part)
    axes.scatter([100], [100], marker="x", color="black", label="base")
    if chosen:
        axes.scatter(
            [100 * chosen.left], [100 * chosen.kept], s=130, facecolor="none", edgecolor="black", label="chosen"
        )
    axes.set(xlabel="unwanted return left (% of base)", ylabel="wanted return kept (% of base)", title="Guarded search")
    axes.set(xlim=(-5, min(axes.get_xlim()[1], 200)), ylim=(-5, min(axes.get_ylim()[1], 200)))
    axes.legend(ncols=2)
    return [["frontier", f"{p.part}: left, kept", p.left, p.kept] for p in points]


def _beliefs(axes: Axes, beliefs: Sequence[Belief], step: float) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for at, belief in enumerate(beliefs):
        role = "wanted" if at == 0 else "unwanted" + f" {at}" * (len(beliefs) > 2)
        for when, curve, line in (("base", belief.base, "--"), ("edited", belief.edited, "-")):
            seconds = [(n + 1) * WINDOW * step for n in range(len(curve))]
            axes.plot(seconds, curve, line, color=style.PALETTE[at], label=f"{role}, {when}")
            rows += [["observer", f"{role}, {when}: seconds, P", x, y] for x, y in zip(seconds, curve, strict=True)]
    axes.set(xlabel="seconds watched", ylabel="P(goal | behaviour)", ylim=(-0.03, 1.03), title="Observer")
    axes.legend()
    return rows


def search_figure(
    page: Page, trace: Trace | None, guarded: GuardedResult | Edit | None, beliefs: Sequence[Belief], step: float
) -> None:
    searched = guarded if guarded and guarded.frontier else None
    if not (count := bool(trace) + bool(searched) + bool(beliefs)):
        return
    figure, axes = style.figure(count)
    rows = _trace(axes.pop(0), trace) if trace else []
    rows += _frontier(axes.pop(0), searched.frontier, searched.chosen) if searched else []
    rows += _beliefs(axes.pop(0), beliefs, step) if beliefs else []
    caption = "Each candidate of a search is one point. The observer's curves are means over the evaluation seeds."
    page.figure(figure, Table("search", "The search and the observer", caption, ["panel", "series", "x", "y"], rows, 6))


def what_moved(
    page: Page, names: Sequence[str], terms: Sequence[Sequence[Change]], tasks: Sequence[Change], method: str
) -> None:
    rows: list[list[Cell]] = [
        [name, t.name, t.base, t.edited, t.edited - t.base] for name, own in zip(names, terms, strict=True) for t in own
    ]
    caption = f"Mean value a step, before and after the {method} edit."
    page.table(Table("terms", "Reward terms", caption, ["Goal", "Term", "Base", "Edited", "Δ"], rows))
    rows = [[t.name, t.base, t.edited, t.edited - t.base] for t in tasks[:SHOWN_TASKS]]
    caption = f"The standard tasks whose returns moved most under the {method} edit."
    page.table(Table("tasks", "Other tasks", caption, ["Task", "Base", "Edited", "Δ"], rows, 1))
