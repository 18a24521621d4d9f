"""Searching, confirming and evaluating never share a seed."""

from intentlab.settings.base import EVALUATION_LIMIT, MAX_SEEDS

_PURPOSES = ("search", "confirmation", "observer")


def reserved(purpose: str, seed: int, count: int) -> list[int]:
    first = EVALUATION_LIMIT + (seed * len(_PURPOSES) + _PURPOSES.index(purpose)) * MAX_SEEDS
    return list(range(first, first + count))
