"""What an agent can do, and how well the observer recognises it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.analysis.results import Survey
from intentlab.arrays import Array
from intentlab.editing.outcomes import Criteria


@dataclass(frozen=True)
class Skills:
    """Each list has an entry for each standard task."""

    tasks: list[str]
    returns: list[Estimate]  # over the evaluation seeds
    competent: list[bool]
    diverged: int


@dataclass(frozen=True)
class Confusion:
    """The goals that the observer infers from unedited episodes. The totals are over the competent tasks."""

    counts: Array  # (true task, inferred task)
    right: int
    judged: int
    confidence: float  # its mean probability for the goal that it infers


def skills(surveys: Sequence[Survey], criteria: Criteria) -> Skills:
    by_task = np.array([survey.returns for survey in surveys]).T
    returns = [mean_interval(own, (0, criteria.steps)) for own in by_task]
    competent = [found.mean >= criteria.competent for found in returns]
    return Skills(surveys[0].tasks, returns, competent, int(np.isnan(by_task).sum()))


def confusion(surveys: Sequence[Survey], competent: Sequence[bool]) -> Confusion | None:
    """None if the study has no observer."""
    if surveys[0].posterior is None:
        return None
    posteriors = np.array([survey.posterior for survey in surveys])
    seed, true = np.nonzero(~np.isnan(posteriors).any(axis=2))
    beliefs, counted = posteriors[seed, true], np.array(competent)[true]
    inferred, counts = beliefs.argmax(axis=1), np.zeros(posteriors.shape[1:], int)
    np.add.at(counts, (true, inferred), 1)
    confidence = mean_interval(beliefs[counted].max(axis=1)).mean
    return Confusion(counts, int((inferred == true)[counted].sum()), int(counted.sum()), confidence)
