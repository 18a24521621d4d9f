"""How a sentence or an image was understood."""

from dataclasses import dataclass
from typing import Literal

Route = Literal["descriptions", "pictures", "both", "photograph", "declined"]


@dataclass(frozen=True)
class Understanding:
    matched: bool  # whether all of it was matched to something that the body can do
    best_poses: list[int]  # rows of the pose index, if pictures had a part
    nearest_tasks: dict[str, float]  # the tasks that say most about its best poses, with their mean rewards there
    notes: list[str]
    reading: str = ""  # the goal that it was taken for, which can be corrected and given in its place
    meaning: str = ""  # the same in plain words
    route: Route = "pictures"

    def __str__(self) -> str:
        read = f'Read as "{self.reading}": {self.meaning}.' if self.reading else ""
        nearest = f"Its best poses are nearest to {', '.join(self.nearest_tasks)}."
        return " ".join(filter(None, [read, nearest * bool(self.best_poses and self.nearest_tasks), *self.notes]))
