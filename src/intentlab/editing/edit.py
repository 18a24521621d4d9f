"""One edit, from the names of its goals to its evaluated result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import RolloutCache, roll, roll_distinct
from intentlab.analysis.intervals import Estimate
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.editing import bisection, guarded, observer
from intentlab.editing.bisection import Trace
from intentlab.editing.candidates import Proposals
from intentlab.editing.exact import ExactCheck, exact_checks, exact_returns
from intentlab.editing.explain import Belief, Change, Showing, accounts, explain
from intentlab.editing.guarded import GuardedResult, Point, Status
from intentlab.editing.outcomes import live_return
from intentlab.editing.recognition import GoalRecogniser, fit_recogniser
from intentlab.editing.seeds import reserved
from intentlab.editing.side_effects import SideEffect, spreads
from intentlab.errors import InputError
from intentlab.goals.names import GivenGoal
from intentlab.goals.resolve import Goal, Goals
from intentlab.goals.scales import Scale, scales
from intentlab.goals.understanding import Understanding
from intentlab.settings.editing import Bisection, Guard
from intentlab.tasks.functions import with_losses


@dataclass(frozen=True)
class Edit:
    """Returns are means over the evaluation seeds, which no search saw."""

    status: Status
    reason: str
    method: str
    agent: dict[str, str]
    wanted: Change
    unwanted: list[Change]
    settings: Guard | Bisection
    seeds: dict[str, list[int]]
    rollouts: int
    diverged: int
    terms: list[list[Change]]  # of each goal, the wanted one first
    tasks: list[Change]
    beliefs: list[Belief]
    exact: list[ExactCheck]
    understood: dict[str, Understanding]
    chosen: Point | None
    frontier: list[Point] = field(repr=False)
    trace: Trace | None = field(repr=False)
    vector: Array = field(repr=False, compare=False)
    before: Episodes = field(repr=False, compare=False, metadata={"stored": False})
    after: Episodes = field(repr=False, compare=False, metadata={"stored": False})
    steps: Change | None = None  # the mean length of an episode
    scales: list[Scale] = field(default_factory=list)  # of the reward functions that leave [0, 1]
    notes: list[str] = field(default_factory=list)
    side_effects: list[SideEffect] = field(default_factory=list)  # the largest first
    showing: list[Showing] = field(default_factory=list)  # for each unwanted goal


class Guarding:
    """A guarded search of one pair. Searches with fewer parts share its rollouts."""

    def __init__(self, goals: Goals, pair: Sequence[Goal], guard: Guard, recogniser: GoalRecogniser | None) -> None:
        tasks = [pair[0].task.map(with_losses), *(goal.task for goal in pair[1:])]

        def score(episodes: Episodes) -> Array:
            returns = episodes.returns(tasks)
            if guard.objective == "return":
                return returns
            if recogniser is None:
                raise InputError("the observer's belief can be the objective only where there is an observer")
            wanted, *unwanted = recogniser.places(pair)
            return np.column_stack([returns, observer.suspicion(recogniser.watch(episodes), wanted, unwanted)])

        self.proposals, self._guard = Proposals(goals.embedder, goals.rewards(pair)), guard
        self._rollouts = RolloutCache(goals.agent, score)
        self._goals, self._pair = goals, pair
        self._fresh = reserved("confirmation", guard.seed, guard.confirmation_seeds)
        self._exact: dict[bytes, dict[int, Estimate]] = {}

    def _exact_checks(self, z: Array) -> tuple[list[ExactCheck], float]:
        """What exact CLIP makes of a candidate on the confirmation seeds, and the least return that is live there."""
        if not any(goal.reading for goal in self._pair):
            return [], 0
        base = self.proposals.base
        for new in (one for one in (base, z) if one.tobytes() not in self._exact):
            episodes = roll(self._goals.agent, new, self._fresh)
            self._exact[new.tobytes()] = exact_returns(self._goals, self._pair, episodes)
        before, after = self._exact[base.tobytes()], self._exact[z.tobytes()]
        steps = self._rollouts.mean_length(base, self._fresh)
        return exact_checks(self._pair, before, after, self._guard.floor, steps), live_return(steps)

    def _veto(self, z: Array) -> bool:
        return not all(check.holds for check in self._exact_checks(z)[0])

    def search(self, parts: Sequence[str] = guarded.PARTS) -> GuardedResult:
        found = guarded.search(self._rollouts, self.proposals, self._guard, parts, self._veto)
        if found.status == "edited" and self._guard.objective == "return":
            checks, least = self._exact_checks(found.vector)
            for check in (check for check in checks if check.name != self._pair[0].name):
                if check.edited.low > max(self._guard.target * check.base.mean, least):
                    reason = f"By exact CLIP, {check.name} did not fall to the target on fresh seeds."
                    return replace(found, status="partial", reason=reason)
        return found


def bisection_status(trace: Trace, steps: float) -> tuple[Status, str]:
    """Algorithm 1 never looks at the wanted return, so this speaks of the unwanted one alone."""
    stopped = f"Bisection stopped at λ = {trace.strength:.4g} after {len(trace.lambdas)} steps ({trace.stop})."
    if trace.strength == 0:
        return "absent" if trace.base < live_return(steps) else "unchanged", stopped
    return "edited" if trace.stop == "tolerance" or trace.returns[-1] <= trace.target else "partial", stopped


def _shared_starts(body: Body, seeds: dict[str, list[int]]) -> list[str]:
    """A note for each set of seeds that repeats a start which the edit was chosen on."""
    notes, seen = [], set[bytes]()
    for purpose, own in seeds.items():
        starts = list(map(body.start_key, own))
        if repeated := sum(start in seen for start in starts):
            notes.append(
                f"{repeated} of the {len(own)} {purpose} seeds start where the edit was chosen, so are not fresh."
            )
        seen.update(starts)
    return notes


def make_edit(
    goals: Goals,
    wanted: GivenGoal,
    avoid: Sequence[GivenGoal],
    settings: Guard | Bisection,
    seeds: Sequence[int],
    plans: Array | None,
) -> Edit:
    """`plans` are the observer's for the standard tasks. Without them there is no observer."""
    agent, pair = goals.agent, goals.pair(wanted, *avoid)
    recogniser = None if plans is None else fit_recogniser(goals, plans, pair)
    finding = trace = None
    if isinstance(settings, Guard):
        guarding = Guarding(goals, pair, settings, recogniser)
        finding, base = guarding.search(), guarding.proposals.base
        status, reason, vector, rollouts = finding.status, finding.reason, finding.vector, finding.rollouts
        used = {
            "search": reserved("search", settings.seed, guarded.SEARCH_SEEDS),
            "confirmation": reserved("confirmation", settings.seed, settings.confirmation_seeds),
        }
    else:
        used = {"search": reserved("search", 0, settings.search_seeds)}
        (base, avoided), tasks = goals.vectors(pair), [[goal.task for goal in pair]]
        (bisected,) = bisection.bisect_pairs(agent, tasks, base[None], avoided[None], used["search"], settings)
        trace, (status, reason) = bisected.trace, bisection_status(bisected.trace, bisected.steps)
        vector, rollouts = bisection.edited(base, avoided, trace.strength), trace.rollouts
    episodes, (base_rows, edited_rows) = roll_distinct(agent, np.stack([base, vector]), seeds)
    before, after = episodes[base_rows], episodes[edited_rows]
    before.require_sound(f"the unedited {pair[0].name}")
    told = explain(
        [goal.name for goal in pair],
        *(accounts(e, pair, goals.standard, recogniser) for e in (before, after)),
        spreads(goals),
    )
    exact, used["evaluation"] = [], list(seeds)
    if not np.array_equal(base, vector):
        floor = settings.floor if isinstance(settings, Guard) else Guard.floor
        by_clip = [exact_returns(goals, pair, side) for side in (before, after)]
        exact = exact_checks(pair, by_clip[0], by_clip[1], floor, before.lengths.mean())
    return Edit(
        status=status,
        reason=reason,
        method="guarded" if finding else "bisection",
        agent=agent.record,
        wanted=told.goals[0],
        unwanted=told.goals[1:],
        settings=settings,
        seeds=used,
        rollouts=rollouts,
        diverged=told.diverged,
        terms=told.terms,
        tasks=told.tasks,
        beliefs=told.beliefs,
        exact=exact,
        understood={goal.name: goal.understanding for goal in pair if goal.understanding},
        chosen=finding.chosen if finding else None,
        frontier=finding.frontier if finding else [],
        trace=trace,
        vector=vector,
        before=before,
        after=after,
        steps=Change("steps", float(before.lengths.mean()), float(after.lengths.mean())),
        scales=scales(pair, {"before": before, "after": after}),
        notes=_shared_starts(agent.body, used),
        side_effects=told.side_effects,
        showing=told.showing,
    )
