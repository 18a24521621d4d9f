"""A sentence or an image as a reward on poses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from intentlab.arrays import Array
from intentlab.bodies.base import Body, Measures
from intentlab.goals.captions import direction
from intentlab.goals.names import TEXT, image_path
from intentlab.goals.portraits import Studio
from intentlab.goals.pose_index import PoseIndex
from intentlab.tasks.names import parse_task, standard_tasks
from intentlab.tasks.task import score
from intentlab.vision.encoder import Clip
from intentlab.vision.surrogate import KernelRidge
from intentlab.vision.video import read_image

BEST_FRAMES, NEAREST_TASKS, TOP_QUANTILE = 6, 3, 0.995
MOTION = re.compile(
    r"\b(walk|run|jog|sprint|jump|hop|leap|spin|rotat|roll|flip|somersault|danc|march|mov|crawl)(n|p)?(e|es|s|ed|ing)?\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Understanding:
    matched: bool  # whether some pose fits it better than any pose fits an unrelated sentence
    best_poses: list[int]  # rows of the index
    nearest_tasks: dict[str, float]  # each one's mean reward in those poses, at rest
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Reading:
    """A reward that is 0 at the median pose of the index and 1 at its best."""

    contrast: Callable[[Array], Array]  # embeddings (n, d) to raw scores
    surrogate: KernelRidge
    low: float
    high: float
    understanding: Understanding

    def _scaled(self, raw: Array) -> Array:
        return ((raw - self.low) / (self.high - self.low)).clip(0, 1)

    def __call__(self, measures: Measures) -> Array:
        return self._scaled(self.surrogate(measures.pose)[:, 0])

    def exact(self, embeddings: Array) -> Array:
        return self._scaled(self.contrast(embeddings))


class Words:
    def __init__(self, body: Body, clip: Clip, index: PoseIndex) -> None:
        self.body, self.clip, self.index = body, clip, index
        self._at_rest = body.measure(index.states.qpos, 0 * index.states.qvel, 0 * index.states.ctrl)

    @cached_property
    def studio(self) -> Studio:
        return Studio(self.body)

    def text_contrast(self, text: str) -> Callable[[Array], Array]:
        towards = direction(self.clip, [text])[0] - self.index.background.mean(axis=0)
        return lambda embeddings: embeddings @ towards

    def _understand(self, fitted: Array, match: float, text: str) -> Understanding:
        best, names = np.argsort(-fitted, kind="stable")[:BEST_FRAMES], standard_tasks(self.body.name)
        rewards = score([parse_task(self.body.name, name) for name in names], self._at_rest)[best].mean(axis=0)
        nearest = {names[i]: float(rewards[i]) for i in np.argsort(-rewards, kind="stable")[:NEAREST_TASKS]}
        matched, notes = match > self.index.unrelated_match, []
        if not matched:
            notes.append("It matches nothing that the body can do: no pose fits it better than an unrelated sentence.")
        if moving := MOTION.search(text):
            notes.append(
                f"{moving[0]!r} names a motion, but a frame shows only a pose, which the agent will hold. "
                "Motion needs a task name, such as move-ego-0-1."
            )
        return Understanding(matched, best.tolist(), nearest, notes)

    def read(self, name: str) -> Reading:
        embeddings, text = self.index.embeddings, ""
        if path := image_path(name):
            picture = self.clip.frames([read_image(path)])[0]
            towards = picture - embeddings.mean(axis=0) * (picture @ embeddings.mean(axis=0))
            # Pictures are far closer to each other than to any sentence, so the bar is the same scene's own.
            match = np.inf if (embeddings @ picture).max() > 0.65 else -np.inf

            def contrast(seen: Array) -> Array:
                return seen @ towards
        else:
            text = name.removeprefix(TEXT)
            contrast = self.text_contrast(text)  # type: ignore[assignment]
            match = float((embeddings @ direction(self.clip, [text])[0]).max())
        surrogate = KernelRidge(self._at_rest.pose, contrast(embeddings)[:, None], self.index.kernel, np.float32)
        fitted = surrogate(self._at_rest.pose)[:, 0]
        low, high = map(float, np.quantile(fitted, [0.5, TOP_QUANTILE]))
        return Reading(contrast, surrogate, low, high, self._understand(fitted, match, text))

    def best_frames(self, understanding: Understanding) -> list[Array]:
        return [self.studio.portrait(self.index.states.qpos[row]) for row in understanding.best_poses]
