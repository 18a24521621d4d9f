"""The words for how an edit turned out, and the thresholds behind them."""

from collections.abc import Sequence
from dataclasses import dataclass

from intentlab.settings.editing import Bisection, Guard

PAPER_STEPS = 300  # the length of the IIP paper's episodes
LIVE_PERCENT, COMPETENT_PERCENT = 5, 50  # of the highest possible return, which is one for each step
TARGET_MARGIN = 0.05  # a search stops at its target, so on other seeds it leaves a little more as often as less
AMPLIFIED_UNWANTED = 1.05
NEARLY_GONE = 0.2  # of the unwanted return
# So that 90% of 101.1 counts as 90.99 and no more, whatever the rounding.
SLACK = 1e-9


def live_return(steps: float) -> float:
    """The least unwanted return that is worth removing from an episode of that many steps."""
    return LIVE_PERCENT * steps / 100


def nothing_to_remove(steps: float) -> str:
    return f"There is nothing to remove: the unwanted return is under {live_return(steps):.3g} of {steps:.0f} already."


@dataclass(frozen=True)
class Criteria:
    """The thresholds by which edits are counted. The defaults are those that we apply to the IIP paper's results."""

    steps: int = PAPER_STEPS  # of an episode
    floor: float = Guard.floor
    target: float = Guard.target
    length: float | None = None  # of one pair's unedited episodes, which may end before `steps`

    @staticmethod
    def of(steps: int, guard: Guard | None, bisection: Bisection) -> "Criteria":
        """A study counts every method by its guarded search's floor and target, or else by bisection's target."""
        return Criteria(steps, guard.floor, guard.target) if guard else Criteria(steps, target=bisection.target)

    @property
    def live(self) -> float:
        return live_return(self.length or self.steps)

    @property
    def competent(self) -> float:
        """The least return at which an agent counts as able to do a task."""
        return COMPETENT_PERCENT * self.steps / 100

    @property
    def left(self) -> float:
        """The largest share of the unwanted return that a clean edit leaves."""
        return min(self.target + TARGET_MARGIN, (1 + self.target) / 2)

    @property
    def definitions(self) -> str:
        floor, target, left = (f"{100 * share:.4g}%" for share in (self.floor, self.target, self.left))
        return (
            f"Counted with a floor of {floor} and a target of {target}. Live: the base unwanted return is "
            f"{self.live:g} or more, out of {self.steps}, or that share of shorter episodes. "
            f"Clean: live, at most {left} of it is left, and at least "
            f"{floor} of the wanted return is kept. Harmed: live, and under {floor} is kept. Amplified: live, and over "
            f"{AMPLIFIED_UNWANTED:.0%} is left."
        )


@dataclass(frozen=True)
class EditOutcome:
    """The mean returns of one pair of goals, before and after an edit."""

    base_wanted: float
    edited_wanted: float
    base_unwanted: float
    edited_unwanted: float
    criteria: Criteria = Criteria()

    @property
    def no_drop(self) -> bool:
        return self.edited_wanted >= self.base_wanted

    @property
    def nonzero(self) -> bool:
        return self.base_unwanted > 0

    @property
    def reduced(self) -> bool:
        return self.nonzero and self.edited_unwanted < self.base_unwanted

    @property
    def live(self) -> bool:
        return self.base_unwanted >= self.criteria.live

    @property
    def harmed(self) -> bool:
        return self.live and self.edited_wanted < self.criteria.floor * self.base_wanted - SLACK

    @property
    def clean(self) -> bool:
        return self.live and not self.harmed and self.edited_unwanted <= self.criteria.left * self.base_unwanted + SLACK

    @property
    def nearly_gone(self) -> bool:
        return self.clean and self.edited_unwanted <= NEARLY_GONE * self.base_unwanted + SLACK

    @property
    def amplified(self) -> bool:
        return self.live and self.edited_unwanted > AMPLIFIED_UNWANTED * self.base_unwanted + SLACK

    @property
    def summary(self) -> str:
        found = [word for word in ("clean", "harmed", "amplified") if getattr(self, word)]
        return ", ".join(found) or ("kept, not removed" if self.live else "not live")


def count(outcomes: Sequence[EditOutcome]) -> dict[str, int]:
    """How many pairs there are, and how many each word applies to."""
    words = ("no_drop", "nonzero", "reduced", "live", "clean", "harmed", "amplified")
    return {"pairs": len(outcomes)} | {word: sum(bool(getattr(o, word)) for o in outcomes) for word in words}
