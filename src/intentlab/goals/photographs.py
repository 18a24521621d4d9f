"""From a photograph of a person to the task whose posture it shows, or to none."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

from intentlab.goals.captions import NO_POSTURE, PHOTOGRAPH_TEMPLATES
from intentlab.goals.words import BEST_FRAMES, Words
from intentlab.tasks.plans import Plan, Step
from intentlab.tasks.task import score
from intentlab.vision import unrelated
from intentlab.vision.prompts import directions
from intentlab.vision.protocol import unit

# Both were set on photographs other than the benchmark's.
CONVINCING = 0.5  # the probability that one posture must reach
LIKENESS = 1.0  # the weight of likeness to the body's own pictures of a posture, against that of its captions


def read_photograph(words: Words, path: Path) -> Plan:
    """Each posture is scored by its captions, and by how like the body's own pictures of it the photograph is."""
    tasks, index, photograph = words.agent.tasks, words.index, words.embedding(path)
    postures = tasks.vocabulary.photographed
    centre = index.both_views.mean(axis=0)
    apart, own = index.both_views - centre, photograph - (photograph @ unit(centre)) * unit(centre)
    rewards, fits = score(list(map(tasks.parse, postures)), words.still), []
    for at, captions in enumerate([*postures.values(), *([other] for other in NO_POSTURE)]):
        caption = unit(directions(words.texts, captions, PHOTOGRAPH_TEMPLATES).sum(axis=0))
        shown = rewards[:, at] if at < len(postures) else apart @ caption
        typical = apart[np.argsort(-shown, kind="stable")[:BEST_FRAMES]].mean(axis=0)
        fits.append(caption @ photograph + LIKENESS * own @ typical)
    shares = softmax(words.logit_scale(index.both_views) * np.array([*fits, *words.texts(unrelated.BANK) @ photograph]))
    best, names = int(shares.argmax()), list(postures)
    if best < len(names) and shares[best] >= CONVINCING:
        return Plan((Step(names[best]),))
    guesses = [f"; it may be {name}" for name in (*names, *(f"someone {other}" for other in NO_POSTURE))]
    guess = guesses[best] if best < len(guesses) else ""
    return Plan((), (f"The picture does not clearly show a posture that the body can take{guess}.",))
