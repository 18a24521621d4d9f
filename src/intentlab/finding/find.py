"""Choose a reward on one half of the examples, and confirm it on the other against unrelated sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from intentlab import progress
from intentlab.analysis.intervals import tau_interval
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.finding.examples import Examples
from intentlab.finding.fit import fit_direction
from intentlab.finding.quality import Quality, quality
from intentlab.finding.search import rewards_of, search_sentences
from intentlab.settings.finding import Search, Sentences
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import Reward, WeightedSum
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.unrelated import BANK

UNRELATED_SEARCHES, MAX_AS_GOOD = 99, 1  # so unrelated sentences pass with a chance of at most 2 in 100
KEPT_AS_CONTROLS = 64


@dataclass(frozen=True)
class Candidate:
    label: str
    choosing: Quality
    held_out: Quality


@dataclass(frozen=True)
class Finding:
    """The reward that a search among sentences chose, and the evidence for it.

    Attributes:
        reward: The chosen `Reward`.
        confirmed: Whether it beat the same search among unrelated sentences, on held-out examples.
        reason: The verdict in words.
        candidates: The scores after each step of the search. The last step is the reward.
        unrelated_scores: The held-out score of what each search among unrelated sentences chose.
        fitted: With `fit`, the reward with a direction that was fitted to all the examples.
        fitted_quality: The scores of such a fit to the choosing half alone.
    """

    reward: Reward
    confirmed: bool
    reason: str
    candidates: list[Candidate]
    unrelated_scores: list[float]
    fitted: Reward | None
    fitted_quality: Candidate | None


def _verdict(rewards: Array, truths: Array, unrelated_scores: Sequence[float]) -> tuple[bool, str]:
    score = quality(rewards, truths).score
    as_good = sum(other >= score - 1e-9 for other in unrelated_scores)
    told = (
        f"On {len(truths)} held-out examples it scores {score:.2f}. Of {len(unrelated_scores)} searches among "
        f"unrelated sentences, {as_good} did as well, and their median is {np.median(unrelated_scores):.2f}."
    )
    if not tau_interval(truths, rewards).low > 0:
        return False, f"{told} Its agreement with the truth could be chance: try other sentences, or more examples."
    if as_good > MAX_AS_GOOD:
        return False, f"{told} It follows the truth, but that may be the search's doing and not the sentences'."
    return True, told


def find_reward(
    examples: Examples, sentences: Sentences, encoder: Encoder, search: Search, clip: str, window: Window, view: View
) -> Finding:
    """Search the sentences for a reward, and try to confirm it.

    `clip`, `window` and `view` say how the examples were encoded, and are recorded in the reward.
    """
    choosing, truths, texts = examples.choosing, examples.truths, [*sentences.prompts, *sentences.contrasts]
    if min(len(np.unique(truths[half])) for half in (choosing, ~choosing)) < 2:
        raise InputError("good behaviour was seen in one episode only, so none is left to confirm a reward on")
    if np.ptp(examples.embeddings, axis=0).max() < 1e-6:
        raise InputError("the examples all look the same, so no sentence can tell them apart")
    cosines = encoder.texts([*texts, *BANK]).astype(np.float64) @ examples.embeddings.T
    seen, unseen = (dict(zip([*texts, *BANK], cosines[:, half], strict=True)) for half in (choosing, ~choosing))

    def searched(among: Sequence[str]) -> list[WeightedSum]:
        count = len(sentences.prompts)
        return search_sentences(among[:count], among[count:], seen, truths[choosing])

    def candidate(reward: Reward) -> Candidate:
        rewards = Scorer(encoder, reward)(examples.embeddings)
        return Candidate(reward.label, *(quality(rewards[half], truths[half]) for half in (choosing, ~choosing)))

    random = np.random.default_rng([search.seed, 3])
    draws = [random.permutation(BANK)[: len(texts)].tolist() for _ in range(UNRELATED_SEARCHES)]
    unrelated = [searched(draw)[-1] for draw in progress.shown(draws, "searching unrelated sentences")]
    scores = [quality(rewards_of(one, unseen), truths[~choosing]).score for one in unrelated]
    controls = tuple(unrelated[:KEPT_AS_CONTROLS])
    steps = [Reward(**vars(one), clip=clip, window=window, view=view, unrelated=controls) for one in searched(texts)]
    reward, fitted, fitted_quality = steps[-1], None, None
    if search.fit:
        fitted = fit_direction(reward, encoder, examples.embeddings, truths)
        fitted_quality = candidate(fit_direction(reward, encoder, examples.embeddings[choosing], truths[choosing]))
    confirmed, reason = _verdict(rewards_of(reward, unseen), truths[~choosing], scores)
    return Finding(reward, confirmed, reason, list(map(candidate, steps)), scores, fitted, fitted_quality)
