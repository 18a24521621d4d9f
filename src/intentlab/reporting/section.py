"""A part of the report: its files, and a description of its pages for the HTML."""

from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure

from intentlab import files
from intentlab.analysis.claims import Ruling
from intentlab.reporting import style
from intentlab.reporting.tables import Table, as_csv, write_table


@dataclass(frozen=True)
class TextBlock:
    text: str
    kind: str = "text"


@dataclass(frozen=True)
class TableBlock:
    title: str
    caption: str
    stem: str  # the path of its files, without their suffixes
    columns: list[str]
    cells: list[list[str]]
    links: list[str | None]
    kind: str = "table"


@dataclass(frozen=True)
class FigureBlock:
    title: str
    caption: str
    stem: str
    width: int  # pixels
    kind: str = "figure"


@dataclass(frozen=True)
class MediaBlock:
    title: str
    items: list[tuple[str, str]]  # each one's path and caption
    kind: str = "media"


@dataclass(frozen=True)
class PageContent:
    title: str
    blocks: list[TextBlock | TableBlock | FigureBlock | MediaBlock] = field(default_factory=list)


@dataclass(frozen=True)
class SectionContent:
    """All that the report shows of one part. Paths are relative to the report's folder."""

    front: PageContent  # what it puts on the front page
    pages: dict[str, PageContent] = field(default_factory=dict)  # by address
    findings: list[str] = field(default_factory=list)
    claims: dict[str, Ruling] = field(default_factory=dict)
    metrics: dict[str, object] = field(default_factory=dict)


class Page:
    """Writes tables, figures and media under `out`, and notes each in its `content`.

    A detail page keeps its files in a `folder` of its own.
    """

    def __init__(self, out: Path, title: str, folder: str | None = None) -> None:
        self._out, self._folder, self.content = out, folder, PageContent(title)

    def _stem(self, kind: str, name: str) -> str:
        return f"{self._folder or kind}/{name}"

    def text(self, text: str) -> None:
        self.content.blocks.append(TextBlock(text))

    def table(self, table: Table) -> None:
        stem = self._stem("tables", table.name)
        write_table(table, (self._out / stem).parent)
        block = TableBlock(table.title, table.caption, stem, list(table.columns), table.cells, list(table.links))
        self.content.blocks.append(block)

    def figure(self, made: Figure, data: Table) -> None:
        """The figure takes its name, title and caption from the table of what it plots."""
        stem = self._stem("figures", data.name)
        style.save(made, self._out / stem)
        files.write_text(self._out / f"{stem}.csv", as_csv(data))
        self.content.blocks.append(FigureBlock(data.title, data.caption, stem, round(100 * made.get_figwidth())))

    def attach(self, name: str, source: Path) -> str:
        path = self._stem("figures", name + source.suffix)
        files.write_bytes(self._out / path, source.read_bytes())
        return path

    def media(self, title: str, *items: tuple[str, Path, str]) -> None:
        """Videos and pictures, each as its new name, its source and its caption."""
        shown = [(self.attach(name, source), caption) for name, source, caption in items]
        self.content.blocks.append(MediaBlock(title, shown))


class Section(Page):
    """A part's share of the front page, from which its detail pages open."""

    def __init__(self, out: Path, title: str) -> None:
        super().__init__(out, title)
        self.whole = SectionContent(self.content)

    def page(self, slug: str, title: str) -> tuple[Page, str]:
        """A detail page and its address. `slug` never holds a user's text."""
        page, address = Page(self._out, title, f"pages/{slug}"), f"pages/{slug}.html"
        self.whole.pages[address] = page.content
        return page, address
