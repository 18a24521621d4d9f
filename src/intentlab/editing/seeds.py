"""Searching, confirming and evaluating never share a seed."""

from intentlab.settings.base import EVALUATION_LIMIT, MAX_SEEDS
from intentlab.settings.editing import Guard, Tuning

SEARCH_SEEDS = 3  # on which the guarded search and tuning play whole episodes
_PURPOSES = ("search", "confirmation", "observer")


def reserved(purpose: str, seed: int, count: int) -> list[int]:
    first = EVALUATION_LIMIT + (seed * len(_PURPOSES) + _PURPOSES.index(purpose)) * MAX_SEEDS
    return list(range(first, first + count))


def seeds_of(settings: Guard | Tuning) -> dict[str, list[int]]:
    """Return the seeds on which a search tries candidates, and those on which it confirms them."""
    return {
        "search": reserved("search", settings.seed, min(SEARCH_SEEDS + settings.rounds, MAX_SEEDS)),
        "confirmation": reserved("confirmation", settings.seed, settings.confirmation_seeds),
    }
