"""One colour-blind-safe look for every figure."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from intentlab import files

BLUE, ORANGE, GREEN, RED, PURPLE, _, _, GREY, *_ = PALETTE = seaborn.color_palette("colorblind").as_hex()


def figure(columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.0, 3.3)) -> tuple[Figure, list[Axes]]:
    seaborn.set_theme("paper", "whitegrid", "colorblind", font="DejaVu Sans")
    matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42, "legend.fontsize": 8})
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
    """As PNG and PDF, with no date in either, so that equal figures are equal files."""
    for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
        with files.whole(stem.with_name(stem.name + suffix)) as scratch:
            made.savefig(scratch, dpi=130, metadata=metadata)
        made.set_layout_engine("none")
