"""A sentence or an image as a reward on poses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from intentlab import cache
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.errors import InputError
from intentlab.goals.captions import RIVALS, TEMPLATES
from intentlab.goals.names import TEXT, image_path
from intentlab.goals.portraits import visibility
from intentlab.goals.pose_index import PoseIndex
from intentlab.provenance.code import code_of
from intentlab.states import Measures, States
from intentlab.tasks.task import score
from intentlab.vision import unrelated
from intentlab.vision.prompts import directions
from intentlab.vision.protocol import Encoder
from intentlab.vision.surrogate import Kernel, KernelRidge, best_kernel
from intentlab.vision.video import read_image

BEST_FRAMES, NEAREST_TASKS, TOP_QUANTILE = 6, 3, 0.995
LOGIT_SCALE = 100  # CLIP's own
PLAINNESS = 0.4  # the weight of contortion against a sentence's score, each in its own deviations
SIMILAR_PICTURE = 0.7  # noise has a cosine of 0.65 with some pose, and another picture of the body 0.9
MOTION = re.compile(
    r"\b(walk|run|jog|sprint|jump|hop|leap|spin|rotat|roll|flip|somersault|danc|march|mov|crawl)(n|p)?(e|es|s|ed|ing)?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Understanding:
    matched: bool  # whether some pose fits it better than any pose fits something unrelated
    best_poses: list[int]  # rows of the index
    nearest_tasks: dict[str, float]  # each one's mean reward in those poses, at rest
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Reading:
    """A reward that is 0 at the median pose of the index and 1 at its best."""

    raw: Callable[[Array, States], Array]  # from embeddings (n, d) and their states
    surrogate: Callable[[Measures], Array]  # of `raw`
    low: float
    high: float
    understanding: Understanding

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

    def text_contrast(self, text: str) -> Callable[[Array], Array]:
        """The log odds of a sentence against its rivals, from what sets each picture apart from the average one.

        The rivals describe a person, so any other body goes without them.
        """
        (towards,), rivals = self._directions([text]), self._directions(RIVALS)

        def contrast(embeddings: Array) -> Array:
            apart = LOGIT_SCALE * (embeddings - self._centre)
            return apart @ towards - self._is_person * np.logaddexp.reduce(apart @ rivals.T, axis=1)

        return contrast

    def _understand(self, fitted: Array, matched: bool, text: str) -> Understanding:
        best, names = np.argsort(-fitted, kind="stable")[:BEST_FRAMES], self.agent.tasks.standard
        rewards = score(list(map(self.agent.tasks.parse, names)), self.still)[best].mean(axis=0)
        nearest = {names[i]: float(rewards[i]) for i in np.argsort(-rewards, kind="stable")[:NEAREST_TASKS]}
        notes = []
        if not matched:
            notes.append("It matches nothing that the body can do: no pose fits it better than something unrelated.")
        if moving := MOTION.search(text):
            notes.append(
                f"{moving[0]!r} names a motion, but a frame shows only a pose, which the agent will hold. "
                "Motion needs a task name or a reward function."
            )
        return Understanding(matched, best.tolist(), nearest, notes)

    def read(self, name: str, wanted: bool) -> Reading:
        """Contorted poses look a little like everything, so a wanted sentence prefers the plainer ones."""
        embeddings = self.index.embeddings
        contrast: Callable[[Array], Array]
        if path := image_path(name):
            picture, text, penalty = self.clip.frames([read_image(path)])[0], "", 0.0
            contrast, matched = picture.__rmatmul__, (embeddings @ picture).max() > SIMILAR_PICTURE
        else:
            contrast = self.text_contrast(text := name.removeprefix(TEXT))
            fit, *unrelated_fits = (embeddings @ self._directions([text, *unrelated.BANK]).T).max(axis=0)
            matched = fit > max(unrelated_fits)
            penalty = wanted * PLAINNESS * contrast(embeddings).std() / (self.still.contortion.std() or np.inf)

        def raw(embeddings: Array, states: States) -> Array:
            return contrast(embeddings) - penalty * self.body.measures(states).contortion

        targets = raw(embeddings, self.still.states)[:, None]
        ridge = KernelRidge(self._weights * self.still.pose, targets, self._kernel, np.float32)

        def surrogate(measures: Measures) -> Array:
            return ridge(self._weights * measures.pose)[:, 0]

        fitted = surrogate(self.still)
        low, high = map(float, np.quantile(fitted, [0.5, TOP_QUANTILE]))
        if not high > low:
            raise InputError(f"{name!r} fits all pictures of {self.body.name} alike, so it cannot be a goal")
        return Reading(raw, surrogate, low, high, self._understand(fitted, bool(matched), text))

    def picture(self, row: int) -> Array:
        """The picture of one of the index's poses."""
        if isinstance(self.body, Biped):
            return self.body.picture(self.index.states.qpos[row])
        return self.index.arrays["thumbnails"][row]

    def best_frames(self, understanding: Understanding) -> list[Array]:
        return list(map(self.picture, understanding.best_poses))
