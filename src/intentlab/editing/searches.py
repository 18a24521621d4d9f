"""Setting up the guarded search and the tuning for given goals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.arrays import Array
from intentlab.editing import guarded, observer, tuning
from intentlab.editing.candidates import Proposals
from intentlab.editing.exact import ExactVeto
from intentlab.editing.guarded import GuardedResult
from intentlab.editing.outcomes import live_return
from intentlab.editing.recognition import GoalRecogniser
from intentlab.editing.seeds import seeds_of
from intentlab.editing.trials import Trials
from intentlab.editing.tuning import TuningResult
from intentlab.errors import InputError
from intentlab.goals.resolve import Goal, Goals
from intentlab.settings.editing import Guard, Tuning
from intentlab.tasks.functions import with_losses

LOST_SHARE = 1 / 3  # of the best state's reward. A vector that earns less has not found a way to do its task.


class PairSearch:
    """The guarded search of one wanted goal and its unwanted ones. Searches with fewer parts share its episodes."""

    def __init__(self, goals: Goals, pair: Sequence[Goal], guard: Guard, recogniser: GoalRecogniser | None) -> None:
        def suspicion(episodes: Episodes) -> Array:
            if recogniser is None:
                raise InputError("the observer's belief can be the objective only where there is an observer")
            wanted, *unwanted = recogniser.places(pair)
            return observer.suspicion(recogniser.watch(episodes), wanted, unwanted)

        tasks, seeds = [pair[0].task.map(with_losses), *(goal.task for goal in pair[1:])], seeds_of(guard)
        self._pair, self._guard, self._rewards = pair, guard, goals.rewards(pair)
        self.proposals = Proposals(goals.embedder, self._rewards, [goal.task for goal in goals.standard], guard.seed)
        further = suspicion if guard.objective == "observer" else None
        self._trials = Trials(goals, tasks, self.proposals.base, seeds["search"], further)
        self._veto = ExactVeto(goals, pair, self.proposals.base, seeds["confirmation"], guard.floor)

    def run(self, parts: Sequence[str] = guarded.PARTS) -> GuardedResult:
        found = guarded.search(self._trials, self.proposals, self._guard, self._rewards, parts, self._veto)
        if found.status == "edited" and self._guard.objective == "return":
            least = live_return(self._trials.base_length)
            for check in (check for check in self._veto.checks(found.vector) if check.name != self._pair[0].name):
                if check.edited.low > max(self._guard.target * check.base.mean, least):
                    reason = f"By exact CLIP, {check.name} did not fall to the target on the confirmation seeds."
                    return replace(found, status="partial", reason=reason)
        return found


def tune_vector(goals: Goals, goal: Goal, settings: Tuning) -> tuple[Array, TuningResult]:
    """Return the goal's own vector, and what a search for a better one found."""
    seeds, standard = seeds_of(settings), [one.task for one in goals.standard]
    rewards = goals.rewards([goal])
    proposals = Proposals(goals.embedder, rewards, standard, settings.seed)
    base = proposals.base
    trials = Trials(goals, [goal.task.map(with_losses)], base, seeds["search"])
    near = base[None], proposals.emphases(goal.task), proposals.corrections(trials.base_states)
    # Where the goal's own vector works, the luckiest of many more candidates would only crowd it out.
    lost = trials.base_rewards.mean() < LOST_SHARE * rewards.max()
    candidates = np.concatenate([*near, proposals.ways(), *([proposals.narrowed()] if lost else [])])
    veto = ExactVeto(goals, [goal], base, seeds["confirmation"], floor=1)
    return base, tuning.search(trials, proposals, candidates, settings, veto)
