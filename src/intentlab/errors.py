"""The one kind of error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can put right. Commands print it and exit with 2."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """The valid choice that is spelt most like `word`."""
    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def unknown(kind: str, word: str, choices: Iterable[str]) -> InputError:
    return InputError(f"unknown {kind} {word!r}; the nearest valid choice is {nearest(word, choices)!r}")
