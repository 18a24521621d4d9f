"""Cutting a sentence into clauses at its function words. What a clause means is not decided here."""

import re
from collections.abc import Callable
from dataclasses import dataclass

PERSON = "person|man|woman|human|figure|robot|walker|humanoid|agent|body|character|girl|boy|child|lady|guy"
# What comes before the action and says nothing about it: a subject, an auxiliary, or a way of asking.
LEAD_IN = re.compile(
    rf"^(?:(?:(?:an?|the) (?:\w+ )??(?:{PERSON})|(?:an?|the) (?:\w+ ){{1,2}}(?:who|that)|person|human|some(?:one|body)"
    r"|he|she|they|it|you|him|her(?= to)|who|that|is|are|be|should|must|will|can|could|do(?:es)?$|please|now|just|first"
    r"|and|but|also|i want|make(?= (?:the|it|him|her)\b)|let|to(?! the\b)|(?:try|start|begin|keep)s? (?:by|to)"
    r"|(?:start|begin|keep)s?(?= \w+ing\b))(?:$|[ ,]+))+"
)
DESCRIBED_SUBJECT = re.compile(rf"^(?:an?|the) (\w+(?:ing|ed)|\w+(?= \w+$)) (?:{PERSON})\b")  # as in "a kneeling man"
THEN = re.compile(r"\b(?:then|afterwards?|after (?:that|which)|followed by|next(?! to)|finally|later)\b|->|→")
ORDER = re.compile(r"\b(before|after)\b")
NOT = (
    r"not|never|no longer|without|neither|avoid(?:s|ing)?|instead of|rather than|anything but|(?:anything )?except"
    r"|stay off|(?:no|stop)(?= \w+ing\b)"
)
UNSTOPPED = re.compile(r"\b(?:(?:do(?:es)? )?(?:not|never)|without) (?:ever )?stop(?:s|ping)?\b")  # asks for no change
COUNTED = re.compile(r"\b(?:twice|(?:[0-9]+|one|two|three|four|five|six|ten) (?:step|pace|time|second|minute)s?)\b")
NEGATED = re.compile(rf"(?:\bdo(?:es)? )?\b(?:{NOT})\b(.*?)(?=,|\b(?:but|and|while)\b|$)")
SCENERY = re.compile(
    r"^(?:an?|the) (?:\w+ ){1,2}?(?=\w+(?:ing|s)\b)| (?:on|in|at|across|along|near|by|to) (?:an?|the) .*"
)
AT_ONCE, AND = r"\b(?:while|whilst|as(?= (?:you|he|she|they|it)\b(?! can\b)))\b", r",|\band\b"


@dataclass(frozen=True)
class Stage:
    """What a sentence says of one stretch of the episode."""

    text: str
    wanted: str  # empty if it only forbids
    unwanted: list[str]


def bare(clause: str) -> str:
    """A clause without its subject, and with no owner for the parts of the body."""
    action = LEAD_IN.sub("", DESCRIBED_SUBJECT.sub(r"\1", clause.strip(" ,")))
    action = re.sub(r"(?:[ ,]+(?:and|but|while|please))+$", "", action)
    return re.sub(r"\b(?:your|his|her|their|its|my)\b", "the", action)


def core(clause: str) -> str:
    """A clause without any subject and setting: "a toddler sits on the grass" becomes "sits"."""
    return SCENERY.sub("", clause)


def tidied(sentence: str) -> str:
    """In lower case, with "n't" written out, and a comma for each other mark that ends a clause."""
    text = " ".join(sentence.lower().replace("’", "'").split())
    text = re.sub(r"\b(do|does|is|are|should|must)n'?t\b", r"\1 not", re.sub(r"\bcan(?:'t|not)\b", "can not", text))
    return re.sub(r"[;:!?\"“”()]|\.(?![0-9])", ",", text).replace("&", "and")


def _in_order(text: str, is_action: Callable[[str], bool]) -> list[str]:
    """Undo "before" and "after", where they join two actions and not an action and a place or a time."""
    if not (word := ORDER.search(text)):
        return [text]
    main, other = text[: word.start()], text[word.end() :]
    if not bare(main):
        other, _, main = other.partition(",")
    if not all(bare(side) and is_action(bare(side)) for side in (main, other)):
        return [text]
    first, second = (main, other) if word[1] == "before" else (other, main)
    return [*_in_order(first, is_action), *_in_order(second, is_action)]


def _stage(text: str) -> Stage:
    text = UNSTOPPED.sub("", text)
    negated = [bare(part) for scope in NEGATED.findall(text) for part in re.split(r"\b(?:n?or|not|without)\b", scope)]
    kept = (bare(part) for part in NEGATED.split(text)[::2])
    return Stage(bare(text), ", ".join(filter(None, kept)), list(filter(None, negated)))


def stages(sentence: str, is_action: Callable[[str], bool]) -> list[Stage]:
    """The parts of a sentence in the order in which they are to be done."""
    found = (_stage(text) for part in THEN.split(tidied(sentence)) for text in _in_order(part, is_action))
    return [stage for stage in found if stage.wanted or stage.unwanted]


def conjuncts(text: str) -> tuple[list[str], bool]:
    """The clauses that "and", "while" or a comma join, and whether they are said to be done at once."""
    return list(filter(None, map(bare, re.split(f"{AT_ONCE}|{AND}", text)))), bool(re.search(AT_ONCE, text))
