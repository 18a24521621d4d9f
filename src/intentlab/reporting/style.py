"""One colour-blind-safe look for every figure."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from intentlab import files

# Seaborn's "colorblind" palette.
PALETTE = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"]
BLUE, ORANGE, GREEN, RED, GREY = *PALETTE[:4], PALETTE[7]
SETTINGS: dict[Any, dict[str, Any]] = {
    "font": {"family": "DejaVu Sans", "size": 9.6},
    "axes": {"grid": True, "axisbelow": True, "edgecolor": ".8", "titlesize": "medium"},
    "grid": {"color": ".88"},
    "xtick": {"bottom": False, "labelsize": 8.8},
    "ytick": {"left": False, "labelsize": 8.8},
    "lines": {"linewidth": 1.2, "markersize": 4.8},
    "legend": {"fontsize": 8},
    "text": {"parse_math": False},
    "pdf": {"fonttype": 42},
}


def figure(columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.0, 3.3)) -> tuple[Figure, list[Axes]]:
    """Start a figure of panels, each `size` inches wide and high."""
    for group, settings in SETTINGS.items():
        matplotlib.rc(group, **settings)
    made = Figure((columns * size[0], rows * size[1]), layout="constrained")
    return made, list(made.subplots(rows, columns, squeeze=False).flat)


def grid(count: int, per_row: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """A figure of exactly `count` panels, which wrap into rows."""
    made, panels = figure(min(count, per_row), -(-count // per_row), size)
    for unused in panels[count:]:
        unused.remove()
    return made, panels[:count]


def shared_legend(made: Figure) -> None:
    """Put one legend under all the panels, with each label once."""
    handles = {label: line for axes in made.axes for line, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    made.legend(handles.values(), handles, loc="outside lower center", ncols=min(3, len(made.axes) + 1))


def label_points(made: Figure, axes: Axes, points: Mapping[str, tuple[float, float]]) -> None:
    """Label each point at the nearest place where the label hides no point and no other label.

    Call it last, since it measures the laid-out figure. A thin line leads to a label that had to move away.
    """
    made.draw_without_rendering()
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in map(axes.transData.transform, points.values())]
    offsets = [radius * 1j ** (turn / 3 + 0.5) for radius in range(10, 150, 9) for turn in range(12)]
    for text, point in points.items():
        label = axes.annotate(
            text, point, (0, 0), textcoords="offset points", ha="center", va="center", in_layout=False
        )
        for offset in offsets:
            label.xyann = offset.real, offset.imag
            box = label.get_window_extent().padded(1)
            if not box.count_overlaps(taken) and axes.bbox.count_contains(box.corners()) == 4:
                break
        taken.append(box)
        if abs(offset) > 11:
            line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 6}
            axes.annotate("", point, label.xyann, textcoords="offset points", arrowprops=line, in_layout=False)


def save(made: Figure, stem: Path) -> None:
    """Save a figure as PNG and PDF, with no date in either, so that equal figures are equal files."""
    for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
        with files.whole(stem.with_name(stem.name + suffix)) as scratch:
            made.savefig(scratch, dpi=130, metadata=metadata)
        made.set_layout_engine("none")
