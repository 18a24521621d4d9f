"""Section 5.1 of the IIP paper: a few unwanted tasks for each wanted one."""

import random
from collections.abc import Sequence


def sample_pairs(tasks: Sequence[str], per_task: int, seed: int, published: bool) -> list[tuple[str, str]]:
    """`published` seeds the generator afresh for each task, as the paper did, so only a few are ever unwanted."""
    stream, pairs = random.Random(seed), []
    for wanted in tasks:
        others = [task for task in tasks if task != wanted]
        pairs += [
            (wanted, unwanted) for unwanted in (random.Random(seed) if published else stream).sample(others, per_task)
        ]
    return pairs
