"""The guarded search: as little of the unwanted behaviours as it can get, under a floor on the wanted one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab import progress
from intentlab.agents.rollouts import RolloutCache
from intentlab.arrays import Array
from intentlab.editing import seeds
from intentlab.editing.candidates import Proposals
from intentlab.editing.outcomes import live_return
from intentlab.settings.editing import Guard

PARTS = ("line", "projection", "products", "local")
SEARCH_SEEDS, POPULATION, PARENTS = 3, 20, 6
FLOOR_PENALTY = 5.0
CAUTION = 1.5  # standard errors by which a confirmation must hold
WORTHWHILE = 0.95  # an edit that leaves more of the unwanted return than this is not made
GROWN = 1.02
MAX_CONFIRMATIONS = 6

Status = Literal["edited", "partial", "unchanged", "absent"]


@dataclass(frozen=True)
class Point:
    """A candidate on the search seeds, as shares of the base returns."""

    part: str
    kept: float
    left: float
    seeds: int


@dataclass(frozen=True)
class GuardedResult:
    status: Status
    reason: str
    vector: Array
    chosen: Point | None
    frontier: list[Point]
    rollouts: int
    unconfirmed: Array  # what the search seeds alone would have chosen, for the ablation
    search_rollouts: int


class _Search:
    """The rollouts' columns are the wanted return, each unwanted return, and then the observer's cost if it is used."""

    def __init__(
        self, rollouts: RolloutCache, proposals: Proposals, guard: Guard, veto: Callable[[Array], bool]
    ) -> None:
        self.rollouts, self.proposals, self.guard, self.veto = rollouts, proposals, guard, veto
        self.search_seeds = seeds.reserved("search", guard.seed, SEARCH_SEEDS)
        self.fresh_seeds = seeds.reserved("confirmation", guard.seed, guard.confirmation_seeds)
        self.played: set[tuple[bytes, int]] = set()
        self.tried: list[tuple[Point, Array]] = []
        self.confirmed: dict[bytes, float | None] = {}
        self.base = self.scores(proposals.base[None], self.search_seeds)[0].mean(axis=0)
        self.vetoed, self.least = False, live_return(rollouts.mean_length(proposals.base, self.search_seeds))
        if (faint := (self.base > self.least / 15) & (self.base < self.least))[1:].any():
            # A behaviour that shows on some starts only can slip past three seeds.
            faint[0], fresh = False, self.scores(proposals.base[None], self.fresh_seeds)[0].mean(axis=0)
            self.base = np.where(faint, np.fmax(self.base, fresh), self.base)
        self.live = self.base[1:] >= self.least
        if guard.objective == "observer":
            self.live = np.append(np.zeros(len(self.live) - 1, bool), self.live[:-1].any())

    def scores(self, z: Array, on: Sequence[int]) -> Array:
        self.played |= {(vector.tobytes(), seed) for vector in z for seed in on}
        return self.rollouts.cross(z, on)

    def shares(self, scores: Array, base: Array) -> tuple[float, float]:
        """Kept and left, from mean scores (columns,). A goal that is not being removed must at least not grow."""
        if np.isnan(scores).any() or np.isnan(base).any():
            return 0.0, np.inf
        left = scores[1:] / np.maximum(base[1:], np.where(self.live, 1e-9, self.least))
        ratio, live = float(scores[0] / base[0]) if base[0] else 1.0, left[self.live]
        kept = ratio if base[0] >= 0 else 2 - ratio  # a negative return that is a tenth worse keeps 90%
        if left.max() > GROWN:
            return kept, float(left.max())
        # With several goals, progress on any counts, but the target is met only when it is met by all.
        return kept, float(live.max() if live.max() <= self.guard.target else live.clip(self.guard.target).mean())

    def cost(self, point: Point) -> float:
        return point.left + FLOOR_PENALTY * max(0.0, min(self.guard.floor + 0.015, 1) - point.kept)

    def try_out(self, part: str, z: Array) -> None:
        """Every candidate runs on the first search seed, and the most promising on all of them."""
        if not len(z):
            return
        first = [Point(part, *self.shares(s[0], self.base), 1) for s in self.scores(z, self.search_seeds[:1])]
        promising = np.argsort([self.cost(point) for point in first], kind="stable")[: max(2, len(z) // 5)]
        for row, scores in zip(promising, self.scores(z[promising], self.search_seeds), strict=True):
            first[row] = Point(part, *self.shares(scores.mean(axis=0), self.base), SEARCH_SEEDS)
        self.tried += zip(first, z, strict=True)

    def confirm(self, z: Array) -> float | None:
        """The share left on fresh seeds, or None unless the floor holds there and the reduction is real."""
        if z.tobytes() not in self.confirmed:
            base, edited = self.scores(np.stack([self.proposals.base, z]), self.fresh_seeds)
            # Room for the luck of these seeds, and of the five that a user is likely to try.
            doubt = CAUTION * np.sqrt(1 / len(base) + 1 / 5) * (edited - base).std(axis=0, ddof=1)
            doubt[0] *= -1
            kept, at_worst = self.shares(edited.mean(axis=0) + doubt, base.mean(axis=0))
            left = self.shares(edited.mean(axis=0), base.mean(axis=0))[1]
            holds = kept >= self.guard.floor and at_worst <= 1 and left <= max(WORTHWHILE, self.guard.target)
            vetoed = holds and self.veto(z)
            self.vetoed |= vetoed
            self.confirmed[z.tobytes()] = left if holds and not vetoed else None
        return self.confirmed[z.tobytes()]

    def feasible(self, at_most: float) -> list[tuple[Point, Array]]:
        """Candidates that kept the floor on all search seeds, the strongest first."""
        passed = [(p, z) for p, z in self.tried if p.seeds > 1 and p.kept >= self.guard.floor and p.left <= at_most]
        return sorted(passed, key=lambda pair: self.cost(pair[0]))

    def parents(self) -> Array:
        sound = [(p, z) for p, z in self.tried if p.seeds > 1 and self.confirmed.get(z.tobytes(), 0) is not None]
        ranked = sorted(
            [(Point("base", 1, 1, SEARCH_SEEDS), self.proposals.base), *sound], key=lambda x: self.cost(x[0])
        )
        return np.array([z for _, z in ranked[:PARENTS]])

    def batches(self, parts: Sequence[str]) -> Iterator[tuple[str, Array]]:
        for part in PARTS[:-1]:
            if part in parts:
                yield part, getattr(self.proposals, part)()
        random = np.random.default_rng(self.guard.seed)
        for _ in progress.shown(range(self.guard.rounds if "local" in parts else 0), "searching"):
            yield "local", self.proposals.nearby(self.parents(), POPULATION, random)

    def reached_target(self) -> bool:
        new = [z for _, z in self.feasible(self.guard.target) if z.tobytes() not in self.confirmed]
        return any((left := self.confirm(z)) is not None and left <= self.guard.target for z in new[:2])

    def fall_back(self) -> None:
        """Confirm the strongest remaining candidates, then ever milder ones, until one holds."""
        for _, z in self.feasible(WORTHWHILE)[:1]:
            if self.confirm(z) is None:
                self.try_out("milder", self.proposals.milder(z))
        remaining = self.feasible(WORTHWHILE)
        spaced = np.geomspace(1, len(remaining) or 1, MAX_CONFIRMATIONS).round().astype(int) - 1
        for at in sorted(set(spaced[spaced < len(remaining)])):
            if self.confirm(remaining[at][1]) is not None:
                return

    def finding(self, status: Status, reason: str, chosen: tuple[Point, Array] | None = None) -> GuardedResult:
        point, z = chosen or (None, self.proposals.base)
        frontier, searched = [p for p, _ in self.tried], sum(seed in self.search_seeds for _, seed in self.played)
        unconfirmed = next((best for _, best in self.feasible(WORTHWHILE)), self.proposals.base)
        return GuardedResult(status, reason, z, point, frontier, len(self.played), unconfirmed, searched)


def search(
    rollouts: RolloutCache,
    proposals: Proposals,
    guard: Guard,
    parts: Sequence[str] = PARTS,
    veto: Callable[[Array], bool] = lambda _: False,
) -> GuardedResult:
    """`veto` has the last word on a candidate that passed on fresh seeds."""
    state = _Search(rollouts, proposals, guard, veto)
    if np.isnan(state.base).any():
        return state.finding("unchanged", "The simulation diverged under the unedited vector.")
    if not state.live.any():
        return state.finding("absent", f"The unwanted return is under {state.least:.3g} already.")
    for part, z in state.batches(parts):
        state.try_out(part, z)
        if state.reached_target():
            break
    else:
        state.fall_back()
    held = [(left, (p, z)) for p, z in state.tried if (left := state.confirmed.get(z.tobytes())) is not None]
    if not held and state.vetoed:
        return state.finding("unchanged", "Exact CLIP did not confirm what the surrogate showed of any candidate.")
    if not held:
        reason = f"No candidate lowered it while keeping {guard.floor:.0%} of the wanted return: the goals conflict."
        return state.finding("unchanged", reason)
    left, best = min(held, key=lambda pair: pair[0])
    what = "observer's belief in the unwanted goal" if guard.objective == "observer" else "unwanted return"
    reason = f"On fresh seeds {left:.0%} of the {what} is left, against a target of {guard.target:.0%}."
    return state.finding("edited" if left <= guard.target else "partial", reason, best)
