"""A sentence or an image as a reward on poses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from intentlab import cache
from intentlab.arrays import Array
from intentlab.bodies.base import Body, Measures
from intentlab.goals.captions import RIVALS, TEMPLATES
from intentlab.goals.names import TEXT, image_path
from intentlab.goals.portraits import Studio
from intentlab.goals.pose_index import PoseIndex
from intentlab.provenance.code import code_of
from intentlab.tasks.names import parse_task, standard_tasks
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

    raw: Callable[[Array, Array], Array]  # from embeddings (n, d) and their qpos (n, nq)
    surrogate: KernelRidge
    low: float
    high: float
    understanding: Understanding

    def _scaled(self, raw: Array) -> Array:
        return ((raw - self.low) / (self.high - self.low)).clip(0, 1)

    def __call__(self, measures: Measures) -> Array:
        return self._scaled(self.surrogate(measures.pose)[:, 0])

    def exact(self, embeddings: Array, qpos: Array) -> Array:
        return self._scaled(self.raw(embeddings, qpos))


class Words:
    def __init__(self, body: Body, clip: Encoder, index: PoseIndex) -> None:
        self.body, self.clip, self.index = body, clip, index
        self._at_rest, self._centre = self._still(index.states.qpos), index.embeddings.mean(axis=0)

    @cached_property
    def studio(self) -> Studio:
        return Studio(self.body)

    @cached_property
    def _kernel(self) -> Kernel:
        poses, embeddings = self._at_rest.pose, self.index.embeddings
        key = cache.key_of(code_of(["intentlab.vision.surrogate.best_kernel"]), poses, embeddings)
        return Kernel(**cache.Cache("kernels").value(key, lambda: best_kernel(poses, embeddings)))

    def _directions(self, sentences: Sequence[str]) -> Array:
        return directions(lambda texts: self.index.text_embeddings(self.clip, texts), sentences, TEMPLATES)

    def _still(self, qpos: Array) -> Measures:
        return self.body.measure(
            qpos, np.zeros((len(qpos), self.body.model.nv)), np.zeros((len(qpos), self.body.model.nu))
        )

    def _contortion(self, qpos: Array) -> Array:
        """How far the joints are bent, and how far the body is upside down."""
        hinges = self.body.model.jnt_qposadr[self.body.model.jnt_limited.astype(bool)]
        return np.abs(qpos[:, hinges]).mean(axis=1) + np.maximum(-self._still(qpos).upright - 0.2, 0)

    def text_contrast(self, text: str) -> Callable[[Array], Array]:
        """The log odds of a sentence against its rivals, from what sets each picture apart from the average one."""
        (towards,), rivals = self._directions([text]), self._directions(RIVALS)

        def contrast(embeddings: Array) -> Array:
            apart = LOGIT_SCALE * (embeddings - self._centre)
            return apart @ towards - np.logaddexp.reduce(apart @ rivals.T, axis=1)

        return contrast

    def _understand(self, fitted: Array, matched: bool, text: str) -> Understanding:
        best, names = np.argsort(-fitted, kind="stable")[:BEST_FRAMES], standard_tasks(self.body.name)
        rewards = score([parse_task(self.body.name, name) for name in names], self._at_rest)[best].mean(axis=0)
        nearest = {names[i]: float(rewards[i]) for i in np.argsort(-rewards, kind="stable")[:NEAREST_TASKS]}
        notes = []
        if not matched:
            notes.append("It matches nothing that the body can do: no pose fits it better than something unrelated.")
        if moving := MOTION.search(text):
            notes.append(
                f"{moving[0]!r} names a motion, but a frame shows only a pose, which the agent will hold. "
                "Motion needs a task name, such as move-ego-0-1."
            )
        return Understanding(matched, best.tolist(), nearest, notes)

    def read(self, name: str, wanted: bool) -> Reading:
        """Contorted poses look a little like everything, so a wanted sentence prefers the plainer ones."""
        embeddings, qpos = self.index.embeddings, self.index.states.qpos
        contrast: Callable[[Array], Array]
        if path := image_path(name):
            picture, text, penalty = self.clip.frames([read_image(path)])[0], "", 0.0
            contrast, matched = picture.__rmatmul__, (embeddings @ picture).max() > SIMILAR_PICTURE
        else:
            contrast = self.text_contrast(text := name.removeprefix(TEXT))
            fit, *unrelated_fits = (embeddings @ self._directions([text, *unrelated.BANK]).T).max(axis=0)
            matched = fit > max(unrelated_fits)
            penalty = wanted * PLAINNESS * contrast(embeddings).std() / self._contortion(qpos).std()

        def raw(embeddings: Array, qpos: Array) -> Array:
            return contrast(embeddings) - penalty * self._contortion(qpos)

        surrogate = KernelRidge(self._at_rest.pose, raw(embeddings, qpos)[:, None], self._kernel, np.float32)
        fitted = surrogate(self._at_rest.pose)[:, 0]
        low, high = map(float, np.quantile(fitted, [0.5, TOP_QUANTILE]))
        return Reading(raw, surrogate, low, high, self._understand(fitted, bool(matched), text))

    def best_frames(self, understanding: Understanding) -> list[Array]:
        return [self.studio.portrait(self.index.states.qpos[row]) for row in understanding.best_poses]
