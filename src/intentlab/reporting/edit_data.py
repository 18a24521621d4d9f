"""The results of the editing rules, gathered by pair."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from intentlab.editing.explain import Account, Explanation, explain
from intentlab.reporting.edit_results import Row


@dataclass
class PairResults:
    published: list[dict[str, Any]] = field(default_factory=list)  # one for each seed
    evaluated: list[dict[str, Any]] = field(default_factory=list)
    held_out: dict[str, Any] = field(default_factory=dict)
    guarded: dict[str, Any] = field(default_factory=dict)
    video: Path = Path()

    @property
    def names(self) -> list[str]:
        return self.held_out["pair"]

    def _accounts(self, variant: str) -> list[Account | None]:
        found = [seed["accounts"][seed["variants"][variant]] for seed in self.evaluated]
        return [Account(**account) if account else None for account in found]

    def _compared(self, variant: str) -> tuple[list[Account | None], list[Account | None]]:
        return self._accounts("base" if variant == "bisection" else "guarded base"), self._accounts(variant)

    def explanation(self, variant: str) -> Explanation:
        return explain(self.names, *self._compared(variant))

    def _returns(self, variant: str) -> list[list[float] | None]:
        """For each seed the four returns of a row, or None where an episode diverged."""
        if variant == "published":
            ends = [(s["base"], s["edited"]) if s["trace"]["stop"] != "diverged" else None for s in self.published]
        else:
            ends = [(a.returns, b.returns) if a and b else None for a, b in zip(*self._compared(variant), strict=True)]
        return [[both[0][0], both[1][0], both[0][1], both[1][1]] if both else None for both in ends]

    def diverged(self, variant: str) -> int:
        return self._returns(variant).count(None)

    def row(self, variant: str) -> Row | None:
        sound = [returns for returns in self._returns(variant) if returns]
        return Row.from_seeds(self.names[0], self.names[1], np.array(sound)) if sound else None

    def rollouts(self, variant: str) -> int:
        if variant == "published":
            return sum(seed["trace"]["rollouts"] for seed in self.published)
        if variant == "bisection":
            return self.held_out["trace"]["rollouts"]
        return (self.guarded["finding"] if variant == "guarded" else self.guarded["ablation"][variant])["rollouts"]


def by_pair(results: dict[str, list[Any]], films: Sequence[Path]) -> list[PairResults]:
    """`results` holds, for each kind of input, what each of its jobs saved."""
    pairs: dict[tuple[str, ...], PairResults] = defaultdict(PairResults)
    for kind in ("held_out", "guarded"):
        for one in (one for saved in results[kind] for one in saved):
            setattr(pairs[tuple(one["pair"])], kind, one)
    for kind in ("published", "evaluated"):
        for one in (one for saved in results[kind] for one in saved):
            getattr(pairs[tuple(one["pair"])], kind).append(one)
    for folder, saved in zip(films, results["films"], strict=True):
        for number, names in enumerate(saved):
            pairs[tuple(names)].video = folder / f"{number}.mp4"
    return list(pairs.values())


def agent_label(agent: dict[str, Any]) -> str:
    if agent["papers"]:
        return "Meta Motivo S-1"
    name = agent["described"]["name"]
    if agent["body"] == "walker":
        return "the built-in walker" if name == "walker" else f"the walker agent {Path(name).name}"
    return f"the humanoid agent {Path(name).name} (not the paper's weights)"
