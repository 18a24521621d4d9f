"""Searching, confirming and evaluating never share a seed."""

from collections.abc import Sequence

from intentlab.errors import InputError

EVALUATION_LIMIT = 1_000_000  # users' seeds lie below it, and all others above
MAX_SEEDS = 100
_PURPOSES = ("search", "confirmation", "observer")


def reserved(purpose: str, seed: int, count: int) -> list[int]:
    first = EVALUATION_LIMIT + (seed * len(_PURPOSES) + _PURPOSES.index(purpose)) * MAX_SEEDS
    return list(range(first, first + count))


def check_evaluation(seeds: Sequence[int]) -> None:
    if not 1 <= len(seeds) <= MAX_SEEDS:
        raise InputError(f"give 1 to {MAX_SEEDS} seeds, not {len(seeds)}")
    for seed in seeds:
        if not 0 <= seed < EVALUATION_LIMIT:
            raise InputError(f"a seed must be between 0 and {EVALUATION_LIMIT - 1}, not {seed}")
        if list(seeds).count(seed) > 1:
            raise InputError(f"the seed {seed} is given twice")
