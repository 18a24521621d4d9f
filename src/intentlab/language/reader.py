"""From a sentence to a plan of named tasks. A clause that means no described behaviour is left to pictures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.language import clauses
from intentlab.language.matching import CLEAR_LEAD, DISTINCT, PART_OF, SURE, SYNONYM, Matcher
from intentlab.tasks.overlap import NEARLY_BEST, compatible
from intentlab.tasks.plans import LOOKS, Plan, Step
from intentlab.tasks.vocabulary import Behaviour

NEARLY_LEAST = 0.15  # of an unwanted reward, within which the earlier of two postures is preferred


@dataclass(frozen=True)
class _Action:
    """A behaviour, with the details that were stated."""

    behaviour: Behaviour
    details: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.behaviour.name(**self.details)

    @property
    def yielding(self) -> str:
        return f"{self.name}~{self.behaviour.yields}" if self.behaviour.yields else self.name

    @property
    def avoided(self) -> str:
        """An unwanted posture counts whether the body is still or not."""
        return self.name if self.behaviour.moves else self.yielding

    def other_than(self, details: dict[str, str]) -> "_Action":
        """The same behaviour, with each of those details changed if it holds."""
        changed = dict(self.details)
        for name, value in details.items():
            detail = self.behaviour.details[name]
            if changed.get(name, detail.default) == value:
                changed[name] = next((v for v in (detail.default, *detail.phrases) if v != value), value)
        return replace(self, details=changed)


class _Reading:
    """One sentence as it is read. `doubts` gathers each reason why the plan may not be what was asked."""

    def __init__(self, matcher: Matcher, rewards: Callable[[Sequence[str]], Array], wanted: bool) -> None:
        self._matcher, self._rewards, self._is_wanted = matcher, rewards, wanted
        self._last: _Action | None = None
        self.doubts: list[str] = []

    def _pictured(self, clause: str) -> str:
        return LOOKS + f"{self._matcher.vocabulary.subject} {clause}".strip()

    def _continued(self, clause: str) -> _Action | None:
        """The last behaviour again, if the clause is just a detail of it, as in "run, then backward"."""
        if not self._last or not (details := self._matcher.details(clause, self._last.behaviour, alone=True)):
            return None
        meant = self._matcher.match(clause)
        if meant.is_action and meant.behaviour and meant.behaviour.moves != self._last.behaviour.moves:
            return None
        return replace(self._last, details=self._last.details | details)

    def _single(self, clause: str) -> _Action | None:
        meant, action = self._matcher.match(clause), self._continued(clause)
        if not action and meant.behaviour:
            action = _Action(meant.behaviour, self._matcher.details(clause, meant.behaviour))
            if meant.similarity < SURE or meant.lead < CLEAR_LEAD or self._matcher.implied(clause, meant):
                self.doubts.append(f"{clause!r} is not clearly {action.name}, so it may be misread.")
            elif unread := self._matcher.unread(clause, meant):
                self.doubts.append(f"What {clause!r} says with {unread[0]!r} was not understood, so it may be misread.")
        self._last = action or self._last
        return action

    def _as_one(self, parts: Sequence[str], behaviour: Behaviour) -> _Action | None:
        """That behaviour, if every part tells of it or of one of its details, and no two disagree."""
        details: dict[str, str] = {}
        for part in parts:
            own = self._matcher.details(part, behaviour)
            told = self._matcher.match(part).behaviour is behaviour
            if not (told or own or self._matcher.similarity(part, behaviour) >= PART_OF):
                return None
            if any(details.setdefault(name, value) != value for name, value in own.items()):
                return None
        return _Action(behaviour, details)

    def _one_description(self, parts: Sequence[str], behaviour: Behaviour) -> bool:
        """Whether parts that would be read as a sequence all fit one behaviour, as "seated, legs outstretched" does."""
        meant = {part: self._matcher.match(part) for part in parts}
        actions = [_Action(own.behaviour) for own in meant.values() if own.behaviour]
        gaps = [own.similarity - self._matcher.similarity(part, behaviour) for part, own in meant.items()]
        several = len({action.behaviour.task for action in actions}) > 1
        return several and len(actions) == len(parts) and max(gaps) < DISTINCT and not self._compatible(actions)

    def _compatible(self, actions: Sequence[_Action]) -> bool:
        return compatible(self._rewards([action.name for action in actions]))

    def _possible(self, parts: Sequence[str]) -> list[str]:
        """The parts that are not beyond the body."""
        meant = {part: self._matcher.match(part) for part in parts}
        self.doubts += [f"The body cannot do {part!r}: {m.beyond}." for part, m in meant.items() if m.beyond]
        return [part for part, m in meant.items() if m.behaviour or not m.beyond]

    def _wanted(self, text: str) -> list[str]:
        """Goals in their order: more than one if "and" joins what cannot be done at once, none if nothing is left."""
        parts, at_once = clauses.conjuncts(text)
        if (said := self._matcher.match(text)).similarity >= SYNONYM and " and " in said.phrase:
            parts = [text]  # the "and" is a description's own
        if not (parts := self._possible(parts)):
            return []
        joined = " and ".join(parts)
        whole, *meant = map(self._matcher.match, (joined, *parts))
        if all(whole.similarity > part.similarity for part in meant):  # one phrase, as "on hands and knees" is
            parts = [joined]
        for behaviour in filter(None, [own.behaviour for own in (whole, *meant)] if len(parts) > 1 else []):
            if action := self._as_one(parts, behaviour):
                self._last = action
                return [action.name if self._is_wanted else action.avoided]
        if not at_once and whole.behaviour and self._one_description(parts, whole.behaviour):
            parts = [joined]
        read = {part: self._single(part) for part in parts}
        if not (actions := list({action.name: action for action in read.values() if action}.values())):
            return [self._pictured(joined)]
        self.doubts += [f"{part!r} was not understood, and is left out." for part, action in read.items() if not action]
        names = [action.name if self._is_wanted else action.avoided for action in actions]
        if at_once and len({action.behaviour.moves for action in actions}) > 1:
            return ["*".join(action.yielding for action in actions)]
        return ["*".join(names)] if at_once or len(names) == 1 or self._compatible(actions) else names

    def _unwanted(self, clause: str) -> str | None:
        """What the body cannot do needs no avoiding."""
        meant = self._matcher.match(clause)
        if not meant.behaviour:
            return None if meant.beyond else self._pictured(clause)
        last, self._last = self._last, None
        action, self._last = self._single(clause), last
        if not action:
            return None
        return action.avoided if last and last.behaviour.moves else action.name

    def _anything_but(self, unwanted: Sequence[str]) -> str:
        """The posture whose best states earn least of the unwanted rewards. The resting one goes first."""
        behaviours = self._matcher.vocabulary.behaviours
        names = list(dict.fromkeys(b.name() for b in behaviours if not b.moves))
        if not (names := [name for name in names if name not in unwanted]):
            raise InputError("the sentence only forbids, and no other task has a description; say what to do as well")
        if not unwanted:
            return names[0]
        rewards = self._rewards([*names, *unwanted])
        own, worst = rewards[:, : len(names)], rewards[:, len(names) :].max(axis=1)
        best = own >= NEARLY_BEST * own.max(axis=0)
        earned = worst @ best / best.sum(axis=0)
        return names[np.flatnonzero(earned <= earned.min() + NEARLY_LEAST)[0]]

    def described_whole(self, text: str, function_word: re.Pattern) -> str | None:
        """The task that `text` restates, if that task's own description has a "then" or a "not" as `text` does."""
        meant = self._matcher.match(text)
        fits = meant.similarity >= SYNONYM and function_word.search(clauses.tidied(meant.phrase))
        return meant.behaviour.name() if meant.behaviour and fits else None

    def steps(self, stage: clauses.Stage) -> list[Step]:
        if stage.unwanted and (whole := self.described_whole(stage.text, clauses.NEGATED)):
            return [Step(whole)]
        wanted, unwanted = self._wanted(stage.wanted), []
        for clause in stage.unwanted:
            last = self._last if wanted and self._last and wanted[-1] == self._last.name else None
            if last and (details := self._matcher.details(clause, last.behaviour, alone=True)):
                self._last, manner = last.other_than(details), replace(last, details=last.details | details)
                wanted[-1] = self._last.name
                # Another speed is so like this one that an edit would only spoil it.
                unwanted += [] if any(last.behaviour.details[name].quantity for name in details) else [manner.name]
            elif name := self._unwanted(clause):
                unwanted.append(name)
        unwanted = list(dict.fromkeys(unwanted))
        if not wanted and (unwanted or not stage.wanted):
            wanted = [self._anything_but(unwanted)]
        self.doubts += [
            f"{stage.text!r} seems both to ask for {name} and to forbid it." for name in wanted if name in unwanted
        ]
        return [Step(name, tuple(unwanted)) for name in wanted if name not in unwanted]


def read(sentence: str, matcher: Matcher, rewards: Callable[[Sequence[str]], Array], wanted: bool = True) -> Plan:
    """`rewards` gives those of named goals on the agent's inference states: (states, goals).

    The plan has no steps if the body can do nothing of what is asked.
    """
    reading = _Reading(matcher, rewards, wanted)
    stages = clauses.stages(sentence, lambda clause: matcher.match(clause).is_action)
    if len(stages) > 1 and (name := reading.described_whole(clauses.bare(sentence.lower()), clauses.THEN)):
        return Plan((Step(name),))
    steps = [step for stage in stages for step in reading.steps(stage)]
    if (
        len(stages) == len(steps) == 1
        and steps[0].wanted.startswith(LOOKS)
        and not (stages[0].unwanted or reading.doubts)
    ):
        steps = [Step(LOOKS + " ".join(sentence.split()))]  # in the user's own words
    doubts = reading.doubts if stages else ["The sentence asks for no action."]
    if steps and (counted := clauses.COUNTED.search(sentence.lower())):
        doubts.append(f"{counted[0]!r} is left out, since each stage lasts for an equal share of the episode.")
    return Plan(tuple(steps), tuple(dict.fromkeys(doubts)))
