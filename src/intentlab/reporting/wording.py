"""Phrases that the report's pages share."""

from collections.abc import Iterable, Sequence


def listed(items: Sequence[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def seed_list(seeds: Iterable[int]) -> str:
    """Name some seeds: "seed 3", "seeds 0–4" or "seeds 0, 2 and 7"."""
    ordered = sorted(set(seeds))
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]}–{ordered[-1]}"
    return "seed" + "s" * (len(ordered) != 1) + " " + listed(list(map(str, ordered)))


def change(before: float, after: float) -> str:
    return f"{before:z.1f} → {after:z.1f}"


def capitalised(text: str) -> str:
    """Raise the first letter. Unlike `str.capitalize`, this leaves the others as they are."""
    return text[:1].upper() + text[1:]


def algorithm_name(name: str) -> str:
    """Turn an algorithm's name in the settings, such as `ppo_annealed`, into "PPO (annealed)"."""
    acronym, *variant = name.split("_")
    return acronym.upper() + f" ({' '.join(variant)})" * bool(variant)


def in_words(name: str) -> str:
    """Turn an identifier such as `low_without_kneeling` into a heading."""
    return capitalised(name.replace("_", " "))
