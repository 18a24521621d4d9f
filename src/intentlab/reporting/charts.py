"""Small line and scatter charts as SVG, for the pages of single pairs, cases and prompts.

A study has hundreds of these. Drawn by Matplotlib, they would be most of the cost of its report.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from matplotlib.ticker import MaxNLocator

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 360, 54, 348, 28, 228  # pixels: the picture's width, and the edges of the plot
LEGEND_TOP, LEGEND_LINE = 282, 17
INK, GRID = "#1c2430", "#e3e7ed"

Range = tuple[float, float]
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[Point]
    colour: str
    mark: Literal["line", "dashes", "dots", "crosses", "rings"] = "line"


@dataclass(frozen=True)
class Chart:
    """An axis with no range covers all the points. Points outside a given range are not drawn."""

    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_range: Range | None = None
    y_range: Range | None = None


class _Axis:
    def __init__(self, given: Range | None, values: Sequence[float], pixels: Range) -> None:
        finite = [value for value in values if math.isfinite(value)]
        low, high = given or (min(finite, default=0), max(finite, default=1))
        flat = high - low <= 1e-9 * max(1, abs(high))
        margin = max(0.5, 0.04 * abs(high)) if flat else 0.04 * (high - low)
        self._low, self._high, self._pixels = low - margin, high + margin, pixels
        whole = not flat and all(value == round(value) for value in (*finite, low, high))
        ticks = MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole).tick_values(self._low, self._high)
        self.ticks = [round(float(tick), 12) for tick in ticks if tick in self]

    def __contains__(self, value: float) -> bool:
        return self._low <= value <= self._high

    def pixel(self, value: float) -> float:
        start, end = self._pixels
        return round(start + (end - start) * (value - self._low) / (self._high - self._low), 1)


def _add(svg: Element, tag: str, text: str | None = None, /, **attributes: object) -> None:
    SubElement(svg, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()}).text = text


def _draw(svg: Element, series: Series, pixels: Sequence[Point]) -> None:
    pen = {"fill": "none", "stroke": series.colour, "stroke_width": 1.8}
    if series.mark in ("line", "dashes") and len(pixels) > 1:
        dashes = "5 4" if series.mark == "dashes" else "none"
        _add(svg, "polyline", points=" ".join(f"{x},{y}" for x, y in pixels), stroke_dasharray=dashes, **pen)
        return
    for x, y in pixels:
        if series.mark == "crosses":
            _add(svg, "path", d=f"M{x},{y}m-4,-4l8,8m0,-8l-8,8", **pen)
        elif series.mark == "rings":
            _add(svg, "circle", cx=x, cy=y, r=6.5, **pen)
        else:
            _add(svg, "circle", cx=x, cy=y, r=3, fill=series.colour, fill_opacity=0.7)


def as_svg(chart: Chart) -> str:
    shown = [series for series in chart.series if series.points]
    points = [point for series in shown for point in series.points]
    across = _Axis(chart.x_range, [x for x, _ in points], (LEFT, RIGHT))
    up = _Axis(chart.y_range, [y for _, y in points], (BOTTOM, TOP))
    height = LEGEND_TOP + LEGEND_LINE * len(shown)
    size = {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
    font = {"font-family": "system-ui, sans-serif", "font-size": "12", "text-anchor": "middle", "fill": INK}
    svg, middle = Element("svg", size | font, xmlns="http://www.w3.org/2000/svg"), (LEFT + RIGHT) / 2
    _add(svg, "text", chart.title, x=WIDTH / 2, y=16, font_weight=600, font_size=13)
    _add(svg, "text", chart.x_label, x=middle, y=BOTTOM + 33)
    _add(svg, "text", chart.y_label, transform=f"translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)")
    for tick in across.ticks:
        _add(svg, "path", d=f"M{across.pixel(tick)},{TOP}V{BOTTOM}", stroke=GRID)
        _add(svg, "text", f"{tick:z.11g}", x=across.pixel(tick), y=BOTTOM + 15, font_size=11)
    for tick in up.ticks:
        _add(svg, "path", d=f"M{LEFT},{up.pixel(tick)}H{RIGHT}", stroke=GRID)
        _add(svg, "text", f"{tick:z.11g}", x=LEFT - 5, y=up.pixel(tick) + 4, font_size=11, text_anchor="end")
    for number, series in enumerate(shown):
        _draw(svg, series, [(across.pixel(x), up.pixel(y)) for x, y in series.points if x in across and y in up])
        line = LEGEND_TOP + LEGEND_LINE * number
        _draw(svg, series, [(22, line), (46, line)] if series.mark in ("line", "dashes") else [(34, line)])
        _add(svg, "text", series.label, x=LEFT, y=line + 4, text_anchor="start")
    return tostring(svg, encoding="unicode") + "\n"
