"""One colour-blind-safe look for every figure."""

from pathlib import Path

import matplotlib
import seaborn
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from intentlab import files

BLUE, ORANGE, GREEN, RED, PURPLE, _, _, GREY, *_ = PALETTE = seaborn.color_palette("colorblind").as_hex()


def figure(columns: int = 1, rows: int = 1, size: tuple[float, float] = (4.0, 3.3)) -> tuple[Figure, list[Axes]]:
    seaborn.set_theme("paper", "whitegrid", "colorblind", font="DejaVu Sans")
    matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42, "legend.fontsize": 8})
    made = Figure((columns * size[0], rows * size[1]), layout="constrained")
    return made, list(made.subplots(rows, columns, squeeze=False).flat)


def save(made: Figure, stem: Path) -> None:
    """As PNG and PDF, with no date in either, so that equal figures are equal files."""
    for suffix, metadata in ((".png", {}), (".pdf", {"CreationDate": None})):
        with files.whole(stem.with_name(stem.name + suffix)) as scratch:
            made.savefig(scratch, dpi=130, metadata=metadata)
        made.set_layout_engine("none")
