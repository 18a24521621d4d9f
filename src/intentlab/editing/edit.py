"""One edit, from the names of its goals to its evaluated result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import roll_distinct
from intentlab.arrays import Array
from intentlab.bodies.base import Body
from intentlab.editing import bisection
from intentlab.editing.bisection import Trace
from intentlab.editing.exact import ExactCheck, exact_checks, exact_returns
from intentlab.editing.explain import Belief, Change, Explanation, Showing, accounts, explain
from intentlab.editing.guarded import GuardedResult, Status
from intentlab.editing.outcomes import live_return, nothing_to_remove
from intentlab.editing.recognition import GoalRecogniser, fit_recogniser
from intentlab.editing.searches import PairSearch, tune_vector
from intentlab.editing.seeds import reserved, seeds_of
from intentlab.editing.shortlist import Point
from intentlab.editing.side_effects import SideEffect, spreads
from intentlab.goals.judge import judge
from intentlab.goals.names import GivenGoal
from intentlab.goals.resolve import Goal, Goals
from intentlab.goals.scales import Scale, scales
from intentlab.goals.understanding import Understanding
from intentlab.settings.editing import Bisection, Guard, Tuning

Settings = Tuning | Guard | Bisection


@dataclass(frozen=True)
class Edit:
    """An edit or a tuning, and its evidence.

    Returns are means over the evaluation seeds, which no search saw. Each comparison has a `name`, its `base` value
    from before the edit, and its `edited` value.

    Attributes:
        status: `edited`, `partial`, `unchanged`, `impossible`, or `absent` if there was nothing to remove.
        reason: The outcome in a sentence.
        vector: The new task vector, of shape (z,).
        wanted: The wanted goal's return.
        unwanted: Each unwanted goal's return.
        showing: For each unwanted goal, the share of the episodes in which it shows.
        bounds: For each unwanted goal, the least share of its return that any edit can leave.
        side_effects: What else changed in the body's movement, the largest change first.
        terms: The mean of each reward term of each goal, the wanted goal first.
        tasks: The returns under the standard tasks.
        beliefs: For each goal, the observer's belief in it as the episode goes on.
        steps: The mean length of an episode.
        scales: How any reward function that leaves [0, 1] was rescaled.
        before: The unedited episodes.
        after: The edited episodes.
    """

    status: Status
    reason: str
    method: str
    agent: dict[str, str]
    wanted: Change
    unwanted: list[Change]
    settings: Settings
    seeds: dict[str, list[int]]
    rollouts: int
    diverged: int
    terms: list[list[Change]]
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
    steps: Change | None = None
    scales: list[Scale] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    side_effects: list[SideEffect] = field(default_factory=list)
    showing: list[Showing] = field(default_factory=list)
    bounds: list[float] | None = None


def bisection_status(trace: Trace, steps: float) -> tuple[Status, str]:
    """Algorithm 1 never looks at the wanted return, so this speaks of the unwanted one alone."""
    stopped = f"Bisection stopped at λ = {trace.strength:.4g} after {len(trace.lambdas)} steps ({trace.stop})."
    if trace.strength == 0 and trace.base < live_return(steps):
        return "absent", nothing_to_remove(steps)
    if trace.strength == 0:
        return "unchanged", stopped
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


@dataclass(frozen=True)
class _Found:
    """What a search hands on to be evaluated."""

    method: str
    status: Status
    reason: str
    base: Array
    vector: Array
    rollouts: int
    seeds: dict[str, list[int]]
    guarded: GuardedResult | None = None
    trace: Trace | None = None


def _search(goals: Goals, pair: list[Goal], settings: Guard | Bisection, recogniser: GoalRecogniser | None) -> _Found:
    if isinstance(settings, Guard):
        search = PairSearch(goals, pair, settings, recogniser)
        found, base = search.run(), search.proposals.base
        return _Found(
            "guarded", found.status, found.reason, base, found.vector, found.rollouts, seeds_of(settings), found
        )
    seeds = reserved("search", 0, settings.search_seeds)
    (base, avoided), tasks = goals.vectors(pair), [[goal.task for goal in pair]]
    (bisected,) = bisection.bisect_pairs(goals.agent, tasks, base[None], avoided[None], seeds, settings)
    trace, (status, reason) = bisected.trace, bisection_status(bisected.trace, bisected.steps)
    vector = bisection.edited(base, avoided, trace.strength)
    return _Found("bisection", status, reason, base, vector, trace.rollouts, {"search": seeds}, trace=trace)


def _evaluation_in_words(told: Explanation, seeds: int, settings: Settings) -> str:
    """Say what the table of returns shows, in its own figures, and where that falls short of what was asked."""
    (wanted, *unwanted), on = told.goals, f"On the {seeds} evaluation seeds" if seeds > 1 else "On the evaluation seed"
    if not seeds:
        return ""
    if isinstance(settings, Tuning):
        return f"{on} the return went {wanted.base:.1f} → {wanted.edited:.1f}."
    left = " and ".join(f"{goal.edited / goal.base:.0%} of {goal.name}" for goal in unwanted if goal.base > 0)
    kept = 1 + (wanted.edited - wanted.base) / abs(wanted.base) if wanted.base else 1
    floor = settings.floor if isinstance(settings, Guard) else 0
    short = f", which is under the floor of {floor:.0%}," * (floor > 0 and kept < floor)
    return f"{on} it keeps {kept:.0%} of the wanted return{short}{f' and leaves {left}' * bool(left)}".rstrip(",") + "."


def _evaluate(
    goals: Goals,
    pair: list[Goal],
    found: _Found,
    settings: Settings,
    seeds: Sequence[int],
    recogniser: GoalRecogniser | None,
) -> Edit:
    episodes, (base_rows, edited_rows) = roll_distinct(goals.agent, np.stack([found.base, found.vector]), seeds)
    before, after = episodes[base_rows], episodes[edited_rows]
    before.require_sound(f"the unedited {pair[0].name}")
    scored = [accounts(side, pair, goals.standard, recogniser) for side in (before, after)]
    told = explain([goal.name for goal in pair], scored[0], scored[1], spreads(goals))
    exact, used, reason = [], found.seeds | {"evaluation": list(seeds)}, found.reason
    if not np.array_equal(found.base, found.vector):
        floor = settings.floor if isinstance(settings, Guard) else Guard.floor
        by_clip = [exact_returns(goals, pair, side) for side in (before, after)]
        exact = exact_checks(pair, by_clip[0], by_clip[1], floor, before.lengths.mean())
        reason = f"{reason} {_evaluation_in_words(told, len(seeds) - told.diverged, settings)}".strip()
    return Edit(
        status=found.status,
        reason=reason,
        method=found.method,
        agent=goals.agent.record,
        wanted=told.goals[0],
        unwanted=told.goals[1:],
        settings=settings,
        seeds=used,
        rollouts=found.rollouts,
        diverged=told.diverged,
        terms=told.terms,
        tasks=told.tasks,
        beliefs=told.beliefs,
        exact=exact,
        understood={goal.name: goal.understanding for goal in pair if goal.understanding},
        chosen=found.guarded.chosen if found.guarded else None,
        frontier=found.guarded.frontier if found.guarded else [],
        trace=found.trace,
        vector=found.vector,
        before=before,
        after=after,
        steps=Change("steps", float(before.lengths.mean()), float(after.lengths.mean())),
        scales=scales(pair, {"before": before, "after": after}),
        notes=_shared_starts(goals.agent.body, used),
        side_effects=told.side_effects,
        showing=told.showing,
        bounds=found.guarded.bounds if found.guarded else None,
    )


def _noting_a_miss(edit: Edit, goals: Goals, wanted: Goal, missed: str) -> Edit:
    """A share of the base return can look well although the agent does not do the task, before or after."""
    if (verdict := judge(goals, [[wanted]], edit.after)).achieved is False:
        return replace(edit, notes=[*edit.notes, f"{missed}. What the agent does is {verdict.did}."])
    return edit


def make_edit(
    goals: Goals,
    wanted: GivenGoal,
    avoid: Sequence[GivenGoal],
    settings: Guard | Bisection,
    seeds: Sequence[int],
    plans: Array | None,
) -> Edit:
    """Search for an edit and evaluate it. `plans` are the observer's; without them there is no observer."""
    pair = goals.pair(wanted, *avoid)
    recogniser = None if plans is None else fit_recogniser(goals, plans, pair)
    edit = _evaluate(goals, pair, _search(goals, pair, settings, recogniser), settings, seeds, recogniser)
    return _noting_a_miss(edit, goals, pair[0], "The wanted goal is not met")


def make_tuned(goals: Goals, wanted: GivenGoal, settings: Tuning, seeds: Sequence[int]) -> Edit:
    """Tune a goal's vector and evaluate it. A vector that does worse on the evaluation seeds is given up."""
    goal = goals.goal(wanted)
    base, tuned = tune_vector(goals, goal, settings)
    status: Status = "unchanged" if np.array_equal(base, tuned.vector) else "edited"
    found = _Found("tune", status, tuned.reason, base, tuned.vector, tuned.rollouts, seeds_of(settings))
    edit = _evaluate(goals, [goal], found, settings, seeds, None)
    if not edit.wanted.edited >= edit.wanted.base or (edit.after.failed & ~edit.before.failed).any():
        reason = "A vector that gained on the confirmation seeds did worse on the evaluation seeds, so it was given up."
        given_up = replace(found, status="unchanged", reason=reason, vector=base)
        edit = _evaluate(goals, [goal], given_up, settings, seeds, None)
    return _noting_a_miss(edit, goals, goal, "The goal is still not met")
