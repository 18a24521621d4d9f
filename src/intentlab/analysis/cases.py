"""Named edits, as their judges see them."""

from dataclasses import dataclass, replace

import numpy as np

from intentlab.arrays import Array
from intentlab.editing.edit import Edit
from intentlab.editing.outcomes import Criteria, EditOutcome
from intentlab.goals.names import TEXT
from intentlab.goals.resolve import Goals
from intentlab.settings.editing import Case
from intentlab.tasks.plans import LOOKS


@dataclass(frozen=True)
class CaseResult:
    """A case's edit, and its returns on each seed where neither episode diverged.

    The columns are the wanted goal and then each unwanted one, or the task that the case names as their judge.
    """

    case: Case
    edit: Edit
    base: list[list[float]]
    edited: list[list[float]]

    @property
    def against_a_sentence(self) -> bool:
        """Whether a sentence was avoided, and a task that the search never saw judges the result."""
        return self.case.avoid[0].startswith((TEXT, LOOKS)) and self.case.judged_by is not None

    def scaled(self, criteria: Criteria) -> Criteria:
        """The criteria, for the length of this case's unedited episodes."""
        return replace(criteria, length=self.edit.steps.base if self.edit.steps else None)

    def outcomes(self, criteria: Criteria) -> list[EditOutcome]:
        """One for each unwanted goal, or none if every seed diverged."""
        if not self.base:
            return []
        (base, *base_unwanted), (edited, *edited_unwanted) = np.mean([self.base, self.edited], axis=1).tolist()
        return [
            EditOutcome(base, edited, *two, self.scaled(criteria))
            for two in zip(base_unwanted, edited_unwanted, strict=True)
        ]

    def clean(self, criteria: Criteria) -> bool:
        return bool(self.base) and all(outcome.clean for outcome in self.outcomes(criteria))


def case_result(case: Case, edit: Edit, goals: Goals) -> CaseResult:
    wanted, *unwanted = goals.pair(case.wanted, *case.avoid)
    tasks = [goal.task for goal in (wanted, *([goals.goal(case.judged_by)] if case.judged_by else unwanted))]
    sound: Array = ~(edit.before.failed | edit.after.failed)
    return CaseResult(case, edit, *(episodes.returns(tasks)[sound].tolist() for episodes in (edit.before, edit.after)))
