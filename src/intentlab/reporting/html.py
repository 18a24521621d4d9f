"""The report as static pages that work offline."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from intentlab import files
from intentlab.provenance.trace import facts
from intentlab.reporting.claims import CLAIMS
from intentlab.reporting.tables import Table, write_table

ASSETS = Path(__file__).parent / "assets"


def _claims(out: Path, sections: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    judged = {name: claim | {"part": part} for part, s in sections.items() for name, claim in s["claims"].items()}
    rows, links = [], []
    for name, (paper, claim, published) in CLAIMS.items():
        found = judged.get(name, {"ours": "", "status": "not run"})
        rows.append([claim, paper, found["status"], published, found["ours"]])
        links.append(f"index.html#{found['part']}" if "part" in found else None)
    caption = (
        "Each bar that a claim must clear is our own, and docs/report.md states them. Walker results never "
        "count for the humanoid."
    )
    table = Table("claims", "The papers' claims", caption, ["Claim", "Paper", "Status", "Published", "Ours"], rows)
    write_table(table, out / "tables")
    shown = {"columns": table.columns, "cells": table.cells, "links": links, "whole": True}
    return {"kind": "table", "title": "", "caption": caption, "stem": "tables/claims", **shown}


def write_report(
    out: Path,
    preset: str,
    sections: Mapping[str, dict[str, Any]],
    absent: list[str],
    records: Mapping[str, dict[str, Any]],
) -> None:
    """Each section's description holds the name of its `job`, and `records` has all that they rest on."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    def render(template: str, address: str, **values: Any) -> None:
        page = templates.get_template(template).render(preset=preset, root="../" * address.count("/"), **values)
        files.write_text(out / address, page)

    findings = [finding for section in sections.values() for finding in section["findings"]]
    render(
        "index.html", "index.html", sections=sections, absent=absent, findings=findings, claims=_claims(out, sections)
    )
    for part, section in sections.items():
        for address, page in section["pages"].items():
            render("page.html", address, page=page, part=part, section=section)
    chain = {
        name: {"facts": facts(record), "inputs": record["inputs"]} for name, record in reversed(list(records.items()))
    }
    render("provenance.html", "pages/provenance.html", chain=chain, sections=sections)
    for asset in ("report.css", "report.js"):
        files.write_bytes(out / "pages" / asset, (ASSETS / asset).read_bytes())
    files.write_json(out / "metrics.json", {part: section["metrics"] for part, section in sections.items()})
