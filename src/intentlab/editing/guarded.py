"""The guarded search: as little of the unwanted behaviours as it can get, under a floor on the wanted one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab.arrays import Array
from intentlab.editing.candidates import Proposals
from intentlab.editing.evolution import best_distinct, evolve
from intentlab.editing.outcomes import nothing_to_remove
from intentlab.editing.shortlist import (
    CHANGE_WEIGHT,
    FLOOR_MARGIN,
    PENALTY,
    PROGRESS,
    WORTHWHILE,
    Candidate,
    Point,
    Shortlist,
)
from intentlab.editing.trials import Trials
from intentlab.settings.editing import Guard

PARTS = ("line", "projection", "products", "ways", "local")
STARTS = 4  # that the local search tunes
FIRST_PENALTY, PENALTY_ROUNDS = 1.5, 8  # the penalty starts low, so that a new way is tuned before it is judged
PATIENCE = 3  # rounds without progress, after which an edit at the target is settled for
TREND_ROUNDS = 4  # the search gives up once that many rounds were no better than as many before them
LAST_CONFIRMATIONS = 4
MILDER, STRONGER = (0.35, 0.5, 0.65, 0.8), (1.4, 2.4)  # multiples of an edit

Status = Literal["edited", "partial", "unchanged", "impossible", "absent"]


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
    bounds: list[float] | None = None  # for each unwanted goal, the least share that any edit can leave


class _Search(Shortlist):
    """The stages of the search, which decide what is tried next."""

    def reached(self, share: float, tries: int = 2) -> bool:
        """Confirm the best candidates, and say whether one leaves at most `share`."""
        for _ in range(tries):
            least = min(self.guard.floor + self.margin / 2, 1)
            waiting = [one for one in self.feasible(share) if one.confirmed is None and one.point.kept >= least]
            if self.holds(share) or not waiting:
                break
            if self.confirm(one := waiting[0]) and not self.holds(share):
                # It lies at the edge of the behaviour, so the same edit made stronger may be clear of it.
                for stronger in self.try_scaled("stronger", one, STRONGER, -np.inf)[-1:]:
                    self.confirm(stronger)
            if self.holds(share):
                self.approve()
        return self.holds(share)

    def try_parts(self, parts: Sequence[str]) -> list[Candidate]:
        named = [(part, vector) for part in parts for vector in getattr(self.proposals, part)()]
        found = self.preview([part for part, _ in named], np.array([z for _, z in named])) if named else []
        self.play_out(found, 3, WORTHWHILE)
        return found

    def starts(self, near: Sequence[Candidate], ways: Sequence[Candidate]) -> Array:
        """Choose what to tune: the best vector near the unedited one, and the best of the other ways."""
        unedited = Candidate(self.proposals.base, Point("base", 1, 1, 1))
        first = min([unedited, *near], key=lambda one: self.cost(one.point, FIRST_PENALTY))
        costs = [-1.0, *(self.cost(one.point, FIRST_PENALTY) for one in ways)]
        return best_distinct(np.array([one.vector for one in (first, *ways)]), np.array(costs), STARTS)

    def tune(self, starts: Array) -> None:
        """Search locally until the aim is confirmed, or progress has stopped, or the rounds are spent."""
        judged: dict[int, list[Candidate]] = {}  # by round: those with whole episodes if any, or else all
        levels, centres, stalled = list[float](), starts, 0
        penalties = np.geomspace(FIRST_PENALTY, PENALTY, min(self.guard.rounds, PENALTY_ROUNDS))

        def costs_of(z: Array, at: int, whole: bool) -> Array:
            judged[at] = self.preview(["local"] * len(z), z, at + 1, whole)
            if not whole:
                levels.append(min(self.cost(one.point) for one in judged[at]))
            return np.array([self.cost(one.point, penalties[min(at, len(penalties) - 1)]) for one in judged[at]])

        random = np.random.default_rng(self.guard.seed)
        rounds = evolve(starts, self.proposals, costs_of, self.guard.rounds, self.trials.population, random)
        for at, centres in enumerate(rounds):  # noqa: B007
            before = self.best_cost()
            self.play_out(judged[at], 2, self.guard.target)
            stalled = stalled + 1 if self.best_cost() > before - PROGRESS else 0
            if self.reached(self.aim, 1) or (stalled >= PATIENCE and self.reached(self.guard.target, 1)):
                return
            earlier, recent = levels[-2 * TREND_ROUNDS : -TREND_ROUNDS], levels[-TREND_ROUNDS:]
            if len(earlier) == TREND_ROUNDS and np.mean(recent) > np.mean(earlier) - PROGRESS / 2:
                break
        self.play_out(self.preview(["local"], centres[:1]), 1, WORTHWHILE, -np.inf)
        self.play_out([one for own in list(judged.values())[-TREND_ROUNDS:] for one in own], 3, WORTHWHILE, 0)

    def try_scaled(self, part: str, one: Candidate, shares: Sequence[float], gain: float) -> list[Candidate]:
        """Try those `shares` of an edit, and return the feasible ones, the least changed first."""
        scaled = self.preview([part] * len(shares), self.proposals.scaled(one.vector, shares))
        self.play_out(scaled, 2, WORTHWHILE, gain)
        own = {new.vector.tobytes() for new in scaled}
        passed = (new for new in self.feasible(WORTHWHILE) if new.vector.tobytes() in own)
        return sorted(passed, key=lambda new: new.point.change)

    def finish(self) -> None:
        """Confirm the best candidates that remain, and then milder or safer ones, until one holds."""
        remaining = self.feasible(WORTHWHILE)
        for _ in range(LAST_CONFIRMATIONS):
            if not remaining:
                return
            if self.confirm(failed := remaining[0]):
                self.approve()
            if failed.confirmed != "refuted":
                return
            self.try_scaled("milder", failed, MILDER, -np.inf)
            self.play_out(list(self.tried.values()), 2, WORTHWHILE, 0)
            kept, change = failed.point.kept + FLOOR_MARGIN / 2, MILDER[-1] * failed.point.change
            remaining = [one for one in self.feasible(WORTHWHILE) if one.point.kept > kept or one.point.change < change]

    def soften(self) -> None:
        """Look between the unedited vector and an edit at the aim, for one that does as well and changes less."""
        if (best := self.chosen()) and best.point.left <= self.aim:
            milder = self.try_scaled("milder", best, MILDER, CHANGE_WEIGHT * best.point.change / 5)
            for one in [one for one in milder if one.point.left <= self.aim][:1]:
                self.confirm(one)

    def result(self, status: Status, reason: str) -> GuardedResult:
        best, base = self.chosen(), self.proposals.base
        played = (one for one in self.tried.values() if one.point.seeds > 1 and one.point.left <= WORTHWHILE)
        passed = [one for one in played if one.point.kept >= self.guard.floor]
        return GuardedResult(
            status,
            reason,
            vector=best.vector if best else base,
            chosen=best.point if best else None,
            frontier=[one.point for one in self.tried.values()],
            rollouts=self.trials.rollouts(),
            unconfirmed=min(passed, key=lambda one: self.merit(one.point)).vector if passed else base,
            search_rollouts=self.trials.rollouts(apart_from=self.fresh_seeds),
            bounds=self.bounds,
        )


def _outcome(state: _Search) -> GuardedResult:
    guard, best = state.guard, state.chosen()
    if best and isinstance(best.confirmed, Point):
        what = "the observer's belief in the unwanted goal" if guard.objective == "observer" else "the unwanted return"
        lowered = f"On {guard.confirmation_seeds} confirmation seeds the edit lowered {what}"
        if best.confirmed.left <= guard.target:
            return state.result("edited", f"{lowered} to the target of {guard.target:.0%} or less.")
        return state.result("partial", f"{lowered}, but not to the target of {guard.target:.0%}.")
    if state.vetoed:
        return state.result("unchanged", "Exact CLIP did not confirm what the surrogate showed of any candidate.")
    reason = (
        f"The search found nothing that lowers the unwanted return and keeps {guard.floor:.0%} of the wanted one. "
        "The rewards do not rule that out, so more rounds or a lower floor may help."
    )
    return state.result("unchanged", reason)


def search(
    trials: Trials,
    proposals: Proposals,
    guard: Guard,
    rewards: Array,
    parts: Sequence[str] = PARTS,
    veto: Callable[[Array], bool] = lambda _: False,
) -> GuardedResult:
    """Search for an edit. `rewards` (states, goals) are those of the inference states, which bound what is possible.

    `veto` has the last word on a candidate that passed on fresh seeds.
    """
    state = _Search(trials, proposals, guard, veto)
    if np.isnan(state.base).any():
        return state.result("unchanged", "The simulation diverged under the unedited vector.")
    if not state.live.any():
        return state.result("absent", nothing_to_remove(trials.base_length))
    if guard.objective == "return" and (state.set_bounds(rewards) == state.live).all():
        least = min(bound for bound, live in zip(state.bounds or (), state.live, strict=True) if live)
        reason = (
            f"The goals conflict. In every state that the agent knows they overlap so far that keeping "
            f"{guard.floor:.0%} of the wanted return leaves at least {least:.0%} of the unwanted one, against a target "
            f"of {guard.target:.0%}. Lower the floor or raise the target."
        )
        return state.result("impossible", reason)
    near = state.try_parts([part for part in PARTS[:3] if part in parts])
    if not state.reached(state.aim):
        ways = state.try_parts(["ways"] if "ways" in parts else [])
        if not state.reached(state.aim) and "local" in parts:
            state.tune(state.starts(near, ways))
    if not state.holds(state.aim):
        state.finish()
    state.soften()
    state.approve()
    return _outcome(state)
