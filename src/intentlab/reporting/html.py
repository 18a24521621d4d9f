"""The report as static pages that work offline."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import jinja2

from intentlab import files
from intentlab.analysis.claims import CLAIMS, Paper, Ruling
from intentlab.provenance.describe import basis, facts
from intentlab.provenance.records import Ledger
from intentlab.provenance.trace import behind
from intentlab.reporting.section import Page, SectionContent
from intentlab.reporting.tables import Table

ASSETS = Path(__file__).parent / "assets"


def _claims_table(sections: Mapping[str, SectionContent], papers: Collection[Paper]) -> Table:
    """Where two sections judge one claim, the later has the say."""
    judged = {name: (one, f"index.html#{part}") for part, s in sections.items() for name, one in s.claims.items()}
    rows, links = [], []
    for name, claim in CLAIMS.items():
        if claim.paper in papers:
            ruling, link = judged.get(name, (Ruling("not run", ""), None))
            rows.append([claim.statement, claim.paper, ruling.status, claim.published, ruling.ours])
            links.append(link)
    caption = (
        "Each bar that a claim must clear is our own, and docs/report.md states them. A claim is inconclusive if its "
        "interval touches the bar, or if it rests on one seed or on a run that is marked †."
    )
    return Table("claims", "", caption, ["Claim", "Paper", "Status", "Published", "Ours"], rows, links=links)


def write_report(
    out: Path,
    ledger: Ledger,
    sections: Mapping[str, SectionContent],
    jobs: Mapping[str, str],
    absent: list[str],
    papers: Collection[Paper],
) -> None:
    """`jobs` names the job that made each section. The `ledger` has its record, and those of all that it rests on."""
    records, preset = behind(jobs.values(), ledger), ledger.layout.preset
    bases = {job: basis(behind([job], ledger).values()) for job in jobs.values()} | {"report": basis(records.values())}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )

    templates.globals["bases"] = bases

    def render(template: str, address: str, **values: Any) -> None:
        shared = {"preset": preset, "root": "../" * address.count("/"), "sections": sections, "jobs": jobs}
        files.write_text(out / address, templates.get_template(template).render(**shared, **values))

    claims = Page(out, "The papers' claims")
    if papers:
        claims.table(_claims_table(sections, papers))
    findings = [finding for section in sections.values() for finding in section.findings]
    render("index.html", "index.html", absent=absent, findings=findings, claims=claims.content)
    for part, section in sections.items():
        for address, page in section.pages.items():
            render("page.html", address, page=page, part=part)
    chain = {
        name: {"facts": facts(record), "inputs": record.inputs} for name, record in reversed(list(records.items()))
    }
    render("provenance.html", "pages/provenance.html", chain=chain)
    for asset in ("report.css", "report.js"):
        files.write_bytes(out / "pages" / asset, (ASSETS / asset).read_bytes())
    files.write_json(out / "metrics.json", {part: section.metrics for part, section in sections.items()})
