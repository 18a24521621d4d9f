"""What a command hands back, for a program and for a person."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from intentlab import files
from intentlab.reporting.tables import Table, as_plain, printable


@dataclass(frozen=True)
class Answer:
    data: Any
    lines: Sequence[str | Table]
    status: int = 0

    def as_json(self) -> str:
        return json.dumps(files.plain(self.data), allow_nan=False)

    @property
    def text(self) -> str:
        return "\n".join(
            f"\n{as_plain(line)}\n" if isinstance(line, Table) else printable(line) for line in self.lines
        ).strip()


def grid(columns: Sequence[str], rows: Sequence[Sequence[Any]], digits: int = 1) -> Table:
    return Table("", "", "", columns, rows, digits)
