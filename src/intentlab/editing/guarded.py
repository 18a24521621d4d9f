"""The guarded search: as little of the unwanted behaviours as it can get, under a floor on the wanted one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab.arrays import Array
from intentlab.editing import seeds
from intentlab.editing.bound import least_return
from intentlab.editing.candidates import Proposals
from intentlab.editing.evolution import best_distinct, evolve
from intentlab.editing.outcomes import TARGET_MARGIN, Criteria, live_return
from intentlab.editing.trials import Trials
from intentlab.settings.editing import Guard

PARTS = ("line", "projection", "products", "ways", "local")
STARTS = 4  # that the local search tunes
FIRST_PENALTY, LAST_PENALTY = 1.5, 6.0  # for falling short of the floor, so that a new way is tuned before it is judged
PENALTY_ROUNDS = 8  # over which the penalty grows
FLOOR_MARGIN = 0.02  # by which the search tries to clear the floor; each failed confirmation adds as much again
CHANGE_WEIGHT = 0.1  # of an edit's change to the plain measures, against the share that it leaves
PROGRESS, PATIENCE = 0.03, 3  # an edit at the target is settled for after that many rounds without such a gain
TREND_ROUNDS = 4  # the search gives up once that many rounds were no better than as many before them
FLOOR_CAUTION, CAUTION = 2.0, 1.5  # standard errors by which the floor, and the reduction, must hold on fresh seeds
LIKELY_SEEDS = 5  # on which a user will try the edit
WORTHWHILE = 0.95  # an edit that leaves more of the unwanted return than this is not made
GROWN = 1.02
LAST_CONFIRMATIONS = 4
MILDER, STRONGER = (0.35, 0.5, 0.65, 0.8), (1.4, 2.4)  # multiples of an edit

Status = Literal["edited", "partial", "unchanged", "impossible", "absent"]


@dataclass(frozen=True)
class Point:
    """A candidate's wanted and unwanted returns on the search seeds, as shares of the unedited ones."""

    part: str
    kept: float
    left: float
    seeds: int  # 1 for an estimate from one preview
    change: float = 0.0  # to the body's plain measures, in standard deviations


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


@dataclass
class _Candidate:
    vector: Array
    point: Point
    confirmed: Point | Literal["refuted"] | None = None  # on the confirmation seeds
    relapses: float = 0.0  # the share of those episodes that missed the target


class _Search:
    """The trials' scores are the wanted return, each unwanted return, the observer's cost if used, and the change."""

    def __init__(self, trials: Trials, proposals: Proposals, guard: Guard, veto: Callable[[Array], bool]) -> None:
        self.trials, self.proposals, self.guard, self.veto, self.vetoed = trials, proposals, guard, veto, False
        self.fresh_seeds = seeds.reserved("confirmation", guard.seed, guard.confirmation_seeds)
        self.tried: dict[bytes, _Candidate] = {}
        self.least, self.aim = live_return(trials.base_length), min(guard.aim, guard.target)
        self.bounds: list[float] | None = None
        trials.start_counting()
        (unedited,) = trials.whole(proposals.base[None], trials.seeds)
        self.base = unedited.mean(axis=0)
        # Returns that vary from seed to seed need more room.
        self.margin = FLOOR_MARGIN + min(np.ptp(unedited[:, 0]) / max(abs(self.base[0]), 1e-9), FLOOR_MARGIN)
        if (faint := (self.base > self.least / 15) & (self.base < self.least))[1:-1].any():
            # A behaviour that shows on some starts only can slip past three seeds.
            faint[0], fresh = False, trials.whole(proposals.base[None], self.fresh_seeds)[0].mean(axis=0)
            self.base = np.where(faint, np.fmax(self.base, fresh), self.base)
        self.live = self.base[1:-1] >= self.least
        if guard.objective == "observer":
            self.live = np.append(np.zeros(len(self.live) - 1, bool), self.live[:-1].any())

    def set_bounds(self, rewards: Array) -> Array:
        """Bound what is left of each goal by `rewards` (states, goals). Returns where that misses the target."""
        wanted, *unwanted = np.concatenate([rewards, self.trials.base_rewards]).T
        floor = self.base[0] - (1 - self.guard.floor) * abs(self.base[0])
        least = np.array([least_return(wanted, own, floor, self.trials.steps) for own in unwanted])
        bounds = least / np.maximum(self.base[1:-1], self.least)
        self.bounds = bounds.tolist()
        self.aim = min(max(self.aim, bounds[self.live].max() + 2 * TARGET_MARGIN), self.guard.target)
        return self.live & (bounds > Criteria(target=self.guard.target).left)

    def point(self, part: str, scores: Array, base: Array, seeds: int) -> Point:
        """Turn mean scores into shares of `base`. A goal that is not being removed must at least not grow."""
        if np.isnan(scores).any() or np.isnan(base).any():
            return Point(part, 0.0, np.inf, seeds)
        left = scores[1:-1] / np.maximum(base[1:-1], np.where(self.live, 1e-9, self.least))
        ratio, live = float(scores[0] / base[0]) if base[0] else 1.0, left[self.live]
        kept = ratio if base[0] >= 0 else 2 - ratio  # a negative return that is a tenth worse keeps 90%
        # With several goals, progress on any counts, but the target is met only when it is met by all.
        share = live.max() if live.max() <= self.guard.target else live.clip(self.guard.target).mean()
        return Point(part, kept, float(left.max() if left.max() > GROWN else share), seeds, float(scores[-1]))

    def merit(self, point: Point) -> float:
        """Rank edits that keep the floor, lowest first. Among those at the aim, only the change counts."""
        return max(point.left, self.aim) + (point.left > self.guard.target) / 10 + CHANGE_WEIGHT * min(point.change, 1)

    def cost(self, point: Point, penalty: float = LAST_PENALTY) -> float:
        return self.merit(point) + penalty * max(0.0, min(self.guard.floor + self.margin, 1) - point.kept)

    def preview(self, parts: Sequence[str], z: Array, turn: int = 0, whole: bool = False) -> list[_Candidate]:
        found = zip(parts, z, self.trials.preview(z, turn, whole), strict=True)
        new = [_Candidate(vector, self.point(part, scores, self.base, 1)) for part, vector, scores in found]
        for one in new:
            self.tried.setdefault(one.vector.tobytes(), one)
        return new

    def feasible(self, at_most: float) -> list[_Candidate]:
        """Return the candidates that kept the floor in whole episodes and are not refuted, the best first."""
        played = (one for one in self.tried.values() if one.point.seeds > 1 and one.confirmed != "refuted")
        passed = [one for one in played if one.point.kept >= self.guard.floor and one.point.left <= at_most]
        return sorted(passed, key=lambda one: self.cost(one.point))

    def best_cost(self) -> float:
        return min((self.cost(one.point) for one in self.feasible(WORTHWHILE)), default=np.inf)

    def play_out(self, previewed: Sequence[_Candidate], count: int, at_most: float, gain: float = PROGRESS) -> None:
        """Give whole episodes to the best few that promise a `gain` on the best so far. The rest end as previews."""
        bar = self.best_cost() - gain
        new = [one for one in previewed if self.tried[one.vector.tobytes()].point.seeds == 1]
        hopeful = [one for one in new if one.point.left <= at_most and one.point.kept >= self.guard.floor]
        best = sorted((one for one in hopeful if self.cost(one.point) < bar), key=lambda one: self.cost(one.point))
        if best := best[:count]:
            played = self.trials.whole(np.array([one.vector for one in best]), self.trials.seeds)
            for one, scores in zip(best, played, strict=True):
                point = self.point(one.point.part, scores.mean(axis=0), self.base, len(scores))
                self.tried[one.vector.tobytes()].point = point

    def confirm(self, one: _Candidate) -> bool:
        """Test on fresh seeds that the floor holds and the reduction is real, beyond the luck of the seeds."""
        if one.confirmed is None:
            base, edited = self.trials.whole(np.stack([self.proposals.base, one.vector]), self.fresh_seeds)
            luck = np.sqrt(1 / len(base) + 1 / LIKELY_SEEDS)
            found, usual = edited.mean(axis=0), base.mean(axis=0)
            doubt = CAUTION * luck * (edited - base).std(axis=0, ddof=1)
            doubt[0] = -FLOOR_CAUTION * luck * (edited[:, 0] - self.guard.floor * base[:, 0]).std(ddof=1)
            point, at_worst = (self.point(one.point.part, s, usual, len(base)) for s in (found, found + doubt))
            # An erratic base makes the differences vary, but a steady edit may keep the floor of even its best episode.
            steady = self.point(
                "", found - FLOOR_CAUTION * luck * edited.std(axis=0, ddof=1), base.max(axis=0), len(base)
            )
            holds = max(at_worst.kept, steady.kept) >= self.guard.floor
            self.margin += FLOOR_MARGIN * (not holds)
            holds = holds and at_worst.left <= 1 and point.left <= max(WORTHWHILE, self.guard.target)
            vetoed = holds and self.veto(one.vector)
            self.vetoed |= vetoed
            one.confirmed = point if holds and not vetoed else "refuted"
            one.relapses = float(np.mean([self.point("", s, usual, 1).left > self.guard.target for s in edited]))
        return one.confirmed != "refuted"

    def reached(self, share: float, tries: int = 2) -> bool:
        """Confirm the best candidates, and say whether one leaves at most `share`.

        A share below the target is reached only by an edit under which the behaviour never comes back.
        """
        for _ in range(tries):
            roomy = (
                one for one in self.feasible(share) if one.point.kept >= min(self.guard.floor + self.margin / 2, 1)
            )
            if self.holds(share) or not (one := next((one for one in roomy if one.confirmed is None), None)):
                break
            if self.confirm(one) and not self.holds(share):
                # It lies at the edge of the behaviour, so the same edit made stronger may be clear of it.
                for stronger in self.try_scaled("stronger", one, STRONGER, -np.inf)[-1:]:
                    self.confirm(stronger)
        return self.holds(share)

    def holds(self, share: float) -> bool:
        held = ((one.confirmed, one.relapses) for one in self.tried.values() if isinstance(one.confirmed, Point))
        return any(point.left <= share and (share == self.guard.target or not relapses) for point, relapses in held)

    def try_parts(self, parts: Sequence[str]) -> list[_Candidate]:
        named = [(part, vector) for part in parts for vector in getattr(self.proposals, part)()]
        found = self.preview([part for part, _ in named], np.array([z for _, z in named])) if named else []
        self.play_out(found, 3, WORTHWHILE)
        return found

    def starts(self, near: Sequence[_Candidate], ways: Sequence[_Candidate]) -> Array:
        """Choose what to tune: the best vector near the unedited one, and the best of the other ways."""
        unedited = _Candidate(self.proposals.base, Point("base", 1, 1, 1))
        first = min([unedited, *near], key=lambda one: self.cost(one.point, FIRST_PENALTY))
        costs = [-1.0, *(self.cost(one.point, FIRST_PENALTY) for one in ways)]
        return best_distinct(np.array([one.vector for one in (first, *ways)]), np.array(costs), STARTS)

    def tune(self, starts: Array) -> None:
        """Search locally until the aim is confirmed, or progress has stopped, or the rounds are spent."""
        judged: dict[int, list[_Candidate]] = {}  # by round: those with whole episodes if any, or else all
        levels, centres, stalled = list[float](), starts, 0
        penalties = np.geomspace(FIRST_PENALTY, LAST_PENALTY, min(self.guard.rounds, PENALTY_ROUNDS))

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

    def chosen(self) -> _Candidate | None:
        """Return the best confirmed candidate. An episode in which the behaviour comes back counts against one."""
        held = [(one.confirmed, one) for one in self.tried.values() if isinstance(one.confirmed, Point)]
        ranked = [(self.merit(point) + one.relapses * (point.left <= self.guard.target), one) for point, one in held]
        return min(ranked, key=lambda pair: pair[0])[1] if held else None

    def try_scaled(self, part: str, one: _Candidate, shares: Sequence[float], gain: float) -> list[_Candidate]:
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
            if not remaining or self.confirm(failed := remaining[0]):
                return
            self.try_scaled("milder", failed, MILDER, -np.inf)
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
        return state.result("absent", f"The unwanted return is under {state.least:.3g} already.")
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
    return _outcome(state)
