"""Settings of an audit, which tests whether a sentence ranks behaviour as the true reward does."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from intentlab.errors import InputError
from intentlab.settings.base import Seed, Text, settings
from intentlab.settings.frames import FrameSource, View, Window, WindowSize
from intentlab.settings.rewards import (
    Prompts,
    agreed,
)

MAX_AUDIT_FRAMES = 200_000


@settings
class Collection:
    """How much an audit collects: random episodes for the published metric, and segments for the controlled one."""

    seed: Seed = 0
    episodes: Annotated[int, Field(ge=4, le=1000)] = 30
    max_steps: Annotated[int, Field(ge=2, le=1000)] = 100
    segments: Annotated[int, Field(ge=8, le=2000)] = 96
    segment_length: Annotated[int, Field(ge=2, le=64)] = 8
    teacher_rounds: Annotated[int, Field(ge=1, le=100)] = 10

    def __post_init__(self) -> None:
        if (frames := self.episodes * self.max_steps + self.segments * self.segment_length) > MAX_AUDIT_FRAMES:
            raise InputError(f"that is up to {frames} frames an audit, and the limit is {MAX_AUDIT_FRAMES}")


@settings
class AuditSettings:
    env: Text
    prompts: Prompts
    window: WindowSize = 1
    form: Literal["past", "exposure"] = "past"
    view: View = View()
    truth: Text | None = None  # in place of the environment's reward

    def __post_init__(self) -> None:
        window = agreed(self.prompts, "window", self.frames)  # a found reward brings its own
        own = {"window": window.size, "form": window.form, "view": agreed(self.prompts, "view", self.view)}
        for name, value in own.items():
            object.__setattr__(self, name, value)

    @property
    def frames(self) -> Window:
        return Window(self.window, self.form)

    @property
    def source(self) -> FrameSource:
        return FrameSource(self.env, self.truth, self.view, self.frames.exposed, agreed(self.prompts, "clip"))

    @property
    def singly(self) -> list["AuditSettings"]:
        return [replace(self, prompts=(prompt,)) for prompt in self.prompts]


@settings
class Sampling:
    """How a folder of videos is audited."""

    frames: Annotated[int, Field(ge=2, le=MAX_AUDIT_FRAMES)] = 16  # that are scored in each video
    compare: Literal["per-frame", "total"] = "per-frame"  # the return that the controlled metric takes as the truth
