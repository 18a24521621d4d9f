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
from intentlab.vision.protocol import Encoder
from intentlab.vision.surrogate import Kernel, KernelRidge, best_kernel
from intentlab.vision.video import read_image

BEST_FRAMES, TOP_QUANTILE = 6, 0.995
CAPTION_SPREAD = 1.6  # the deviation of the rivals' logits over the poses; for ViT-B/32 it gives CLIP's own scale, 100
CONTRAST_SPREAD = (
    3.0  # the same in a wanted sentence's score, where a sharper contrast did better on the tuning requests
)
PLAINNESS = 0.4  # the weight of contortion against a sentence's score, each in its own deviations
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
        self._centre = index.embeddings.mean(axis=0)
        self._weights = 1.0 if self._is_person else visibility(self.still.pose, index.embeddings)

    @cached_property
    def _kernel(self) -> Kernel:
        poses, embeddings = self._weights * self.still.pose, self.index.embeddings
        key = cache.key_of(code_of(["intentlab.vision.surrogate.best_kernel"]), poses, embeddings)
        return Kernel(**cache.Cache("kernels").value(key, lambda: best_kernel(poses, embeddings)))

    def _directions(self, sentences: Sequence[str]) -> Array:
        return directions(lambda texts: self.index.text_embeddings(self.clip, texts), sentences, TEMPLATES)

    @cached_property
    def logit_scale(self) -> float:
        """Encoders' cosines differ in their spread, so the scale that makes logits of them is measured."""
        spread = ((self.index.embeddings - self._centre) @ self._directions(RIVALS).T).std()
        return CAPTION_SPREAD / max(float(spread), 1e-9)

    def text_contrast(self, text: str, wanted: bool = False) -> Callable[[Array], Array]:
        """The log odds of a sentence against its rivals, from what sets each picture apart from the average one.

        For a `wanted` one, every caption's logits get the same spread, so that a faint fit is not drowned out.
        The rivals describe a person, so any other body goes without them.
        """
        captions = self._directions([text, *RIVALS * self._is_person])
        spreads = ((self.index.embeddings - self._centre) @ captions.T).std(axis=0)
        captions *= CONTRAST_SPREAD / np.maximum(spreads, 1e-9)[:, None] if wanted else self.logit_scale

        def contrast(embeddings: Array) -> Array:
            logits = (embeddings - self._centre) @ captions.T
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
        own, *others = self._directions([text, *unrelated.BANK, *RIVALS * self._is_person]) @ self.index.embeddings.T
        doubts = []
        if own.max() <= np.max(others[: len(unrelated.BANK)]):
            doubts.append("It matches nothing that the body can do: no pose fits it better than something unrelated.")
        if moving := MOTION.search(text):
            doubts.append(
                f"{moving[0]!r} names a motion, but a frame shows only a pose, which the agent will hold. "
                "Motion needs a task name, a described task or a reward function."
            )
        return self.logit_scale * (own - np.max(others, axis=0)), doubts

    def read(self, name: str, wanted: bool) -> Reading:
        """Contorted poses look a little like everything, so a wanted sentence prefers the plainer ones."""
        embeddings = self.index.embeddings
        contrast: Callable[[Array], Array]
        if path := image_path(name):
            contrast, penalty, margins = self.embedding(path).__rmatmul__, 0.0, np.zeros(len(embeddings))
            doubts = [] if self.shows_the_body(path) else [f"The picture is like no picture of {self.body.name}."]
        else:
            contrast, (margins, doubts) = self.text_contrast(sentence(name), wanted), self._margins(sentence(name))
            penalty = wanted * PLAINNESS * contrast(embeddings).std() / (self.still.contortion.std() or np.inf)

        def raw(embeddings: Array, states: States) -> Array:
            return contrast(embeddings) - penalty * self.body.measures(states).contortion

        surrogate = self._regression(raw(embeddings, self.still.states))
        fitted = surrogate(self.still)
        low, high = map(float, np.quantile(fitted, [0.5, TOP_QUANTILE]))
        if not high > low:
            raise InputError(f"{name!r} fits all pictures of {self.body.name} alike, so it cannot be a goal")
        best = np.argsort(-fitted, kind="stable")[:BEST_FRAMES].tolist()
        return Reading(raw, surrogate, low, high, best, doubts, self._regression(margins))

    def picture(self, row: int) -> Array:
        """The picture of one of the index's poses."""
        if isinstance(self.body, Biped):
            return self.body.picture(self.index.states.qpos[row])
        return self.index.arrays["thumbnails"][row]
