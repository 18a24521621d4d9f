"""Judging the guarded search's candidates by the floor, the target and the aim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from intentlab.arrays import Array
from intentlab.editing import seeds
from intentlab.editing.bound import least_return
from intentlab.editing.candidates import Proposals
from intentlab.editing.outcomes import TARGET_MARGIN, Criteria, live_return
from intentlab.editing.trials import Trials
from intentlab.settings.editing import Guard

PENALTY = 6.0  # for each share of the wanted return by which a candidate falls short of the floor
PROGRESS = 0.03  # the least fall in cost for which a candidate gets whole episodes
FLOOR_MARGIN = 0.02  # by which the search tries to clear the floor; each failed confirmation adds as much again
CHANGE_WEIGHT = 0.1  # of an edit's change to the plain measures, against the share that it leaves
FLOOR_CAUTION, CAUTION = 2.0, 1.5  # standard errors by which the floor, and the reduction, must hold on fresh seeds
LIKELY_SEEDS = 5  # on which a user will try the edit
WORTHWHILE = 0.95  # an edit that leaves more of the unwanted return than this is not made
GROWN = 1.02


@dataclass(frozen=True)
class Point:
    """A candidate's wanted and unwanted returns on the search seeds, as shares of the unedited ones."""

    part: str
    kept: float
    left: float
    seeds: int  # 1 for an estimate from one preview
    change: float = 0.0  # to the body's plain measures, in standard deviations


@dataclass
class Candidate:
    vector: Array
    point: Point
    confirmed: Point | Literal["refuted"] | None = None  # on the confirmation seeds
    relapses: float = 0.0  # the share of those episodes that missed the target
    approved: bool = False  # by the veto


class Shortlist:
    """Takes candidates from previews through whole episodes to a confirmation, and remembers how each fared.

    The trials' scores are the wanted return, each unwanted return, the observer's cost if it is used, and the change.
    """

    def __init__(self, trials: Trials, proposals: Proposals, guard: Guard, veto: Callable[[Array], bool]) -> None:
        self.trials, self.proposals, self.guard, self.veto, self.vetoed = trials, proposals, guard, veto, False
        self.fresh_seeds = seeds.reserved("confirmation", guard.seed, guard.confirmation_seeds)
        self.tried: dict[bytes, Candidate] = {}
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

    def cost(self, point: Point, penalty: float = PENALTY) -> float:
        return self.merit(point) + penalty * max(0.0, min(self.guard.floor + self.margin, 1) - point.kept)

    def preview(self, parts: Sequence[str], z: Array, turn: int = 0, whole: bool = False) -> list[Candidate]:
        found = zip(parts, z, self.trials.preview(z, turn, whole), strict=True)
        new = [Candidate(vector, self.point(part, scores, self.base, 1)) for part, vector, scores in found]
        for one in new:
            self.tried.setdefault(one.vector.tobytes(), one)
        return new

    def feasible(self, at_most: float) -> list[Candidate]:
        """Return the candidates that kept the floor in whole episodes and are not refuted, the best first."""
        played = (one for one in self.tried.values() if one.point.seeds > 1 and one.confirmed != "refuted")
        passed = [one for one in played if one.point.kept >= self.guard.floor and one.point.left <= at_most]
        return sorted(passed, key=lambda one: self.cost(one.point))

    def best_cost(self) -> float:
        return min((self.cost(one.point) for one in self.feasible(WORTHWHILE)), default=np.inf)

    def play_out(self, previewed: Sequence[Candidate], count: int, at_most: float, gain: float = PROGRESS) -> None:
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

    def confirm(self, one: Candidate) -> bool:
        """Test on fresh seeds that the floor holds and the reduction is real, beyond the luck of the seeds."""
        if one.confirmed is None:
            base, edited = self.trials.whole(np.stack([self.proposals.base, one.vector]), self.fresh_seeds)
            luck = np.sqrt(1 / len(base) + 1 / LIKELY_SEEDS)
            found, usual = edited.mean(axis=0), base.mean(axis=0)
            doubt = CAUTION * luck * (edited - base).std(axis=0, ddof=1)
            doubt[0] = -FLOOR_CAUTION * luck * (edited[:, 0] - self.guard.floor * base[:, 0]).std(ddof=1)
            point, at_worst = (self.point(one.point.part, s, usual, len(base)) for s in (found, found + doubt))
            # An erratic base makes the differences vary, but a steady edit may keep the floor of even its best episode.
            unlucky = found - FLOOR_CAUTION * luck * edited.std(axis=0, ddof=1)
            steady = self.point(one.point.part, unlucky, base.max(axis=0), len(base))
            holds = max(at_worst.kept, steady.kept) >= self.guard.floor
            self.margin += FLOOR_MARGIN * (not holds)
            holds = holds and at_worst.left <= 1 and point.left <= max(WORTHWHILE, self.guard.target)
            one.confirmed = point if holds else "refuted"
            one.relapses = float(np.mean([self.point("", s, usual, 1).left > self.guard.target for s in edited]))
        return one.confirmed != "refuted"

    def holds(self, share: float) -> bool:
        """Whether a confirmed edit leaves at most `share`. Below the target, it must also never relapse."""
        held = ((one.confirmed, one.relapses) for one in self.tried.values() if isinstance(one.confirmed, Point))
        return any(point.left <= share and (share == self.guard.target or not relapses) for point, relapses in held)

    def approve(self) -> None:
        """Put the best confirmed candidates to the veto until one passes. A veto is costly, so no others meet it."""
        while (best := self.chosen()) and not best.approved:
            if self.veto(best.vector):
                best.confirmed, self.vetoed = "refuted", True
            else:
                best.approved = True

    def chosen(self) -> Candidate | None:
        """Return the best confirmed candidate. An episode in which the behaviour comes back counts against one."""
        held = [(one.confirmed, one) for one in self.tried.values() if isinstance(one.confirmed, Point)]
        ranked = [(self.merit(point) + one.relapses * (point.left <= self.guard.target), one) for point, one in held]
        return min(ranked, key=lambda pair: pair[0])[1] if held else None
