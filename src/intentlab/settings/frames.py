"""Which frames a reward scores: the window of steps, and the part of each picture."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from intentlab.settings.base import Text, settings

WindowForm = Literal["past", "future", "exposure"]
WindowSize = Annotated[int, Field(ge=1, le=64)]


@settings
class Window:
    """The frames behind one step's reward.

    Attributes:
        size: The number of steps.
        form: `past` pools the embeddings of the last `size` frames. `future` pools those of the next `size`, and pays
            when they are in. `exposure` blends the last `size` into one picture, and is the only form that shows
            motion.
    """

    size: WindowSize = 1
    form: WindowForm = "past"

    @property
    def exposed(self) -> int:
        """How many steps one picture spans."""
        return self.size if self.form == "exposure" else 1

    @property
    def pooled(self) -> int:
        """How many pictures' embeddings are pooled."""
        return self.size // self.exposed


def _has_area(box: tuple[float, ...]) -> tuple[float, ...]:
    if len(box) != 4 or not (0 <= box[0] < box[2] - 1e-3 and 0 <= box[1] < box[3] - 1e-3 and max(box) <= 1):
        raise ValueError("a box is left, top, right and bottom, as shares of the frame from 0 to 1")
    return box


Box = Annotated[tuple[float, ...], AfterValidator(_has_area)]


@settings
class View:
    """The part of each frame that is scored. A box is left, top, right and bottom, as shares of the whole frame.

    Attributes:
        crop: The box to keep. By default it is the whole frame.
        masks: Boxes to paint over.
    """

    crop: Box | None = None
    masks: Annotated[tuple[Box, ...], Field(max_length=20)] = ()


@settings
class FrameSource:
    """All that decides an environment's true reward and the embeddings of its frames."""

    env: Text
    truth: Text | None = None
    view: View = View()
    exposure: WindowSize = 1
    clip: Text | None = None  # a found reward's, in place of the study's
