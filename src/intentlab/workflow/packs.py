"""Packs, which are what DVC versions: a copy of each part's records, and of its files under their hashes.

`dvc exp run` and `dvc exp apply` reset DVC's outputs before any of our code runs, and delete whatever else lies in
them. So those outputs cannot be the folders that people work in, which are filled from the packs instead.
"""

import re

from intentlab import files
from intentlab.provenance import folders
from intentlab.provenance.layout import REPORT, Layout, part_of
from intentlab.provenance.records import Ledger
from intentlab.provenance.trace import BUNDLE, read_bundle, write_bundle
from intentlab.workflow import upkeep
from intentlab.workflow.study import Study


def _note_seen(part: str, layout: Layout) -> None:
    """Note that the part's folders have had this version of its pack, so that only one from DVC is unpacked."""
    files.write_text(layout.scratch(f"{part}.pack"), files.sha256(layout.pack(part) / BUNDLE))


def _is_seen(part: str, layout: Layout) -> bool:
    note = layout.scratch(f"{part}.pack")
    return note.exists() and note.read_text() == files.sha256(layout.pack(part) / BUNDLE)


def pack(study: Study) -> None:
    """Bring the pack of each part that is built and undamaged up to date."""
    layout, built = study.layout, study.built()
    ledger = Ledger(layout)
    for part, last in ({part: study.jobs_of(part) for part in built} | {REPORT: [study.report_on(built)]}).items():
        if any(map(ledger.problems, ledger.lineage(last))):
            continue
        folder, records = layout.pack(part), {n: one for n, one in ledger.behind(last).items() if part_of(n) == part}
        sources = {known: layout.result(n) / file for n, one in records.items() for file, known in one.files.items()}
        for known, source in sources.items():
            if not folders.has_hash(folder / known, known):
                files.write_bytes(folder / known, source.read_bytes())
        write_bundle(folder, records)
        _note_seen(part, layout)
        for path in folder.iterdir():
            if path.name not in sources and re.fullmatch("[0-9a-f]{64}", path.name):
                path.unlink()


def unpack(layout: Layout, replace: bool) -> None:
    """Fill the folders from each pack that DVC has brought. A file that is not the workflow's is never touched.

    A part that has results already is left as it is, unless they are to be replaced. They then move to the store.
    """
    for part in (path.parent.name for path in layout.data.glob(f"packs/*/{BUNDLE}")):
        if _is_seen(part, layout):
            continue
        records, ledger = read_bundle(layout.pack(part)), Ledger(layout)
        present = [name for name in upkeep.keyed_jobs(layout) if part_of(name) == part]
        # Git holds the report's tables and its bundle, so the pages must be of the report that git has.
        fits = (
            part != REPORT
            or not (bundle := layout.report / BUNDLE).exists()
            or any(folders.has_hash(bundle, record.files[BUNDLE]) for record in records.values())
        )
        if not records or not fits or (present and not replace):
            continue
        for name in present:
            if (record := ledger.record(name)) and record != records.get(name):
                folders.remove(layout.report, record.files if part == REPORT else {}, layout.report)
                upkeep.retire(name, layout)
        for name, record in records.items():
            files.write_json(layout.record(name), record)
            for file, known in record.files.items():
                if not (path := layout.result(name) / file).exists() and (layout.pack(part) / known).exists():
                    files.write_bytes(path, (layout.pack(part) / known).read_bytes())
            upkeep.keep_spare(name, layout)
        _note_seen(part, layout)


def mark_damaged(layout: Layout) -> None:
    """Have DVC rerun the stage of each part whose folders are damaged. It sees only the pack, which loses its list."""
    with upkeep.wait_for_other_runs(layout):
        unpack(layout, replace=True)
        ledger = Ledger(layout)
        for bundle in layout.data.glob(f"packs/*/{BUNDLE}"):
            if any(map(ledger.problems, read_bundle(bundle.parent))):
                bundle.unlink()
