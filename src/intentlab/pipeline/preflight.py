"""Checks of CLIP's settings before any job runs. They import open_clip, so a pass is remembered."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from intentlab.cache import Cache
from intentlab.config.schema import Params
from intentlab.errors import InputError, unknown
from intentlab.goals.names import TEXT
from intentlab.provenance.jobs import digest
from intentlab.settings.rewards import DEFAULT_MODEL

SURELY_SHORT = 60  # bytes: a token takes at least one, and a template adds a few
PROMPT_KEYS = ("prompts", "text", "contrast", "baseline", "tried_on", "tuning", "held_out")


def _sentences(value: Any, is_prompt: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _sentences(item, key in PROMPT_KEYS)
    elif isinstance(value, list):
        for item in value:
            yield from _sentences(item, is_prompt)
    elif isinstance(value, str) and (is_prompt or value.startswith(TEXT)):
        yield value.removeprefix(TEXT)


def check_clip(p: Params) -> None:
    model, long = p.clip.model, sorted({s for s in _sentences(p.model_dump()) if len(ascii(s)) > SURELY_SHORT})
    passed, key = Cache("preflight"), digest([model, long])
    if model.startswith("hf-hub:") or (model == DEFAULT_MODEL and not long) or passed.get(key):
        return
    import open_clip

    architecture, _, tag = model.partition("/")
    known = [f"{a}/{t}" for a, t in open_clip.list_pretrained()]
    if model not in known and not (architecture in open_clip.list_models() and Path(tag).is_file()):
        raise unknown("clip.model", model, known)
    tokenizer = open_clip.get_tokenizer(architecture)
    *lasts, padding = tokenizer([*long, "a"], context_length=tokenizer.context_length + 1)[:, -1]
    for sentence, last in zip(long, lasts, strict=True):
        if last != padding:
            raise InputError(f"the prompt {sentence[:40]!r}… is over CLIP's limit of {tokenizer.context_length} tokens")
    passed.put(key, b"passed")
