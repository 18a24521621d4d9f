"""What else an edit changes, in the body's plain measures: lean, speed, heights, or else its observations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from intentlab.agents.episodes import Episodes
from intentlab.arrays import Array
from intentlab.goals.resolve import Goals

NOTICEABLE = 0.2  # standard deviations
MOST_SHOWN = 6


@dataclass(frozen=True)
class SideEffect:
    """The mean of one measure over the episodes, before and after an edit."""

    name: str  # with its unit
    base: float
    edited: float
    size: float  # the difference, in standard deviations of the measure over the inference states


def plain_measures(episodes: Episodes) -> tuple[list[str], Array]:
    """Return the measures' names, and their values (episodes, steps, measures), which are zero after an episode."""
    named = episodes.body.measures(episodes.states.map(lambda part: part.reshape(-1, part.shape[2]))).plain
    values = np.column_stack(list(named.values())).reshape(*episodes.running.shape, -1)
    return list(named), values * episodes.running[..., None]


def spreads(goals: Goals) -> dict[str, float]:
    """Return each measure's standard deviation over the inference states, leaving out those that never vary."""
    named = goals.agent.body.measures(goals.sample[:: -(-len(goals.sample) // 4000)]).plain
    return {name: spread for name, values in named.items() if (spread := float(values.std())) > 1e-9}


def side_effects(base: Mapping[str, float], edited: Mapping[str, float], by: Mapping[str, float]) -> list[SideEffect]:
    """Compare the means of the measures that have a spread in `by`, and put the largest change first."""
    found = [SideEffect(n, base[n], edited[n], abs(edited[n] - base[n]) / spread) for n, spread in by.items()]
    return sorted(found, key=lambda effect: -effect.size)


def noticeable(effects: Sequence[SideEffect]) -> list[SideEffect]:
    """Return the few side effects that are worth showing to a person."""
    return [effect for effect in effects if effect.size >= NOTICEABLE][:MOST_SHOWN]
