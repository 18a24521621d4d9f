"""Matching one clause to a described behaviour, with its speed, direction and height, by what its words mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from intentlab import cache
from intentlab.arrays import Array
from intentlab.language import sentences
from intentlab.language.clauses import bare, core
from intentlab.provenance.code import code_of
from intentlab.tasks.vocabulary import Behaviour, Vocabulary
from intentlab.vision import unrelated
from intentlab.vision.protocol import unit

# Cosines of the sentence encoder, set on the tuning requests.
RELATED, SURE, SYNONYM = 0.45, 0.56, 0.85
PART_OF = 0.7  # at which a clause tells of a part of a behaviour, as "lie down" does of raised legs
DISTINCT = 0.2  # by which a clause must be nearer to its own behaviour than to another, to be a stage of its own
WITHOUT_SCENERY = 0.25  # is taken off the cosine of a clause that had to be cut down to its verb
# The classifier gives a description 1 for its own task and 0 for the others.
SHARPNESS, RIDGE = 3.0, 0.01  # of its kernel, exp(SHARPNESS × (cosine − 1)), and of its fit
VOTE = 0.4  # its weight beside a description's cosine
COMMON = 0.25  # of the tasks: a word in the descriptions of more, such as "the", tells nothing
CLEAR_LEAD = 0.12  # with less of a lead over the next task, the clause might as well mean that one
LONGEST_DETAIL = 3  # words
_PAIRS = "left/right up/down top/bottom forward/backward forwards/backwards north/south east/west fast/slowly high/low"
OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in permutations(pair.split("/"))}
NUMBERS = dict(zip(("half a", "one", "two", "three", "four", "five"), (0.5, 1, 2, 3, 4, 5), strict=True))
UNITS = {  # each in metres, or in metres a second
    "speed": {r"m/s|m(?:et(?:er|re)s?)? (?:per|a) second": 1, "km/h|kph": 1 / 3.6, "mph": 0.447},
    "length": {r"m(?:et(?:er|re)s?)?(?!/| per| a )": 1, r"cm|centimet(?:er|re)s?": 0.01},
}


@dataclass(frozen=True)
class Match:
    behaviour: Behaviour | None  # None if the clause is nearer to something else, or to nothing
    similarity: float
    beyond: str = ""  # why the body cannot do this, or a part of it
    phrase: str = ""  # the description that it is nearest to
    lead: float = 0.0  # of the classifier's score for its task over that for any other

    @property
    def is_action(self) -> bool:
        return bool(self.behaviour or self.beyond) and self.similarity >= SURE


def _words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text)


def _in_one_order(span: str, phrase: str) -> bool:
    """The encoder hardly sees the order of words, yet "lie down facing the sky" does not say "facing down"."""
    first, second = _words(span), _words(phrase)
    return [word for word in first if word in second] == [word for word in second if word in first]


def _kernel(cosines: Array) -> Array:
    return np.exp(SHARPNESS * (cosines - 1))


def _spans(clause: str) -> list[str]:
    words = _words(clause)
    spans = (words[at : at + n] for n in range(1, LONGEST_DETAIL + 1) for at in range(len(words) - n + 1))
    return list(dict.fromkeys(map(" ".join, spans))) or [clause]


def _quantity(clause: str, kind: str) -> str | None:
    number = r"[0-9]{0,4}\.?[0-9]{1,4}|" + "|".join(NUMBERS)
    for unit_name, factor in UNITS[kind].items():
        if found := re.search(rf"(?<![\w.])({number}) ?(?:{unit_name})\b", clause):
            return f"{round(factor * float(NUMBERS.get(found[1], found[1])), 2):g}"
    return None


def _forms(clauses: Sequence[str]) -> list[str]:
    return [*clauses, *(f"a person {clause}" for clause in clauses)]


def _foils(vocabulary: Vocabulary) -> list[str]:
    """The encoder finds opposites alike. A lone description gets its opposite as a rival, unless a task is that."""
    lone = [bare(b.phrases[0].lower()) for b in vocabulary.behaviours if len(b.phrases) == 1 and not b.details]
    swapped = {text: re.sub(r"\w+", lambda word: OPPOSITES.get(word[0], word[0]), text) for text in lone}
    foils = []
    for text, foil in swapped.items():
        if foil != text:
            embedded = sentences.embed([foil, *(other for other in lone if other != text)])
            foils += [foil] if (embedded[1:] @ embedded[0]).max(initial=0) < PART_OF else []
    return foils


class Matcher:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._beyond = [(phrase, reason) for reason, phrases in vocabulary.beyond.items() for phrase in phrases]
        self._meanings: list[Behaviour | str] = [b for b in vocabulary.behaviours for _ in b.phrases]
        phrases = [bare(phrase.lower()) or phrase for b in vocabulary.behaviours for phrase in b.phrases]
        others = (*vocabulary.pictured, *unrelated.BANK, *_foils(vocabulary))
        for phrase, reason in [*self._beyond, *((other, "") for other in others)]:
            phrases.append(phrase)
            self._meanings.append(reason)
        details = (d for b in vocabulary.behaviours for d in b.details.values())
        texts = sorted({*_forms(phrases), *(p for d in details for own in d.phrases.values() for p in own)})
        key = cache.key_of(code_of(["intentlab.language.sentences.embed"]), texts)
        embedded = cache.Cache("descriptions").arrays(key, lambda: {"texts": sentences.embed(texts)})["texts"]
        self._known = dict(zip(texts, embedded, strict=True))
        self._texts, self._phrases = phrases, self._as_actions(phrases)
        # Descriptions of one task form a class. Whatever is not a task is a class of its own.
        classes = [getattr(meaning, "task", at) for at, meaning in enumerate(self._meanings)]
        same_class = np.array([[one == other for other in classes] for one in classes])
        gram = _kernel(self._phrases @ self._phrases.T)
        self._classifier = np.linalg.solve(gram + RIDGE * np.eye(len(gram)), same_class)

    def _embed(self, texts: Sequence[str]) -> Array:
        if new := [text for text in texts if text not in self._known]:
            self._known.update(zip(new, sentences.embed(new), strict=True))
        return np.array([self._known[text] for text in texts])

    def _as_actions(self, clauses: Sequence[str]) -> Array:
        """Alone and after "a person", which tells the encoder that "bow" or "run" is something that a body does."""
        return unit(self._embed(_forms(clauses)).reshape(2, len(clauses), -1).sum(axis=0))

    def _rows(self, behaviour: Behaviour) -> list[bool]:
        return [meaning is behaviour for meaning in self._meanings]

    def similarity(self, clause: str, behaviour: Behaviour) -> float:
        return float((self._phrases[self._rows(behaviour)] @ self._as_actions([clause])[0]).max())

    def match(self, clause: str) -> Match:
        """The nearest description, with a second opinion from a kernel ridge classifier that is fitted to them all.

        The nearest is the one that shares most words, such as "standing on the feet" for "stand on one foot".
        The classifier discounts what several tasks' descriptions share. It settles close calls, and gives the lead.
        """
        cosines, discount = self._phrases @ self._as_actions([clause])[0], 0.0
        if cosines.max() < SURE and (short := core(clause)) != clause:
            shortened = self._phrases @ self._as_actions([short])[0]
            if shortened.max() - WITHOUT_SCENERY > cosines.max():
                cosines, discount = shortened, WITHOUT_SCENERY
        scores = _kernel(cosines) @ self._classifier  # each description has its class's
        row = (cosines + VOTE * scores).argmax()
        meaning, similarity = self._meanings[row], float(cosines[row]) - discount
        if isinstance(meaning, str) or similarity < RELATED:
            return Match(None, similarity, meaning if isinstance(meaning, str) and similarity >= SURE else "")
        phrase, beyond = self._texts[row], self._said(_spans(clause), self._beyond) or ""
        meant = [meaning, *([] if meaning.moves else self._moving_so(clause, phrase))]
        others = [getattr(own, "task", None) not in [b.task for b in meant] for own in self._meanings]
        return Match(meant[-1], similarity, beyond, phrase, float(scores[row] - scores[others].max()))

    def _moving_so(self, clause: str, posture: str) -> list[Behaviour]:
        """The motion, if any, that a clause names and of which the posture is a detail, as in "advance in a crouch"."""
        for motion in (b for b in self.vocabulary.behaviours if b.moves and self._stated([posture], b)):
            verbs = [word for word in clause.split() if not self._stated([word], motion)]
            if verbs and (self._phrases[self._rows(motion)] @ self._as_actions(verbs).T).max() >= SYNONYM:
                return [motion]
        return []

    def _said(self, spans: Sequence[str], options: Sequence[tuple[str, str]]) -> str | None:
        """The value of the (phrase, value) that some span is the nearest synonym of, if there is one."""
        if not options:
            return None
        cosines = self._embed(spans) @ self._embed([phrase for phrase, _ in options]).T
        alike = np.argwhere(cosines >= SYNONYM)
        found = [(span, option) for span, option in alike if _in_one_order(spans[span], options[option][0])]
        return options[max(found, key=cosines.__getitem__)[1]][1] if found else None

    def _stated(self, spans: Sequence[str], behaviour: Behaviour) -> dict[str, str]:
        """The details of which one of the spans is a synonym."""
        said = {
            field: self._said(spans, [(phrase, value) for value, own in detail.phrases.items() for phrase in own])
            for field, detail in behaviour.details.items()
        }
        return {field: value for field, value in said.items() if value is not None}

    def details(self, clause: str, behaviour: Behaviour, alone: bool = False) -> dict[str, str]:
        """The details that a clause states. With `alone`, one counts only if the clause says nothing else."""
        spans = [re.sub(r"\b(?:too|very|so|more|go(?:ing)?) ", "", clause)] if alone else _spans(clause)
        found = self._stated(spans, behaviour)
        for field, detail in behaviour.details.items():
            number = _quantity(clause, detail.quantity) if detail.quantity else None
            if number and not (alone and self.match(clause).is_action):
                found[field] = number
        return found

    def unread(self, clause: str, meant: Match) -> list[str]:
        """Words of a detail that the clause mentions but does not settle, as "face" in "lie with the face to it".

        A word also counts if it is contrary to the behaviour, or names a part that the body cannot move.
        """
        assert meant.behaviour is not None
        stated = self.details(clause, meant.behaviour)
        unstated = [detail for field, detail in meant.behaviour.details.items() if field not in stated]
        phrases = [phrase for detail in unstated for own in detail.phrases.values() for phrase in own]
        telling = set(_words(" ".join(phrases))) - set(_words(meant.phrase))
        ignored = {*self.vocabulary.rigid, *meant.behaviour.contrary} - set(_words(" ".join(meant.behaviour.phrases)))
        return [word for word in _words(clause) if word in ignored or (word in telling and not self._is_common(word))]

    def implied(self, clause: str, meant: Match) -> bool:
        """Whether the nearest description sets a detail that the clause was not seen to set.

        "Walk lazily" is nearest to "walking slowly", and yet no word of it is a synonym of "slowly".
        """
        assert meant.behaviour is not None
        stated, described = (self.details(text, meant.behaviour) for text in (clause, meant.phrase))
        return meant.behaviour.name(**described | stated) != meant.behaviour.name(**stated)

    def _is_common(self, word: str) -> bool:
        behaviours = self.vocabulary.behaviours
        using = {b.task for b in behaviours if word in _words(" ".join(b.phrases))}
        return len(word) <= 2 or len(using) > COMMON * len({b.task for b in behaviours})
