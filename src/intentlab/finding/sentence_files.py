"""Text files of sentences."""

from pathlib import Path

from intentlab.csv_input import read_text

CONTRAST, MAX_BYTES = "not:", 100_000


def read_sentences(path: Path) -> tuple[list[str], list[str]]:
    """Return the wanted sentences, one a line, and the unwanted ones, whose lines start with `not:`.

    `#` is for comments.
    """
    wanted, unwanted = [], []
    for line in map(str.strip, read_text(path, MAX_BYTES).splitlines()):
        if line.lower().startswith(CONTRAST):
            unwanted.append(line[len(CONTRAST) :].strip())
        elif line and not line.startswith("#"):
            wanted.append(line)
    return wanted, unwanted
