"""The one kind of error that users are meant to read."""

from collections.abc import Iterable
from difflib import SequenceMatcher

NEAR = 0.75  # the share of letters that a slip of the hand leaves in place
MAX_LISTED, EXAMPLES = 80, 20


class InputError(ValueError):
    """The error for anything that the user can put right. The commands print its message and exit with 2."""


def _nearest(word: str, choices: list[str]) -> str | None:
    """The choice that `word` is a misspelling or the beginning of, if there is one."""
    typed, likeness = word.casefold(), {}
    for choice in choices:
        meant = choice.casefold()
        ratio = SequenceMatcher(None, typed[:300], meant).ratio()
        if ratio >= NEAR or sorted(typed) == sorted(meant) or (len(typed) > 2 and meant.startswith(typed)):
            likeness[choice] = ratio
    return max(likeness, key=likeness.__getitem__, default=None)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """What to write in place of `word`: a choice that is near it, or else the choices, or a spread of them."""
    listed = list(dict.fromkeys(choices))
    if near := _nearest(word, listed):
        return f"the nearest valid choice is {near!r}"
    if len(listed) > MAX_LISTED:
        return f"there are {len(listed)} choices, such as {', '.join(listed[:: len(listed) // EXAMPLES])}"
    return f"the choices are {', '.join(listed)}" if listed else "there is nothing to choose from"


def unknown(kind: str, word: str, choices: Iterable[str]) -> InputError:
    return InputError(f"unknown {kind} {word!r}; {suggestion(word, choices)}")
