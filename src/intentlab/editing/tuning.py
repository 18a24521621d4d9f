"""Tuning a task vector for its goal's own return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from intentlab.arrays import Array
from intentlab.editing import seeds
from intentlab.editing.candidates import Proposals
from intentlab.editing.evolution import best_distinct, evolve
from intentlab.editing.trials import Trials
from intentlab.settings.editing import Tuning

STARTS = 4
STAGES = (0, 0.35, 0.7, 1)  # of the search, from each of which a centre and a winner go to the final
LAST_FINALISTS, FINAL_SEEDS = 3, 8  # the best few on the first search seeds play on more of them
CONFIRMATIONS = 2
CAUTION = 1.5  # standard errors by which the gain on fresh seeds must exceed zero


@dataclass(frozen=True)
class TuningResult:
    vector: Array  # the unedited one, unless a gain was confirmed
    reason: str
    rollouts: int


def _finalists(trials: Trials, proposals: Proposals, candidates: Array, tuning: Tuning) -> Array:
    """Tune the best candidates, and return the leading centre and the best vector at several stages."""
    winners: dict[int, Array] = {}

    def costs_of(z: Array, at: int, whole: bool) -> Array:
        costs = np.nan_to_num(-trials.preview(z, at + 1, whole)[:, 0], nan=np.inf)
        winners[at + 1] = z[costs.argmin()]
        return costs

    if not len(starts := best_distinct(candidates, costs_of(candidates, -1, False), STARTS)):
        return proposals.base[None]
    random = np.random.default_rng(tuning.seed)
    centres = [starts, *evolve(starts, proposals, costs_of, tuning.rounds, trials.population, random)]
    rounds = [round(stage * tuning.rounds) for stage in STAGES]
    return np.unique([z for at in rounds for z in (centres[at][0], winners[at])], axis=0)


def _ranked(trials: Trials, z: Array, on: Sequence[int]) -> Array:
    """Sort vectors by their mean return on some seeds, the best first. A diverged episode puts its vector last."""
    returns = np.nan_to_num(trials.whole(z, on)[..., 0].mean(axis=1), nan=-np.inf)
    return z[np.argsort(-returns, kind="stable")]


def search(
    trials: Trials, proposals: Proposals, candidates: Array, tuning: Tuning, veto: Callable[[Array], bool]
) -> TuningResult:
    """Search from `candidates` (n, z) for a higher return. `veto` has the last word on a confirmed vector."""
    base, used = proposals.base, seeds.seeds_of(tuning)
    best = _ranked(trials, _finalists(trials, proposals, candidates, tuning), trials.seeds)[:LAST_FINALISTS]
    ranked, fresh = _ranked(trials, np.vstack([base, best]), used["search"][:FINAL_SEEDS]), used["confirmation"]
    for vector in takewhile(lambda z: not np.array_equal(z, base), ranked[:CONFIRMATIONS]):
        before, after = trials.whole(np.stack([base, vector]), fresh)[..., 0]
        gains = (after - before)[~np.isnan(before)]
        if len(gains) > 1 and gains.mean() > CAUTION * gains.std(ddof=1) / np.sqrt(len(gains)) and not veto(vector):
            return TuningResult(vector, f"The gain held on {len(fresh)} confirmation seeds.", trials.rollouts())
    return TuningResult(base, "The search found no vector that earns more on fresh seeds.", trials.rollouts())
