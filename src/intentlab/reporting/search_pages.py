"""What a search did on its own seeds, in words and charts, for the page of a pair or a case."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from intentlab.editing.bisection import Trace
from intentlab.editing.explain import Belief
from intentlab.editing.observer import WINDOW
from intentlab.editing.seeds import SEARCH_SEEDS
from intentlab.editing.shortlist import WORTHWHILE, Point
from intentlab.reporting import style
from intentlab.reporting.charts import Chart, Series
from intentlab.reporting.section import Page
from intentlab.reporting.tables import Cell, Table
from intentlab.reporting.wording import counted, listed, seed_list

Seeds = Mapping[str, Sequence[int]]  # by purpose: search, confirmation and evaluation
Plotted = tuple[Chart, list[list[Cell]]]  # a chart, and its rows of the figure's data

LARGEST_PERCENT = 200  # of a base return, on the chart of candidates
STOPS = {
    "tolerance": "had reached its target",
    "stalled": "could no longer change the vector",
    "max_steps": "had used all of its steps",
    "diverged": "met a simulation that diverged",
}
# The outcome that each status of the guarded search leads one to expect. For any other status, it is the last.
EXPECTED = {"edited": "clean", "absent": "not live", "unchanged": "kept, not removed"}


@dataclass(frozen=True)
class GuardedSearch:
    """What a page tells of one guarded search."""

    status: str
    reason: str
    candidates: Sequence[Point]
    chosen: Point | None
    floor: float
    seeds: Seeds

    def looked_good(self, point: Point) -> bool:
        return point.kept >= self.floor and point.left <= WORTHWHILE

    @property
    def unconfirmed(self) -> list[Point]:
        """The candidates that looked good in whole episodes, if the search then accepted none of them."""
        return [] if self.chosen else [p for p in self.candidates if p.seeds > 1 and self.looked_good(p)]


def tell_bisection(page: Page, trace: Trace, seeds: Seeds) -> None:
    title, where = "How bisection went", f"On search {seed_list(seeds['search'])}"
    if math.isnan(trace.base):
        page.text(f"{where}, the simulation diverged under the base vector, so bisection made no edit.", title)
        return
    reached = f" It ended at {trace.returns[-1]:z.1f}." if trace.returns and trace.stop != "diverged" else ""
    page.text(
        f"{where}, bisection aimed to take the unwanted return from {trace.base:z.1f} down to {trace.target:z.1f}."
        f"{reached} It stopped at λ = {trace.strength:.4g} after {counted(len(trace.lambdas), 'step')}, because it "
        f"{STOPS[trace.stop]}. It never looks at the wanted return, so judge its edit by the outcome above.",
        title,
    )


def tell_guarded(page: Page, search: GuardedSearch, outcome: str) -> None:
    """Give the search's own account, and say so if `outcome`, which the evaluation seeds gave, is at odds with it."""
    seeds, told = search.seeds, []
    if search.candidates:
        told.append(
            f"It tried {counted(len(search.candidates), 'candidate')} on search {seed_list(seeds['search'])}. Its "
            f"confirmation seeds were {seed_list(seeds['confirmation']).removeprefix('seeds ')}."
        )
    else:
        played = seed_list(seeds["search"][:SEARCH_SEEDS])
        told.append(f"It ran the base vector on search {played}, and tried no candidate.")
    told.append(f"The search's own status is “{search.status}”.")
    if not search.chosen and (promising := sum(map(search.looked_good, search.candidates))):
        told.append(
            f"Of its candidates, {promising} seemed to lower the unwanted return and keep the floor, and "
            f"{len(search.unconfirmed)} of those went on to whole episodes. None was confirmed, so the base "
            "vector was kept."
        )
    else:
        told.append(search.reason)
    if outcome != EXPECTED.get(search.status, EXPECTED["unchanged"]):
        told.append(f"The evaluation gave “{outcome}”, on other seeds. That is the outcome that this report counts.")
    page.text(" ".join(told), "How the guarded search went")


def _bisection_chart(trace: Trace) -> Plotted:
    steps = range(1, len(trace.lambdas) + 1)
    series = [
        Series("unwanted return", [(0, trace.base), *zip(steps, trace.returns, strict=True)], style.ORANGE),
        Series("target", [(0, trace.target), (max(steps, default=1), trace.target)], style.GREY, "dashes"),
    ]
    rows: list[list[Cell]] = [
        ["bisection", f"step {n}: λ, return", x, y] for n, x, y in zip(steps, trace.lambdas, trace.returns, strict=True)
    ]
    return Chart("Bisection, on its search seeds", "step", "unwanted return", series), rows


def _candidate_chart(search: GuardedSearch) -> Plotted:
    def percent(points: Sequence[Point]) -> list[tuple[float, float]]:
        return [(100 * point.left, 100 * point.kept) for point in points]

    sound, unconfirmed = [point for point in search.candidates if math.isfinite(point.left)], search.unconfirmed
    widest, highest = (min(max(own), LARGEST_PERCENT) for own in zip((100, 100), *percent(sound), strict=True))
    series = [
        Series("a preview: the start of one episode", percent([p for p in sound if p.seeds == 1]), style.GREY, "dots"),
        Series(
            "a mean over whole episodes",
            percent([p for p in sound if p.seeds > 1 and p not in unconfirmed]),
            style.BLUE,
            "dots",
        ),
        Series("good in whole episodes, but not confirmed", percent(unconfirmed), style.RED, "crosses"),
        Series("confirmed and chosen", percent([search.chosen] if search.chosen else []), "black", "rings"),
        Series("floor", [(0, 100 * search.floor), (widest, 100 * search.floor)], "black", "dashes"),
    ]
    labels = "unwanted return left (% of base)", "wanted return kept (% of base)"
    rows: list[list[Cell]] = [
        ["frontier", f"{p.part}, {counted(p.seeds, 'seed')}: left, kept", p.left, p.kept] for p in sound
    ]
    return Chart("Guarded candidates, on the search seeds", *labels, series, (0, widest), (0, highest)), rows


def _belief_chart(beliefs: Sequence[Belief], method: str, control_step: float) -> Plotted:
    series = []
    for at, belief in enumerate(beliefs):
        role = "wanted" if at == 0 else "unwanted" + f" {at}" * (len(beliefs) > 2)
        for when, curve in (("base", belief.base), ("edited", belief.edited)):
            points = [(window * WINDOW * control_step, value) for window, value in enumerate(curve, 1)]
            series.append(Series(f"{role}, {when}", points, style.PALETTE[at], "dashes" if when == "base" else "line"))
    rows: list[list[Cell]] = [["observer", f"{one.label}: seconds, P", *xy] for one in series for xy in one.points]
    chart = Chart(f"The observer, on the {method} edit", "seconds watched", "P(goal | behaviour)", series, None, (0, 1))
    return chart, rows


def add_charts(
    page: Page,
    trace: Trace | None,
    search: GuardedSearch | None,
    beliefs: Sequence[Belief],
    evaluation_seeds: Sequence[int],
    control_step: float,
) -> None:
    """Chart whichever of the two searches ran, and the observer's beliefs about the later one's edit."""
    plotted = [_bisection_chart(trace)] if trace else []
    plotted += [_candidate_chart(search)] if search and search.candidates else []
    shown, told = ["the search"] * bool(plotted), ["A search's figures are from its own seeds."] * bool(plotted)
    if search and search.candidates:
        told.append(f"Each candidate is one point, and those beyond {LARGEST_PERCENT}% are left out.")
    if beliefs:
        plotted.append(_belief_chart(beliefs, "guarded" if search else "bisection", control_step))
        shown.append("the observer")
        told.append(f"The observer's curves are means over evaluation {seed_list(evaluation_seeds)}.")
    if plotted:
        rows = [row for _, own in plotted for row in own]
        data = Table("search", f"Charts of {listed(shown)}", " ".join(told), ["panel", "series", "x", "y"], rows, 6)
        page.charts([chart for chart, _ in plotted], data)
