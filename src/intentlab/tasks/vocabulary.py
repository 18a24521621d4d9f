"""What a body's tasks are called in plain words, so that a sentence can be matched to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, eq=False)
class Detail:
    """A part of a task's name that a sentence may set, such as its speed, direction or height."""

    default: str
    phrases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # what is said for each value
    quantity: Literal["speed", "length"] | None = None  # a number in a unit of this kind is the value itself


@dataclass(frozen=True, eq=False)
class Behaviour:
    """Something that a sentence may ask for. `task` is a task's name, with a {field} for each detail."""

    task: str
    phrases: tuple[str, ...]  # ways to describe it that follow "a person"
    details: Mapping[str, Detail] = field(default_factory=dict)
    moves: bool = False
    yields: str = ""  # the term that it gives up when a motion and a posture are done at once
    contrary: tuple[str, ...] = ()  # words that ask for what it is not, as "spot" does of a run

    def name(self, **values: str) -> str:
        if not self.details:
            return self.task
        return self.task.format(**{field: detail.default for field, detail in self.details.items()} | values)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    behaviours: tuple[Behaviour, ...] = ()  # the first is what the body does when nothing else is asked of it
    beyond: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # why it cannot do a kind of thing: examples
    pictured: tuple[str, ...] = ()  # postures that no task describes, which go by pictures
    terms: Mapping[str, str] = field(
        default_factory=dict
    )  # what each of its own terms asks for, by its function's name
    rigid: tuple[str, ...] = ()  # words for the parts of the body that it cannot move
    subject: str = ""  # starts the caption of a clause that goes by pictures
    photographed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # captions of tasks' postures
