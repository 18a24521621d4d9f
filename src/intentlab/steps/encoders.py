"""The image-text model of a job."""

from intentlab.settings.encoders import ClipSettings
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder

Models = dict[str, dict[str, str | None]]  # by kind, each with its `name` and `identity`


def open_encoder(clip: ClipSettings, own: str | None = None) -> tuple[Encoder, Models]:
    """The encoder, and what the job's record says of it. A found reward names its `own`."""
    clip = clip if own in (None, clip.model) else ClipSettings(str(own))
    encoder = load_encoder(clip.model, clip.sha256)
    return encoder, {"clip": {"name": clip.model, "identity": encoder.identity}}
