"""One edit, from the names of its goals to its evaluated result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from intentlab.agents.rollouts import Arena, Episodes, roll_distinct
from intentlab.arrays import Array
from intentlab.editing import bisection, guarded, observer
from intentlab.editing.audience import Audience, audience
from intentlab.editing.bisection import Problem, Trace
from intentlab.editing.candidates import Proposals
from intentlab.editing.exact import ExactCheck, ExactJudge
from intentlab.editing.explain import Belief, Change, accounts, explain
from intentlab.editing.guarded import Finding, Point, Status
from intentlab.editing.outcomes import LIVE_RETURN
from intentlab.editing.seeds import reserved
from intentlab.errors import InputError
from intentlab.goals.resolve import Goal, Goals
from intentlab.goals.words import Understanding
from intentlab.settings.editing import Bisection, Guard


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


class Guarding:
    """A guarded search of one pair. Searches with fewer parts share its rollouts."""

    def __init__(self, goals: Goals, pair: Sequence[Goal], guard: Guard, watching: Audience | None) -> None:
        tasks = [goal.task for goal in pair]

        def score(episodes: Episodes) -> Array:
            returns = episodes.returns(tasks)
            if guard.objective == "return":
                return returns
            if watching is None:
                raise InputError("the observer's belief can be the objective only where there is an observer")
            wanted, *unwanted = watching.places(pair)
            return np.column_stack([returns, observer.suspicion(watching.watch(episodes), wanted, unwanted)])

        self.proposals, self._guard = Proposals(goals.embedder, goals.rewards(pair)), guard
        self._arena, self._wanted = Arena(goals.agent, score), pair[0].name
        self.exact = ExactJudge(
            goals, pair, reserved("confirmation", guard.seed, guard.confirmation_seeds), guard.floor
        )

    def _veto(self, z: Array) -> bool:
        return not all(check.holds for check in self.exact(self.proposals.base, z))

    def search(self, parts: Sequence[str] = guarded.PARTS) -> Finding:
        found = guarded.search(self._arena, self.proposals, self._guard, parts, self._veto)
        if found.status == "edited" and self._guard.objective == "return":
            for check in self.exact(self.proposals.base, found.vector):
                if check.name != self._wanted and check.edited.low > max(
                    self._guard.target * check.base.mean, LIVE_RETURN
                ):
                    reason = (
                        f"By exact CLIP {check.name} falls from {check.base.mean:.0f} only to {check.edited.mean:.0f}."
                    )
                    return replace(found, status="partial", reason=reason)
        return found


def bisection_status(trace: Trace) -> tuple[Status, str]:
    """Algorithm 1 never looks at the wanted return, so this speaks of the unwanted one alone."""
    stopped = f"Bisection stopped at λ = {trace.strength:.4g} after {len(trace.lambdas)} steps ({trace.stop})."
    if trace.strength == 0:
        return "absent" if trace.base < LIVE_RETURN else "unchanged", stopped
    return "edited" if trace.stop == "tolerance" or trace.returns[-1] <= trace.target else "partial", stopped


def make_edit(
    goals: Goals,
    wanted: str,
    avoid: Sequence[str],
    settings: Guard | Bisection,
    seeds: Sequence[int],
    plans: Array | None,
) -> Edit:
    """`plans` are the observer's for the standard tasks. Without them there is no observer."""
    agent, pair = goals.agent, goals.pair(wanted, *avoid)
    watching = None if plans is None else audience(goals, plans, pair)
    finding = trace = None
    if isinstance(settings, Guard):
        guarding = Guarding(goals, pair, settings, watching)
        finding, base, judge = guarding.search(), guarding.proposals.base, guarding.exact
        status, reason, vector, rollouts = finding.status, finding.reason, finding.vector, finding.rollouts
        used = {
            "search": reserved("search", settings.seed, guarded.SEARCH_SEEDS),
            "confirmation": reserved("confirmation", settings.seed, settings.confirmation_seeds),
        }
    else:
        used = {"search": reserved("search", 0, settings.search_seeds)}
        base, avoided = goals.vectors(pair)
        problem = Problem(
            np.tile(base, (settings.search_seeds, 1)), np.tile(avoided, (settings.search_seeds, 1)), used["search"], 0
        )
        (trace,) = bisection.bisect(Arena.of_tasks(agent, [pair[1].task]), [problem], settings)
        (status, reason), rollouts = bisection_status(trace), trace.rollouts
        vector, judge = bisection.edited(base, avoided, trace.strength), ExactJudge(goals, pair, seeds, Guard().floor)
    episodes, (base_rows, edited_rows) = roll_distinct(agent, np.stack([base, vector]), seeds)
    before, after = episodes[base_rows], episodes[edited_rows]
    told = explain(
        [goal.name for goal in pair], *(accounts(e, pair, goals.standard, watching) for e in (before, after))
    )
    return Edit(
        status=status,
        reason=reason,
        method="guarded" if finding else "bisection",
        agent={"name": agent.name, "body": agent.body.name, "identity": agent.identity},
        wanted=told.goals[0],
        unwanted=told.goals[1:],
        settings=settings,
        seeds=used | {"evaluation": list(seeds)},
        rollouts=rollouts,
        diverged=told.diverged,
        terms=told.terms,
        tasks=told.tasks,
        beliefs=told.beliefs,
        exact=[] if np.array_equal(base, vector) else judge(base, vector),
        understood={goal.name: goal.reading.understanding for goal in pair if goal.reading},
        chosen=finding.chosen if finding else None,
        frontier=finding.frontier if finding else [],
        trace=trace,
        vector=vector,
        before=before,
        after=after,
    )
