"""Join the sections."""

from pathlib import Path

from intentlab import files
from intentlab.analysis.claims import Paper
from intentlab.provenance.folders import copy_files
from intentlab.provenance.layout import Layout
from intentlab.provenance.records import Ledger
from intentlab.reporting.edit_tables import write_summaries
from intentlab.reporting.html import write_report
from intentlab.reporting.section import SectionContent
from intentlab.settings.editing import METHODS


def report(sections: list[Path], out: Path, layout: Layout, parts: dict[str, bool], papers: list[Paper]) -> None:
    """`parts` tells, of each part of the preset, whether the report has it."""
    ledger, contents, jobs = Ledger(layout), {}, {}
    for method in METHODS if layout.preset == "default" else ():  # DVC's stage names these, whatever has run
        write_summaries(method, [], out)
    for part, path in zip((part for part, included in parts.items() if included), sections, strict=True):
        contents[part], jobs[part] = files.read_as(path, SectionContent), str(layout.maker(path))
        record = ledger.record(jobs[part])
        assert record is not None
        copy_files(record, path.parent, out)
        (out / path.name).unlink()
    write_report(out, ledger, contents, jobs, [part for part in parts if part not in jobs], papers)
