"""On how many seeds training reached one of the InfeRL paper's behaviours."""

import numpy as np

from intentlab.analysis.runs import Group
from intentlab.envs.behaviours import BehaviourTest
from intentlab.training.results import GoalEvaluation


def episodes_reached(outcome: GoalEvaluation, behaviour: BehaviourTest) -> int:
    return sum(map(behaviour.reached, outcome.rollouts))


def seeds_reached(group: Group, behaviour: BehaviourTest) -> int:
    """A seed counts if its policy shows the behaviour in most of its evaluation episodes."""
    return sum(2 * episodes_reached(outcome, behaviour) > len(outcome.rollouts) for outcome in group.outcomes)


def median_measure(outcome: GoalEvaluation, behaviour: BehaviourTest) -> float:
    return float(np.median([behaviour.measure(episode) for episode in outcome.rollouts]))
