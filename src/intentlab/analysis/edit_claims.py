"""The rules for the IIP paper's claims. They use the default criteria, whatever a study's own floor and target."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from intentlab.analysis.cases import CaseResult
from intentlab.analysis.claims import Ruling, Status, all_of, within
from intentlab.analysis.edits import EditResults
from intentlab.analysis.intervals import Estimate, mean_interval, share_interval
from intentlab.analysis.results import AgentInfo
from intentlab.arrays import Array
from intentlab.editing.outcomes import Criteria

MARGIN = 0.1  # by which a share may fall short of the paper's
# By claim: the count, what it is a share of, and the bar for that share.
SHARES = {
    "no_drop": ("no_drop", "pairs", 0.652 - MARGIN),
    "reduced": ("reduced", "nonzero", 0.765 - MARGIN),
    "preserved": ("clean", "live", 0.5),
}
BELIEF_CHANGE = 0.01


def share(name: str, counts: Mapping[str, int]) -> Ruling | None:
    """Judge one of `SHARES` by the counts of the published protocol."""
    part, whole, bar = SHARES[name]
    if not counts[whole]:
        return None
    found = share_interval(counts[part], counts[whole])
    percent = Estimate(100 * found.mean, 100 * found.low, 100 * found.high).shown(1)
    return Ruling(within(found, bar), f"{counts[part]} of {counts[whole]}, or {percent} per cent; the bar is {bar:.1%}")


def observer(beliefs: pd.DataFrame) -> Ruling | None:
    """Over the live pairs, the observer's belief in the wanted goal must rise and that in the unwanted one fall."""
    if beliefs.empty:
        return None
    changes = beliefs["edited_wanted"] - beliefs["base_wanted"], beliefs["base_unwanted"] - beliefs["edited_unwanted"]
    told = "P(wanted) goes from {:.2f} to {:.2f}, and P(unwanted) from {:.2f} to {:.2f}".format(*beliefs.mean())
    return Ruling(all_of(within(mean_interval(change, (-1, 1)), BELIEF_CHANGE) for change in changes), told)


def clean(base: Array, edited: Array, criteria: Criteria) -> Status:
    """Whether an edit is clean beyond the luck of its seeds. Returns are (seeds, goals), the wanted goal first."""
    if not len(base):
        return "inconclusive"
    margins = [
        edited[:, 0] - criteria.floor * base[:, 0],
        *(criteria.left * base[:, 1:] - edited[:, 1:]).T,
        *(base[:, 1:] - criteria.live).T,
    ]
    return all_of(within(mean_interval(margin), 0) for margin in margins)


def judge_pairs(agent: AgentInfo, results: EditResults) -> dict[str, Ruling]:
    """With any agent but the paper's, a claim is `not run`, and how it fared is only told."""
    criteria = Criteria(agent.episode_steps)
    counts = results.counts("published", criteria)
    found = {name: share(name, counts) for name in SHARES}
    found["observer"] = observer(results.final_beliefs("bisection", criteria))
    rulings = {name: ruling for name, ruling in found.items() if ruling}
    if agent.papers:
        return rulings
    verbs = {"holds": "holds", "fails": "fails", "inconclusive": "is inconclusive"}
    return {
        name: Ruling("not run", f"Not with the paper's agent. On {agent.label} it {verbs[one.status]}: {one.ours}")
        for name, one in rulings.items()
    }


def judge_cases(agent: AgentInfo, cases: Sequence[CaseResult]) -> dict[str, Ruling]:
    if not agent.papers:
        return {}
    criteria = Criteria(agent.episode_steps)
    status = all_of(clean(np.array(case.base), np.array(case.edited), criteria) for case in cases)
    told = f"{sum(case.clean(criteria) for case in cases)} of {len(cases)} are clean, with our reading of the tasks"
    return {"cases": Ruling(status, told)}
