"""Rewards that are inferred from sentences: a single prompt, or a weighted sum that is kept in a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from intentlab.errors import InputError
from intentlab.settings.base import Distinct, Text, settings
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.frames import View, Window

MAX_PROMPT_CHARACTERS = 2000
REWARD_FORMAT, REWARD_VERSION, MAX_REWARD_BYTES = "intentlab-reward", 1, 1_000_000


def check_prompt(text: str) -> None:
    if not text.strip():
        raise InputError("the prompt is empty; describe what should be seen")
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise InputError(f"the prompt has {len(text)} characters, far over CLIP's token limit; shorten it")


def plain_form(sentence: str) -> str:
    """Return the sentence in lower case and with single spaces, which is how two are compared."""
    return " ".join(sentence.lower().split())


@settings
class Prompt:
    """A sentence, and how it is scored. By default that is the InfeRL paper's plain cosine.

    Attributes:
        text: The sentence that says what is wanted.
        contrast: A sentence for what is not wanted, whose cosine is subtracted.
        baseline: A sentence for the bare scene. A frame's embedding is then moved towards the line from it to `text`.
        projection: How far it is moved, from 0 to 1.
        templates: Whether each sentence is averaged over four phrasings.
    """

    text: str
    contrast: str | None = None
    baseline: str | None = None
    projection: Annotated[float, Field(ge=0, le=1)] = 0.5
    templates: bool = False

    def __post_init__(self) -> None:
        for sentence in self.sentences:
            check_prompt(sentence)
        if self.contrast is not None and self.baseline is not None:
            raise InputError("give a prompt either a contrast or a baseline, not both")
        if len(set(map(plain_form, self.sentences))) < len(self.sentences):
            raise InputError(f"the contrast or baseline of {self.text!r} is the prompt itself")

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence in (self.text, self.contrast, self.baseline) if sentence is not None]

    @property
    def label(self) -> str:
        notes = [f"against: {self.contrast}"] * (self.contrast is not None)
        notes += [f"baseline: {self.baseline}"] * (self.baseline is not None) + ["templates"] * self.templates
        return f"{self.text} ({'; '.join(notes)})" if notes else self.text


@settings
class Objective:
    """One term of a weighted sum: `weight` times the cosine with `text`, less that with `contrast`."""

    text: str
    contrast: str | None = None
    weight: Annotated[float, Field(ge=-1e9, le=1e9)] = 1.0

    def __post_init__(self) -> None:
        Prompt(self.text, self.contrast)

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.text, self.contrast)


@settings
class WeightedSum:
    objectives: Annotated[tuple[Objective, ...], Field(min_length=1, max_length=20)]
    offset: float = 0.0

    @property
    def sentences(self) -> list[str]:
        return list(dict.fromkeys(text for objective in self.objectives for text in objective.prompt.sentences))

    @property
    def formula(self) -> str:
        """The sum in words, with its weights relative to the largest."""
        largest = max(abs(objective.weight) for objective in self.objectives) or 1
        terms = [f"{objective.weight / largest:.2g} × {objective.prompt.label}" for objective in self.objectives]
        return " + ".join(terms) if len(terms) > 1 else terms[0].removeprefix("1 × ")


@settings
class Reward(WeightedSum):
    """A weighted sum of objectives, with the model and the frames that its weights hold for. `find` makes one.

    Attributes:
        objectives: The terms of the sum, each an `Objective`.
        offset: A constant that is added to the sum.
        clip: The name of the image-text model.
        window: The `Window` of frames behind one reward.
        view: The `View` that says which part of each frame is scored.
        fitted: A direction that was fitted to examples, and is added to the sentences' own.
        unrelated: What the same search chose among unrelated sentences, which serve as controls.
    """

    clip: Text = DEFAULT_MODEL
    window: Window = Window()
    view: View = View()
    fitted: tuple[float, ...] = ()
    unrelated: Annotated[tuple[WeightedSum, ...], Field(max_length=100)] = ()

    @property
    def text(self) -> str:
        return self.objectives[0].text

    @property
    def label(self) -> str:
        return self.formula + " + a fitted direction" * bool(self.fitted)


def save_reward(reward: Reward, path: str | Path) -> None:
    """Write a `Reward` to a JSON file, which `load_reward` and the option `--reward` read."""
    from intentlab import files  # it brings NumPy, which `--help` does without

    files.write_json(Path(path), {"format": REWARD_FORMAT, "version": REWARD_VERSION} | files.plain(reward))


def load_reward(path: str | Path) -> Reward:
    """Return the reward in a file that `find` or `save_reward` wrote."""
    from intentlab import files

    if (path := Path(path)).is_file() and path.stat().st_size > MAX_REWARD_BYTES:
        raise InputError(f"{path} is over {MAX_REWARD_BYTES:,} bytes, so it is not a reward file")
    saved = files.read_versioned(path, REWARD_FORMAT, REWARD_VERSION)
    try:
        return Reward(**{name: value for name, value in saved.items() if name not in ("format", "version")})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def as_prompt(given: Any) -> Prompt | Reward:
    """Read a sentence, a reward file's path, or a mapping as params.yaml writes either kind of prompt."""
    if isinstance(given, dict):
        if list(given) == ["file"]:
            return load_reward(str(given["file"]))
        return (Reward if "objectives" in given else Prompt)(**{str(key): value for key, value in given.items()})
    if isinstance(given, Path):
        return load_reward(given)
    return given if isinstance(given, Prompt | Reward) else Prompt(given)


AnyPrompt = Annotated[Prompt | Reward, PlainValidator(as_prompt)]
Prompts = Annotated[tuple[AnyPrompt, ...], Field(min_length=1, max_length=100), Distinct]


def agreed(prompts: Sequence[Prompt | Reward | None], setting: str, given: Any = None) -> Any:
    """Return the `clip`, `window` or `view` that the rewards among the prompts were found with, or else `given`.

    A reward's weights mean nothing with another, so it is refused unless it is None or a default.
    """
    found = [getattr(prompt, setting) for prompt in prompts if isinstance(prompt, Reward)]
    if other := [one for one in (*found, given) if found and one != found[0] and (one in found or _chosen(one))]:
        raise InputError(f"a reward here was found with the {setting} {found[0]}, and cannot be used with {other[0]}")
    return found[0] if found else given


def _chosen(setting: Any) -> bool:
    return setting not in (None, Window(), View())
