"""The report as static pages that work offline."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import jinja2

from intentlab import files
from intentlab.analysis.claims import PAPERS, Paper
from intentlab.provenance.describe import basis, facts
from intentlab.provenance.records import Ledger
from intentlab.reporting import overview
from intentlab.reporting.glossary import TONES, PageGlossary, statuses_in
from intentlab.reporting.section import Page, SectionContent
from intentlab.reporting.wording import capitalised, in_words

ASSETS = Path(__file__).parent / "assets"


def write_report(
    out: Path,
    ledger: Ledger,
    sections: Mapping[str, SectionContent],
    jobs: Mapping[str, str],
    absent: list[str],
    papers: Collection[Paper],
) -> None:
    """Write the front page, each section's detail pages, the page of provenance and `metrics.json`.

    `jobs` names the job that made each section. The `ledger` has its record, and those of all that it rests on.
    """
    records, preset = ledger.behind(jobs.values()), ledger.layout.preset
    bases = {job: basis(ledger.behind([job]).values()) for job in jobs.values()} | {"report": basis(records.values())}
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(bases=bases, preset=preset, sections=sections, jobs=jobs, TONES=TONES, PAPERS=PAPERS)
    templates.filters.update(statuses_in=statuses_in, in_words=in_words, capitalised=capitalised)

    def render(template: str, address: str, **values: Any) -> None:
        own = {"root": "../" * address.count("/"), "glossary": PageGlossary()}
        files.write_text(out / address, templates.get_template(template).render(**own, **values))

    claims, claims_page = overview.judged_claims(sections, papers), Page(out, "The papers' claims")
    if claims:
        claims_page.table(overview.claims_table(claims))
    render(
        "index.html",
        "index.html",
        claims=claims_page.content,
        tallies=overview.tallies(claims),
        not_run=overview.not_run(sections, claims, absent),
        showcase=overview.showcase(sections),
    )
    for part, section in sections.items():
        for address, page in section.pages.items():
            render("page.html", address, page=page, part=part)
    chain = {
        name: {"rule": record.rule, "facts": facts(record), "inputs": record.inputs}
        for name, record in reversed(list(records.items()))
    }
    render("provenance.html", "pages/provenance.html", chain=chain)
    for asset in ("report.css", "report.js"):
        files.write_bytes(out / "pages" / asset, (ASSETS / asset).read_bytes())
    files.write_json(out / "metrics.json", {part: section.metrics for part, section in sections.items()})
