"""The route by pictures: a sentence or an image as a reward on poses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from intentlab import cache
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.errors import InputError
from intentlab.goals.captions import RIVALS, TEMPLATES
from intentlab.goals.names import image_path, sentence
from intentlab.goals.portraits import visibility
from intentlab.goals.pose_index import PoseIndex
from intentlab.provenance.code import code_of
from intentlab.states import Measures, States
from intentlab.vision import unrelated
from intentlab.vision.prompts import directions
from intentlab.vision.protocol import Encoder, unit
from intentlab.vision.surrogate import Kernel, KernelRidge, best_kernel
from intentlab.vision.video import read_image

BEST_FRAMES, TOP_QUANTILE = 6, 0.995
CAPTION_SPREAD = 1.6  # the deviation of the rivals' logits over the poses; for ViT-B/32 it gives CLIP's own scale, 100
CONTRAST_SPREAD = 3.0  # the same in a wanted sentence's score
FOCUS, FOCUS_WIDTH = 0.3, 0.5  # the share of reward that far poses lose, and what is far, in typical distances
PLAINNESS = 0.75  # the weight of contortion against a sentence's score, each in its own deviations
EVENED_ONE_IN = 5  # of the axes along which the poses' embeddings vary, the largest get about the same spread
FITS_AS_WELL = -2.0  # the logit, against its best rival's, down to which a sentence still describes a pose
SAME_SCENE = 3.0  # times as far from its nearest pose as the loneliest poses are from theirs
MOTION = re.compile(
    r"\b(walk|run|jog|sprint|jump|hop|leap|spin|rotat|roll|flip|somersault|danc|march|mov|crawl)(n|p)?(e|es|s|ed|ing)?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Reading:
    """A reward that is 0 at the median pose of the index and 1 at its best."""

    raw: Callable[[Array, States], Array]  # from embeddings (n, d) and their states
    surrogate: Callable[[Measures], Array]  # of `raw`
    low: float
    high: float
    best_poses: list[int]  # rows of the index
    doubts: list[str]
    margin: Callable[[Measures], Array]  # the logit of the sentence, less that of the best other caption
    focus: Callable[[Measures], Array] | None = None  # a weight that favours the best pose of a wanted sentence

    def shown_by(self, measures: Measures) -> bool:
        """Whether the sentence describes those states about as well as any other caption does."""
        return bool(self.margin(measures).mean() >= FITS_AS_WELL)

    def _scaled(self, raw: Array) -> Array:
        return ((raw - self.low) / (self.high - self.low)).clip(0, 1)

    def __call__(self, measures: Measures) -> Array:
        return self._scaled(self.surrogate(measures))

    def exact(self, embeddings: Array, states: States) -> Array:
        return self._scaled(self.raw(embeddings, states))


class Words:
    def __init__(self, agent: Agent, clip: Encoder, index: PoseIndex) -> None:
        self.agent, self.body, self.clip, self.index = agent, agent.body, clip, index
        self._is_person, states = isinstance(agent.body, Biped), index.states
        self.still = self.body.measures(
            States(states.qpos, 0 * states.qvel, 0 * states.ctrl) if self._is_person else states
        )
        self._weights = 1.0 if self._is_person else visibility(self.still.pose, index.embeddings)

    @cached_property
    def _kernel(self) -> Kernel:
        poses, embeddings = self._weights * self.still.pose, self.index.embeddings
        key = cache.key_of(code_of(["intentlab.vision.surrogate.best_kernel"]), poses, embeddings)
        return Kernel(**cache.Cache("kernels").value(key, lambda: best_kernel(poses, embeddings)))

    def texts(self, texts: Sequence[str]) -> Array:
        return self.index.text_embeddings(self.clip, texts)

    def _directions(self, sentences: Sequence[str]) -> Array:
        return directions(self.texts, sentences, TEMPLATES)

    def logit_scale(self, poses: Array) -> float:
        """Return the scale that makes logits of cosines. Encoders differ, so it is measured on embedded `poses`."""
        spread = ((poses - poses.mean(axis=0)) @ self._directions(RIVALS).T).std()
        return CAPTION_SPREAD / max(float(spread), 1e-9)

    def text_contrast(self, text: str, wanted: bool = False, poses: Array | None = None) -> Callable[[Array], Array]:
        """The log odds of a sentence against its rivals, from what sets each picture apart from the average one.

        For a `wanted` one, every caption's logits get the same spread, so that a faint fit is not drowned out.
        The rivals describe a person, so any other body goes without them. The average and the spreads are those of
        the embedded `poses`, which are by default the index's.
        """
        poses = self.index.embeddings if poses is None else poses
        captions, centre = self._directions([text, *RIVALS * self._is_person]), poses.mean(axis=0)
        spreads = (poses @ captions.T).std(axis=0)
        captions *= CONTRAST_SPREAD / np.maximum(spreads, 1e-9)[:, None] if wanted else self.logit_scale(poses)

        def contrast(embeddings: Array) -> Array:
            logits = (embeddings - centre) @ captions.T
            return logits[:, 0] - (np.logaddexp.reduce(logits[:, 1:], axis=1) if self._is_person else 0)

        return contrast

    def _regression(self, targets: Array) -> Callable[[Measures], Array]:
        """From a state's pose to what is known for each pose of the index."""
        ridge = KernelRidge(self._weights * self.still.pose, targets[:, None], self._kernel, np.float32)
        return lambda measures: ridge(self._weights * measures.pose)[:, 0]

    def embedding(self, path: Path) -> Array:
        return self.clip.frames([read_image(path)])[0]

    def shows_the_body(self, path: Path) -> bool:
        """Whether a picture is about as like one of the index as those are like each other."""
        embeddings = self.index.embeddings
        gaps = 1 - np.partition(embeddings @ embeddings.T, -2, axis=1)[:, -2]
        return bool(1 - (embeddings @ self.embedding(path)).max() <= SAME_SCENE * np.quantile(gaps, 0.99))

    def _margins(self, text: str) -> tuple[Array, list[str]]:
        """A sentence's margin over other captions at each pose of the index, and the reasons to doubt it."""
        embeddings = self.index.embeddings
        own, *others = self._directions([text, *unrelated.BANK, *RIVALS * self._is_person]) @ embeddings.T
        doubts = []
        if own.max() <= np.max(others[: len(unrelated.BANK)]):
            doubts.append("It matches nothing that the body can do: no pose fits it better than something unrelated.")
        if moving := MOTION.search(text):
            doubts.append(
                f"{moving[0]!r} names a motion, but a frame shows only a pose, which the agent will hold. "
                "Motion needs a task name, a described task or a reward function."
            )
        return self.logit_scale(embeddings) * (own - np.max(others, axis=0)), doubts

    def _likeness(self, picture: Array) -> Callable[[Array], Array]:
        """Return the cosine with an embedded picture, once the poses' largest differences are evened out.

        Those say little more than whether the body is upright, and would drown the difference that kneeling makes.
        """
        centre = self.index.embeddings.mean(axis=0)
        _, spreads, axes = np.linalg.svd(self.index.embeddings - centre, full_matrices=False)
        whiten = axes.T / np.hypot(spreads, max(spreads[len(spreads) // EVENED_ONE_IN], 1e-9))
        return lambda embeddings: unit((embeddings - centre) @ whiten) @ unit((picture - centre) @ whiten)

    def _wanted_scores(self, text: str) -> Array:
        """Score the index's poses from both views. Contorted ones look a little like everything, so they lose some."""
        poses, contortion = self.index.both_views, self.still.contortion
        scores = self.text_contrast(text, True, poses)(poses)
        return scores - PLAINNESS * scores.std() * contortion / (contortion.std() or np.inf)

    def _focus(self, row: int) -> Callable[[Measures], Array]:
        """Return a weight that is 1 at a pose of the index, and falls to 1 − FOCUS far from it."""
        poses = self._weights * self.still.pose
        width = FOCUS_WIDTH * np.sqrt(2 * poses.var(axis=0).sum())

        def focus(measures: Measures) -> Array:
            distances = np.linalg.norm(self._weights * measures.pose - poses[row], axis=1)
            return 1 + FOCUS * np.expm1(-((distances / width) ** 2) / 2)

        return focus

    def read(self, name: str, wanted: bool) -> Reading:
        """Return the reward of a sentence or an image."""
        embeddings = self.index.embeddings
        contrast: Callable[[Array], Array]
        if path := image_path(name):
            contrast, margins = self._likeness(self.embedding(path)), np.zeros(len(embeddings))
            doubts = [] if self.shows_the_body(path) else [f"The picture is like no picture of {self.body.name}."]
        else:
            contrast, (margins, doubts) = self.text_contrast(sentence(name), wanted), self._margins(sentence(name))
        is_wanted_sentence = wanted and not path
        scores = self._wanted_scores(sentence(name)) if is_wanted_sentence else contrast(embeddings)
        surrogate, unseen = self._regression(scores), self._regression(scores - contrast(embeddings))

        def raw(embeddings: Array, states: States) -> Array:
            """What one picture does not show of a score, the second view and the contortion, comes from its pose."""
            return contrast(embeddings) + unseen(self.body.measures(states))

        fitted = surrogate(self.still)
        low, high = map(float, np.quantile(fitted, [0.5, TOP_QUANTILE]))
        if not high > low:
            raise InputError(f"{name!r} fits all pictures of {self.body.name} alike, so it cannot be a goal")
        best = np.argsort(-fitted, kind="stable")[:BEST_FRAMES].tolist()
        focus = self._focus(best[0]) if is_wanted_sentence else None
        return Reading(raw, surrogate, low, high, best, doubts, self._regression(margins), focus)

    def picture(self, row: int) -> Array:
        """The picture of one of the index's poses."""
        if isinstance(self.body, Biped):
            return self.body.picture(self.index.states.qpos[row])
        return self.index.arrays["thumbnails"][row]
