"""A part of the report: its files, and a description of its pages for the HTML."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from intentlab import files
from intentlab.reporting import style
from intentlab.reporting.claims import CLAIMS, Status
from intentlab.reporting.tables import Table, as_csv, write_table


class Page:
    """Paths are relative to the report's folder. A detail page keeps its files in a folder of its own."""

    def __init__(self, out: Path, title: str, folder: str | None = None) -> None:
        self._out, self.title, self._folder = out, title, folder
        self.blocks: list[dict[str, Any]] = []

    def _stem(self, kind: str, name: str) -> str:
        return f"{self._folder or kind}/{name}"

    def text(self, text: str) -> None:
        self.blocks.append({"kind": "text", "text": text})

    def table(self, table: Table) -> None:
        stem = self._stem("tables", table.name)
        write_table(table, (self._out / stem).parent)
        shown = {"columns": table.columns, "cells": table.cells, "links": table.links}
        self.blocks.append({"kind": "table", "title": table.title, "caption": table.caption, "stem": stem, **shown})

    def figure(self, made: Figure, data: Table) -> None:
        """The figure takes its name, title and caption from the table of what it plots."""
        stem = self._stem("figures", data.name)
        style.save(made, self._out / stem)
        files.write_text(self._out / f"{stem}.csv", as_csv(data))
        width = round(100 * made.get_figwidth())
        self.blocks.append(
            {"kind": "figure", "title": data.title, "caption": data.caption, "stem": stem, "width": width}
        )

    def attach(self, name: str, source: Path) -> str:
        path = self._stem("figures", name + source.suffix)
        files.write_bytes(self._out / path, source.read_bytes())
        return path

    def media(self, title: str, *items: tuple[str, Path, str]) -> None:
        """Videos and pictures, each as its new name, its source and its caption."""
        shown = [{"path": self.attach(name, source), "caption": caption} for name, source, caption in items]
        self.blocks.append({"kind": "media", "title": title, "items": shown})


class Section(Page):
    def __init__(self, out: Path, title: str) -> None:
        super().__init__(out, title)
        self.findings: list[str] = []
        self.metrics: dict[str, Any] = {}
        self._claims: dict[str, dict[str, str]] = {}
        self._pages: dict[str, Page] = {}

    def claim(self, name: str, ours: str, status: Status) -> None:
        assert name in CLAIMS
        self._claims[name] = {"ours": ours, "status": status}

    def page(self, slug: str, title: str) -> tuple[Page, str]:
        """A detail page and its address. `slug` never holds a user's text."""
        address = f"pages/{slug}.html"
        self._pages[address] = Page(self._out, title, f"pages/{slug}")
        return self._pages[address], address

    def description(self) -> dict[str, Any]:
        pages = {address: {"title": page.title, "blocks": page.blocks} for address, page in self._pages.items()}
        own = {"title": self.title, "blocks": self.blocks, "findings": self.findings, "metrics": self.metrics}
        return own | {"claims": self._claims, "pages": pages}
