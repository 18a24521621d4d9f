"""What an edit did on the evaluation seeds, for the page of a pair or a case."""

from collections.abc import Sequence

from intentlab.editing.explain import Change, Showing
from intentlab.editing.outcomes import EditOutcome
from intentlab.editing.side_effects import NOTICEABLE, SideEffect, noticeable
from intentlab.reporting.section import Page
from intentlab.reporting.tables import Cell, Table
from intentlab.reporting.wording import change, listed, seed_list

SHOWN_TASKS = 8


def _change_and_share(base: float, edited: float, verb: str) -> str:
    """A share of a return that is near zero would say nothing, so it is left out."""
    if base < 1:
        return change(base, edited)
    share = f"{edited / base:.1f} times as much" if edited >= 1.5 * base else f"{edited / base:.1%} {verb}"
    return f"{change(base, edited)} ({share})"


def outcome_in_words(outcomes: Sequence[EditOutcome], seeds: Sequence[int]) -> str:
    """Tell the returns behind an edit's outcomes, of which there is one for each unwanted goal."""
    if not outcomes:
        return f"The simulation diverged on evaluation {seed_list(seeds)}, so there is no result."
    wanted = _change_and_share(outcomes[0].base_wanted, outcomes[0].edited_wanted, "kept")
    unwanted = listed([_change_and_share(one.base_unwanted, one.edited_unwanted, "left") for one in outcomes])
    return f"On evaluation {seed_list(seeds)}, the wanted return went {wanted}, and the unwanted {unwanted}."


def video_caption(panels: Sequence[str], seeds: Sequence[int]) -> str:
    others = " The figures above are means over all the seeds, so one episode can differ from them." * (len(seeds) > 1)
    return f"The panels show {listed(panels)}, on evaluation seed {min(seeds)}.{others}"


def what_else_changed(page: Page, effects: Sequence[SideEffect], showing: Sequence[Showing], method: str) -> None:
    """Say in how many episodes each unwanted behaviour still shows, and which plain measures the edit moved."""
    if showing:
        rule = "A behaviour shows in an episode that earns half of its mean base return or more."
        page.text(" ".join([*map(str, showing), rule]), f"What is left after the {method} edit")
    rows: list[list[Cell]] = [[effect.name, effect.base, effect.edited] for effect in noticeable(effects)]
    if rows:
        caption = (
            f"Means over the same episodes, for the measures that the {method} edit moved most. Those that moved by "
            f"under {NOTICEABLE:g} of their standard deviation over the agent's states are left out."
        )
        page.table(Table("side_effects", "What else changed", caption, ["Measure", "Base", "Edited"], rows))


def what_moved(
    page: Page,
    names: Sequence[str],
    terms: Sequence[Sequence[Change]],
    tasks: Sequence[Change],
    method: str,
    seeds: Sequence[int],
) -> None:
    """Add tables of the reward terms of the goals `names`, and of the other tasks whose returns changed most."""
    where = f"the {method} edit, on evaluation {seed_list(seeds)}"
    rows: list[list[Cell]] = [
        [name, t.name, t.base, t.edited, t.edited - t.base] for name, own in zip(names, terms, strict=True) for t in own
    ]
    caption = f"A goal's reward is the product of its terms. This is each term's mean, before and after {where}."
    columns = ["Base", "Edited", "Δ"]
    page.table(Table("terms", "Reward terms", caption, ["Goal", "Term", *columns], rows, headings={"Δ": "Change"}))
    rows = [[t.name, t.base, t.edited, t.edited - t.base] for t in tasks[:SHOWN_TASKS]]
    caption = f"The standard tasks whose returns moved most under {where}."
    page.table(Table("tasks", "Other tasks", caption, ["Task", *columns], rows, 1, headings={"Δ": "Change"}))
