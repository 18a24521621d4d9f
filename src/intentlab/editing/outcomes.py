"""The words for how an edit turned out."""

from dataclasses import dataclass

LIVE_RETURN = 15.0
CLEAN_UNWANTED, KEPT_WANTED, AMPLIFIED_UNWANTED = 0.55, 0.9, 1.05
# So that 90% of 101.1 counts as 90.99 and no more, whatever the rounding.
SLACK = 1e-9


@dataclass(frozen=True)
class Outcome:
    """Mean returns of one pair."""

    base_wanted: float
    edited_wanted: float
    base_unwanted: float
    edited_unwanted: float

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
        return self.base_unwanted >= LIVE_RETURN

    @property
    def harmed(self) -> bool:
        return self.live and self.edited_wanted < KEPT_WANTED * self.base_wanted - SLACK

    @property
    def clean(self) -> bool:
        return self.live and not self.harmed and self.edited_unwanted <= CLEAN_UNWANTED * self.base_unwanted + SLACK

    @property
    def amplified(self) -> bool:
        return self.live and self.edited_unwanted > AMPLIFIED_UNWANTED * self.base_unwanted + SLACK

    @property
    def summary(self) -> str:
        found = [word for word in ("clean", "harmed", "amplified") if getattr(self, word)]
        return ", ".join(found) or ("kept, not removed" if self.live else "not live")


def count(outcomes: list[Outcome]) -> dict[str, int]:
    words = ("no_drop", "nonzero", "reduced", "live", "clean", "harmed", "amplified")
    return {"pairs": len(outcomes)} | {word: sum(bool(getattr(o, word)) for o in outcomes) for word in words}
