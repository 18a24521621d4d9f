"""The commands `tasks` and `tables`, which list what is known and roll nothing out."""

from argparse import Namespace
from pathlib import Path

from intentlab.agents.load import tasks_of
from intentlab.analysis.edits import read_summaries
from intentlab.api.folders import empty_folder
from intentlab.cli.answer import Answer, grid
from intentlab.cli.arguments import given
from intentlab.editing.outcomes import Criteria, count
from intentlab.errors import InputError
from intentlab.reporting.edit_tables import paper_tables
from intentlab.reporting.tables import Table, write_table
from intentlab.settings.editing import AgentSettings, Guard


def tasks(options: Namespace) -> Answer:
    tasks = tasks_of(AgentSettings(options.agent))
    named = {name: tasks.parse(name) for name in dict.fromkeys([*tasks.standard, *tasks.registered])}
    terms = {name: task.term_labels for name, task in named.items()}
    descriptions = {name: task.description for name, task in named.items() if task.description}
    forms = [family.form for family in tasks.families]
    rows = [[name, " ".join(own), descriptions.get(name, "")][: 2 + bool(descriptions)] for name, own in terms.items()]
    lines: list[str | Table] = [grid(["task", "terms", "description"][: 2 + bool(descriptions)], rows)]
    if tasks.term_descriptions:
        lines.append(grid(["term", "asks for"], tasks.term_descriptions))
    if forms != list(tasks.own):
        lines += ["Numbers are free in these forms:", *(f"  {form}" for form in forms)]
    lines += [
        "A task's reward is the product of its terms. A*B multiplies two tasks, and A~TERM drops a term.",
        '"A then B" is a sequence, and "A without B" an edit.',
        "To watch a task, pass its name to `intentlab rollout`.",
    ]
    body, *_, agent = tasks.owners
    listed = {"tasks": list(terms), "terms": terms, "descriptions": descriptions, "forms": forms}
    listed["term_descriptions"] = {name: list(map(tasks.describe_term, task.terms)) for name, task in named.items()}
    return Answer({"agent": agent, "body": body} | listed, lines)


def tables(options: Namespace) -> Answer:
    if (steps := Criteria.steps if options.steps is None else options.steps) < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    guard = Guard(**given(options, "floor", "target"))
    criteria = Criteria(steps, guard.floor, guard.target)
    rows = read_summaries(Path(options.results), criteria)
    counts, made = count([row.outcome for row in rows]), paper_tables(rows)
    closing = "Add --out DIR to save the tables as CSV, Markdown and LaTeX, with one more that has a row for each pair."
    if options.out:
        folder = empty_folder(options.out)
        for table in made:
            write_table(table, folder)
        closing = f"Wrote each table as CSV, Markdown and LaTeX. To see every pair, open {folder / made[-1].name}.md"
    lines: list[str | Table] = [line for table in made[:-1] for line in (table.title, table)]
    records = {table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows] for table in made}
    lines += [grid(list(counts), [list(counts.values())]), criteria.definitions, closing]
    return Answer(counts | {"criteria": criteria, "tables": records}, lines)
