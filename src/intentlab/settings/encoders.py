"""The image-text models that score frames, and how settings name one."""

from typing import Annotated

from pydantic import Field

from intentlab.settings.base import Text, settings

DEFAULT_MODEL = "ViT-B-32-quickgelu/openai"
STEERING_MODEL = "ViT-B-16-SigLIP2/webli"  # reads goals; the papers' audits and training keep DEFAULT_MODEL


@settings
class ClipSettings:
    model: Text = DEFAULT_MODEL
    sha256: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")] | None = None  # that the weights must have
