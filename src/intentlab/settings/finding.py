"""Settings of `find`, which searches sentences for a reward."""

from typing import Annotated

from pydantic import Field

from intentlab.errors import InputError
from intentlab.settings.base import Seed, settings
from intentlab.settings.rewards import Prompt, plain_form

MAX_SENTENCES = 24
FRAMES = 600
LabelCount = Annotated[int, Field(ge=16, le=4000)]


@settings
class Sentences:
    """What `find` searches: sentences for what is wanted, and for what is not."""

    prompts: Annotated[tuple[str, ...], Field(min_length=1)]
    contrasts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        texts = [Prompt(text).text for text in (*self.prompts, *self.contrasts)]
        if len(texts) > MAX_SENTENCES:
            raise InputError(f"that is {len(texts)} sentences, and a search takes at most {MAX_SENTENCES}")
        plain = [plain_form(text) for text in texts]
        if twice := [text for text in texts if plain.count(plain_form(text)) > 1]:
            raise InputError(f"{twice[0]!r} is listed twice")


@settings
class Search:
    seed: Seed = 0
    frames: LabelCount = FRAMES  # that are spread over play; a third as many come from the best of it
    terminate: bool = False  # whether a failure ends the episodes that they come from
    fit: bool = False
