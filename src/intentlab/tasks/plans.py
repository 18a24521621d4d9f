"""Goals in time. `A then B` shares an episode equally between two goals, and `A without B` removes B from A."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from intentlab.errors import InputError

LOOKS = "looks:"  # starts a sentence that is scored by pictures alone
MAX_STEPS = 8


@dataclass(frozen=True)
class Step:
    wanted: str
    unwanted: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " without ".join([self.wanted, *self.unwanted])


@dataclass(frozen=True)
class Plan:
    """Its `str` is a goal's name, which `parse_plan` reads back."""

    steps: tuple[Step, ...]
    doubts: tuple[str, ...] = field(default=(), compare=False)  # why it may not be what a sentence or picture asked

    def __post_init__(self) -> None:
        if both := [step.wanted for step in self.steps if step.wanted in step.unwanted]:
            raise InputError(f"{both[0]!r} is both asked for and forbidden")
        if len(self.steps) > MAX_STEPS or any(len(step.unwanted) > MAX_STEPS for step in self.steps):
            raise InputError(f"a goal has at most {MAX_STEPS} steps, and each avoids at most {MAX_STEPS} others")

    def __str__(self) -> str:
        return " then ".join(map(str, self.steps))

    @property
    def names(self) -> list[str]:
        return [name for step in self.steps for name in (step.wanted, *step.unwanted)]


def parse_plan(name: str, is_task: Callable[[str], bool]) -> Plan:
    """A `looks:` sentence keeps any "then" or "without" of its own, which is one that no goal follows."""
    first, *rest = re.split(r"\s+(then|without)\s+", name.strip())
    steps = [[first]]
    for word, part in zip(rest[::2], rest[1::2], strict=True):
        if steps[-1][-1].startswith(LOOKS) and not (part.startswith(LOOKS) or is_task(part)):
            steps[-1][-1] += f" {word} {part}"
        elif word == "then":
            steps.append([part])
        else:
            steps[-1].append(part)
    return Plan(tuple(Step(wanted, tuple(unwanted)) for wanted, *unwanted in steps))
