"""A part of the report: its files, and a description of its pages for the HTML."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from intentlab import files
from intentlab.analysis.claims import Ruling
from intentlab.reporting import style
from intentlab.reporting.charts import Chart, as_svg
from intentlab.reporting.tables import Table, as_csv, write_table


@dataclass(frozen=True)
class TextBlock:
    text: str
    title: str = ""
    kind: str = "text"


@dataclass(frozen=True)
class OutcomeBlock:
    """A measured result, set apart at the top of a page. Its status reads as it does in the row that opens the page."""

    subject: str
    status: str
    text: str
    kind: str = "outcome"


@dataclass(frozen=True)
class TableBlock:
    title: str
    caption: str
    stem: str  # the path of its files, without their suffixes
    columns: list[str]
    cells: list[list[str]]
    links: list[str | None]
    statuses: list[int]  # the numbers of the columns that hold a status
    menus: list[int]  # and of those that have a menu to filter by
    kind: str = "table"


@dataclass(frozen=True)
class FigureBlock:
    title: str
    caption: str
    stem: str
    width: int  # pixels
    kind: str = "figure"


@dataclass(frozen=True)
class ChartsBlock:
    title: str
    caption: str
    stem: str
    charts: list[tuple[str, str]]  # each one's path and description
    kind: str = "charts"


@dataclass(frozen=True)
class MediaBlock:
    title: str
    items: list[tuple[str, str]]  # each one's path and caption
    panels: int = 1  # that each video has side by side, and that a phone shows one under another
    kind: str = "media"


@dataclass(frozen=True)
class PageContent:
    title: str
    blocks: list[TextBlock | OutcomeBlock | TableBlock | FigureBlock | ChartsBlock | MediaBlock] = field(
        default_factory=list
    )


@dataclass(frozen=True)
class Showcase:
    """What a section offers the report's first screen to watch, and the page that says more of it."""

    media: MediaBlock
    address: str


@dataclass
class SectionContent:
    """All that the report shows of one part. Paths are relative to the report's folder."""

    front: PageContent  # what it puts on the front page
    pages: dict[str, PageContent] = field(default_factory=dict)  # by address
    findings: list[str] = field(default_factory=list)
    claims: dict[str, Ruling] = field(default_factory=dict)
    metrics: dict[str, object] = field(default_factory=dict)
    showcase: Showcase | None = None
    edited_agent: str | None = None  # the agent whose edits it shows, in words


class Page:
    """Writes tables, figures and media under `out`, and notes each in its `content`.

    A detail page keeps its files in a `folder` of its own.
    """

    def __init__(self, out: Path, title: str, folder: str | None = None) -> None:
        self._out, self._folder, self.content = out, folder, PageContent(title)

    def _stem(self, kind: str, name: str) -> str:
        return f"{self._folder or kind}/{name}"

    def text(self, text: str, title: str = "") -> None:
        self.content.blocks.append(TextBlock(text, title))

    def outcome(self, subject: str, status: str, text: str) -> None:
        self.content.blocks.append(OutcomeBlock(subject, status, text))

    def table(self, table: Table) -> None:
        stem = self._stem("tables", table.name)
        write_table(table, (self._out / stem).parent)
        statuses = [at for at, column in enumerate(table.columns) if column in table.statuses]
        menus = statuses + [at for at, column in enumerate(table.columns) if column in table.groups]
        self.content.blocks.append(
            TableBlock(table.title, table.caption, stem, table.header, table.cells, list(table.links), statuses, menus)
        )

    def figure(self, made: Figure, data: Table) -> None:
        """Add a Matplotlib figure. It takes its name, title and caption from the table of what it plots."""
        stem = self._stem("figures", data.name)
        style.save(made, self._out / stem)
        files.write_text(self._out / f"{stem}.csv", as_csv(data))
        self.content.blocks.append(FigureBlock(data.title, data.caption, stem, round(100 * made.get_figwidth())))

    def charts(self, charts: Sequence[Chart], data: Table) -> None:
        """Add small charts side by side. They take their name, title and caption from the table of what they plot."""
        stem, written = self._stem("figures", data.name), []
        for number, chart in enumerate(charts, 1):
            files.write_text(self._out / (path := f"{stem}-{number}.svg"), as_svg(chart))
            written.append((path, f"{chart.title}: {chart.y_label} against {chart.x_label}"))
        files.write_text(self._out / f"{stem}.csv", as_csv(data))
        self.content.blocks.append(ChartsBlock(data.title, data.caption, stem, written))

    def attach(self, name: str, source: Path) -> str:
        """Copy a file into the report under a new name, and return its path there."""
        path = self._stem("figures", name + source.suffix)
        files.write_bytes(self._out / path, source.read_bytes())
        return path

    def media(self, title: str, *items: tuple[str, Path, str], panels: int = 1) -> MediaBlock:
        """Add videos or pictures, each given as its new name, its source and its caption."""
        block = MediaBlock(title, [(self.attach(name, source), caption) for name, source, caption in items], panels)
        self.content.blocks.append(block)
        return block


class Section(Page):
    """A part's share of the front page, from which its detail pages open."""

    def __init__(self, out: Path, title: str) -> None:
        super().__init__(out, title)
        self.whole = SectionContent(self.content)

    def page(self, slug: str, title: str) -> tuple[Page, str]:
        """Start a detail page, and return it with its address. `slug` never holds a user's text."""
        page, address = Page(self._out, title, f"pages/{slug}"), f"pages/{slug}.html"
        self.whole.pages[address] = page.content
        return page, address

    def offer(self, address: str, media: MediaBlock, caption: str) -> None:
        """Offer a page's first video or picture to the report's first screen. Only a section's first offer counts."""
        if self.whole.showcase is None:
            title = self.whole.pages[address].title
            self.whole.showcase = Showcase(MediaBlock(title, [(media.items[0][0], caption)], media.panels), address)
