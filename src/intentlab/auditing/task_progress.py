"""For videos with no returns: does a prompt's score rise as each one goes on?"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from intentlab.analysis.intervals import mean_interval
from intentlab.analysis.ranks import rank_correlations
from intentlab.arrays import Array
from intentlab.auditing.audit import extremes
from intentlab.auditing.evidence import Evidence
from intentlab.auditing.monotonicity import Monotonicity
from intentlab.auditing.ranking import Audit, PromptAudit, with_ranks
from intentlab.auditing.verdicts import against_bank
from intentlab.settings.rewards import Prompt, Reward
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.unrelated import bank_for


def audit_progress(evidence: Evidence, prompts: Sequence[Prompt | Reward], clip: Encoder, window: int) -> Audit:
    """Every other video ranks the prompts, and the rest judge them."""
    videos = evidence.controlled
    windows, audits = videos.windows(clip, window), []

    def correlations(prompt: Prompt | Reward) -> Array:
        rewards = Scorer(clip, prompt)(windows).reshape(len(videos.lengths), -1)
        return rank_correlations(rankdata(rewards, axis=1), np.arange(rewards.shape[1]))

    for prompt in prompts:
        ours = correlations(prompt)
        found, bank = mean_interval(ours[1::2], (-1, 1)), [correlations(one)[1::2].mean() for one in bank_for(prompt)]
        audits.append(
            PromptAudit(
                prompt=prompt.text,
                label=prompt.label,
                published=Monotonicity(),
                **vars(against_bank(found, bank, "The mean rank correlation of score with time", Monotonicity())),
                ranking_tau=float(ours[::2].mean()),
                rank=None,
                markov_gap=None,
                **extremes(Scorer(clip, prompt)(videos.embeddings), videos.lengths[0]),
                scores=ours[1::2].tolist(),
                progress=found,
            )
        )
    return Audit(evidence.subject, window, window, Monotonicity(), with_ranks(audits), [], evidence.frame)
