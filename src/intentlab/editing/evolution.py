"""An evolution strategy on task vectors, from several starts at once, with successive halving between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from intentlab import progress
from intentlab.arrays import Array
from intentlab.editing.candidates import Directions, Proposals

FIRST_STEP, STEP_LIMITS = 0.25, (0.13, 0.35)  # the typical size of a step, as a share of a vector's length
STEP_RANGE = 2.0  # the factor by which the steps of one round are smaller or larger than that
SELECTIVITY = 4.0  # a candidate of median cost weighs exp(−this) as much as the best
HALVING_ROUNDS = 3  # for which the starts are tuned before the worse half is dropped
FOLLOWED = 6  # the best candidates of each later round, which also play a whole episode on another seed
ALIKE = 0.95  # the cosine above which two starts count as one


@dataclass
class _Lineage:
    """One start, and where tuning has taken it."""

    centre: Array
    directions: Directions
    momentum: Array  # a running mean of its moves
    step: float = FIRST_STEP
    cost: float = 0.0

    def brood(self, factors: Array, random: np.random.Generator) -> Array:
        """Return the centre, and then a random step from it for each of the `factors` on the typical size."""
        steps = self.step * factors[:, None] * self.directions.draw(len(factors), random)
        return np.vstack([self.centre, self.centre + steps + random.uniform(0, 1.5, (len(factors), 1)) * self.momentum])

    def move(
        self, brood: Array, factors: Array, costs: Array, spread: float, project: Callable[[Array], Array]
    ) -> None:
        """Go to a softmax mean of the brood: to one candidate if it stands out, and otherwise among the best few.

        `spread` is how far a middling candidate is behind the best. The typical step moves towards those that did well.
        """
        if not (sound := np.isfinite(costs)).any():
            self.cost = np.inf
            return
        weights = np.exp(-SELECTIVITY * (costs - costs.min()) / max(spread, 1e-9))
        weights /= weights.sum()
        centre = project(weights @ brood)
        self.momentum = (self.momentum + centre - self.centre) / 2
        self.step = float(np.clip(self.step * np.exp(weights[1:] @ np.log(factors) / 2), *STEP_LIMITS))
        self.centre, self.cost = centre, float(weights[sound] @ costs[sound])


def best_distinct(z: Array, costs: Array, count: int) -> Array:
    """Return up to `count` of the vectors, the cheapest first, skipping those that are like one before them."""
    unit, kept = z / np.linalg.norm(z, axis=1, keepdims=True).clip(1e-12), list[int]()
    for row in np.argsort(costs, kind="stable"):
        if len(kept) < count and np.isfinite(costs[row]) and not (unit[kept] @ unit[row] > ALIKE).any():
            kept.append(row)
    return z[kept]


def evolve(
    starts: Array,
    proposals: Proposals,
    costs_of: Callable[[Array, int, bool], Array],
    rounds: int,
    population: int,
    random: np.random.Generator,
) -> Iterator[Array]:
    """Tune the `starts` (n, z), and yield the surviving centres after each round, the best first.

    The survivors share each round's `population` equally. `costs_of(z, round, whole)` judges vectors by previews, or
    by whole episodes. Those catch what a preview misses, such as a late fall.
    """
    lineages = [_Lineage(start, proposals.directions(start), np.zeros_like(start)) for start in starts]
    for at in progress.shown(range(rounds), "searching"):
        factors = STEP_RANGE ** np.linspace(-1, 1, max(population // len(lineages) - 1, 2))
        broods = proposals.project(np.array([lineage.brood(factors, random) for lineage in lineages]))
        costs = costs_of(np.concatenate(broods), at, False).reshape(len(lineages), -1)
        spreads = [np.median(own) - own.min() if len(own) else 0 for own in (row[np.isfinite(row)] for row in costs)]
        if at >= HALVING_ROUNDS:
            best = np.arange(len(lineages))[:, None], np.argsort(costs, kind="stable")[:, : FOLLOWED // len(lineages)]
            whole = costs_of(np.concatenate(broods[best]), at, True).reshape(len(lineages), -1)
            previewed, costs = costs[best], np.full_like(costs, np.inf)
            costs[best] = (previewed + 2 * whole) / 3
        for lineage, brood, own, spread in zip(lineages, broods, costs, spreads, strict=True):
            lineage.move(brood, factors, own, float(spread), proposals.project)
        lineages.sort(key=lambda lineage: lineage.cost)
        if (at + 1) % HALVING_ROUNDS == 0:
            del lineages[-(-len(lineages) // 2) :]
        yield np.array([lineage.centre for lineage in lineages])
