"""`tasks` and `tables`."""

from argparse import Namespace
from pathlib import Path

from intentlab.agents.sources import Source
from intentlab.api.folders import empty_folder
from intentlab.cli.answer import Answer, grid
from intentlab.editing.outcomes import count
from intentlab.reporting.edit_results import paper_tables, read_results
from intentlab.reporting.tables import Table, write_table
from intentlab.tasks.names import families, parse_task, standard_tasks


def tasks(options: Namespace) -> Answer:
    source = Source(options.agent)
    if source.folder and source.body == "humanoid":
        source.metamotivo_files()
    agent, body = source.name if source.folder else source.repository, source.body
    terms = {name: parse_task(body, name).term_labels for name in standard_tasks(body)}
    forms = [family.form for family in families(body)]
    lines: list[str | Table] = [grid(["task", "terms"], [[name, " ".join(own)] for name, own in terms.items()])]
    lines += [
        "Numbers are free in these forms:",
        *(f"  {form}" for form in forms),
        "A*B multiplies two tasks, and A~TERM drops a term.",
    ]
    return Answer({"agent": agent, "body": body, "tasks": list(terms), "terms": terms, "forms": forms}, lines)


def tables(options: Namespace) -> Answer:
    rows = read_results(Path(options.results))
    counts, made = count([row.means for row in rows]), paper_tables(rows)
    if options.out:
        folder = empty_folder(options.out)
        for table in made:
            write_table(table, folder)
    lines = [line for table in made[:-1] for line in (table.title, table)]
    records = {table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows] for table in made}
    return Answer(counts | {"tables": records}, [*lines, grid(list(counts), [list(counts.values())])])
