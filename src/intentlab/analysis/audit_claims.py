"""The rules for the InfeRL paper's claims about its monotonicity metric."""

import math
from collections.abc import Sequence

from intentlab.analysis import published
from intentlab.analysis.claims import Ruling, all_of, within
from intentlab.analysis.intervals import Estimate, share_interval
from intentlab.auditing.monotonicity import Monotonicity
from intentlab.auditing.ranking import Audit, PromptAudit

MARGIN = 0.1  # within which two values of τ count as the same


def beside_paper(audit: Audit) -> list[tuple[PromptAudit, Monotonicity]]:
    """The audit's prompts that are in the paper's Table 1, each with its published values."""
    table = published.monotonicities()
    return [(prompt, theirs) for prompt in audit.prompts if (theirs := table.get((audit.subject, prompt.label)))]


def same_tau(taus: Sequence[tuple[Estimate, float]], constant: Estimate) -> Ruling:
    """Each prompt's τ, which is given beside the paper's, must lie within the margin of it."""
    status = all_of(within(ours, theirs - MARGIN, theirs + MARGIN) for ours, theirs in taus)
    shown = ", ".join(dict.fromkeys(ours.shown() for ours, _ in taus))
    return Ruling(status, f"τ is {shown}; a constant reward's is {constant.shown()}")


def diagnostic(gaps: Sequence[float]) -> Ruling:
    """Most prompts' τ must differ from a constant reward's by the margin. `gaps` are those differences."""
    near = sum(abs(gap) < MARGIN for gap in gaps)
    status = within(share_interval(len(gaps) - near, len(gaps)), 0.5)
    return Ruling(status, f"{near} of its {len(gaps)} prompts are within {MARGIN} of a constant reward's τ")


def judge_audits(audits: Sequence[Audit]) -> dict[str, Ruling]:
    rulings, gaps = {}, []
    for audit in audits:
        taus = [(prompt.published.tau, theirs.tau.mean) for prompt, theirs in beside_paper(audit)]
        if taus:
            rulings[f"tau_{audit.subject}"] = same_tau(taus, audit.constant.tau)
            gaps += [ours.mean - audit.constant.tau.mean for ours, _ in taus]
    defined = [gap for gap in gaps if not math.isnan(gap)]
    return rulings | ({"diagnostic": diagnostic(defined)} if defined else {})
