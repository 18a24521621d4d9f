"""Saying what the agent did in its episodes, and whether that is what was asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.agents.rollouts import stage_starts
from intentlab.arrays import Array
from intentlab.goals.resolve import Goal, Goals
from intentlab.states import States
from intentlab.tasks.functions import Rescaled
from intentlab.tasks.overlap import compatible, specificity

DONE = 0.6  # of the way from a task's mean reward on the inference states to its full reward
CLEARLY_BETTER = 0.15  # on the same scale


@dataclass(frozen=True)
class Verdict:
    did: str
    achieved: bool | None  # None if what was asked can no longer be scored
    shortfalls: list[str]


def progress(goals: Goals, scored: Sequence[Goal], states: States) -> Array:
    """Each goal's mean reward in `states`, from 0 at its mean on the inference states to 1 at its full reward.

    So a task that pays something for almost anything is not done until it pays clearly more.
    """
    usual = goals.usual_rewards(scored)
    # A reward function need not reach 1 anywhere, so its full reward is the best that it was seen to give.
    own_scale = [any(isinstance(term.function, Rescaled) for term in goal.task.terms) for goal in scored]
    floor, full = usual.mean(axis=0), np.where(own_scale, usual.max(axis=0), 1)
    levels = goals.agent.body.score([goal.task for goal in scored], states).mean(axis=0)
    return np.where(full - floor > 1e-6, (levels - floor) / np.maximum(full - floor, 1e-6), levels)


def settled(episodes: Episodes, stage: int = 0, stages: int = 1) -> States:
    """The states of the second half of a stage, as far as each episode got. The first half is for getting there."""
    episodes, steps = episodes[~episodes.failed], np.arange(episodes.running.shape[1])
    start, end = [*stage_starts(len(steps), stages), len(steps)][stage : stage + 2]
    ends = np.minimum(episodes.lengths, end)[:, None]
    chosen = (steps >= np.maximum((start + ends) // 2, start)) & (steps < ends)
    return episodes.states.map(lambda part: part[chosen])


def _what_it_did(goals: Goals, wanted: Goal | None, states: States) -> tuple[str, Goal | None]:
    """Of the tasks that are done, the one whose reward is rarest. A tolerant task is done too, but says less.

    If that is another kind of task than the `wanted` one, which is done as well and not a part of it, both are named.
    """
    if not (named := [*goals.standard, *filter(None, [wanted])]):
        return "something that no task describes", None
    body = goals.agent.body
    levels = body.score([goal.task for goal in named], states).mean(axis=0)
    done, telling = progress(goals, named, states) >= DONE, specificity(levels, goals.usual_rewards(named))
    done &= [bool(is_done) and not body.shortfall(goal.task, states) for goal, is_done in zip(named, done, strict=True)]
    best = named[max(range(len(named)), key=lambda at: (done[at], telling[at]))]
    words = goals.describe(best)
    implied = wanted and set(wanted.task.terms) <= set(best.task.terms)
    if wanted and done[-1] and not implied and set(best.task.term_labels) - set(wanted.task.term_labels):
        words = f"{goals.describe(wanted)}, and also {words}"
    nearest = f" (the nearest is {words})" if goals.standard else ""
    return (words, best) if done.any() else (f"something that no task describes{nearest}", None)


def _shortfalls(goals: Goals, asked: Sequence[Goal], done: Goal | None, states: States) -> list[str]:
    (wanted, *unwanted), (reached, *remaining) = asked, progress(goals, asked, states)
    found = [
        f"It is still {goals.describe(goal)}." for goal, left in zip(unwanted, remaining, strict=True) if left >= DONE
    ]
    if reached < DONE:
        return [f"It gets {max(reached, 0):.0%} of the way to {goals.describe(wanted)}, and {DONE:.0%} counts.", *found]
    if missed := goals.agent.body.shortfall(wanted.task, states):
        return [missed, *found]
    if wanted.reading and not wanted.reading.shown_by(goals.agent.body.measures(states)):
        return ["Other captions fit what it does better than the one that was asked for.", *found]
    better = done and progress(goals, [done], states)[0] >= reached + CLEARLY_BETTER and not wanted.reading
    if done and better and not compatible(goals.usual_rewards([wanted, done])):
        return [f"It is {goals.describe(done)} rather than {goals.describe(wanted)}.", *found]
    return found


def judge(goals: Goals, stages: Sequence[Sequence[Goal]], episodes: Episodes, doubts: Sequence[str] = ()) -> Verdict:
    """Each stage lists its wanted goal and then its unwanted ones, or nothing if they are not known.

    `doubts` are reasons to think that those goals are not what the user asked for.
    """
    did, shortfalls = [], list(doubts)
    for at, asked in enumerate(stages):
        if not len(states := settled(episodes, at, len(stages))):
            did.append("nothing, since the episode was over")
            shortfalls.append("The episodes ended or diverged too soon.")
            continue
        words, done = _what_it_did(goals, asked[0] if asked and not asked[0].reading else None, states)
        did.append(words)
        shortfalls += _shortfalls(goals, asked, done, states) if asked else []
    achieved = False if shortfalls else all(stages) or None
    return Verdict(", then ".join(words for words, _ in groupby(did)), achieved, list(dict.fromkeys(shortfalls)))
