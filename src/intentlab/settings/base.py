"""What all settings share: frozen dataclasses whose ranges are checked, with one clear message for a mistake."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Annotated, Any, Literal, TypeVar, dataclass_transform, get_args

import pydantic
from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from intentlab.errors import InputError, unknown

T = TypeVar("T")
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
EVALUATION_LIMIT = 1_000_000  # users' seeds lie below it, and those that searches reserve lie above
MAX_SEEDS = 100


def _distinct(items: tuple) -> tuple:
    if twice := [item for at, item in enumerate(items) if item in items[:at]]:
        raise ValueError(f"{getattr(twice[0], 'label', twice[0])!r} is listed twice")
    return items


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise ValueError("a name has up to 40 lower-case letters, digits and underscores, and starts with a letter")
    return name


Device = Literal["auto", "cpu", "cuda"]
Distinct = AfterValidator(_distinct)
Seed = Annotated[int, Field(ge=0, lt=EVALUATION_LIMIT)]
Seeds = Annotated[tuple[Seed, ...], Field(min_length=1, max_length=MAX_SEEDS), Distinct]
Text = Annotated[str, Field(min_length=1, max_length=2100)]
Name = Annotated[str, AfterValidator(_identifier)]


def _no_truth_values(given: Any, validate: Any) -> Any:
    """Pydantic would read `true` as the number 1."""
    value = validate(given)
    if not isinstance(value, bool) and any(isinstance(v, bool) for v in (given if type(given) is list else [given])):
        raise ValueError("a number is needed, not true or false")
    return value


def _models(annotation: Any) -> Iterator[Any]:
    if is_dataclass(annotation):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)


def explain(error: ValidationError, model: Any) -> str:
    """The first fault as a sentence. A misspelt key also shows as a missing one, so it goes first."""
    fault = min(error.errors(), key=lambda e: e["type"] != "unexpected_keyword_argument")
    where, siblings = "", {field.name: field.type for field in fields(model)}
    for step in fault["loc"]:
        if isinstance(step, int) and where and fault["type"] != "invalid_key":
            where += f"[{step}]"
            continue
        step = list(siblings)[step] if isinstance(step, int) and not where and step < len(siblings) else str(step)
        where, siblings = f"{where}.{step}".lstrip("."), {field.name: field.type for field in fields(model)}
        model = next(_models(siblings.get(step)), model)
    given, context, message = fault["input"], fault.get("ctx", {}), fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "unexpected_keyword_argument":
        last = str(fault["loc"][-1])
        return str(unknown("key", last, siblings)).replace(repr(last), repr(where), 1)
    if fault["type"] == "missing":
        return f"the key {where!r} is missing"
    if fault["type"] == "literal_error" and (choices := re.findall(r"'([^']*)'", context["expected"])):
        return str(unknown(where, str(given), [c for c in choices if c.lower() == str(given).lower()] or choices))
    for bound, words in BOUNDS.items():
        if bound in context:
            return f"{where} is {given}, but must be {words} {context[bound]:g}"
    if fault["type"] == "dataclass_type":
        message = "it must hold `key: value` settings"
    shown = " is empty" if given is None else f" is {given!r:.80}" if isinstance(given, str | int | float) else ""
    return f"{where}{shown}: {message}" if where else message


@dataclass_transform(frozen_default=True)
def settings(cls: type[T]) -> type[T]:
    """Make `cls` a frozen dataclass that checks its annotations, and raises `InputError` where one does not hold."""
    cls._check = pydantic.field_validator("*", mode="wrap")(staticmethod(_no_truth_values))  # type: ignore[attr-defined]
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    model: Any = pydantic.dataclasses.dataclass(cls, frozen=True, config=config)
    validate = model.__init__

    @wraps(validate)
    def checked(self: T, *args: Any, **kwargs: Any) -> None:
        try:
            validate(self, *args, **kwargs)
        except ValidationError as error:
            raise InputError(explain(error, model)) from None

    model.__init__ = checked
    return model
