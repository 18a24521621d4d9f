"""Sentences about nothing in any environment. A prompt has to do better than these."""

from dataclasses import replace

from intentlab.settings.rewards import Objective, Prompt, Reward

BANK = (
    "a slice of lemon cake",
    "a crowded railway station",
    "the rings of Saturn",
    "a stack of old newspapers",
    "a field of sunflowers",
    "a violin in its case",
    "a cup of green tea",
    "a snowy mountain village",
    "a school of tropical fish",
    "a pair of reading glasses",
    "an empty swimming pool",
    "a basket of laundry",
    "a map of Portugal",
    "a wedding bouquet",
    "a jar of honey",
    "a traffic jam at night",
    "a sleeping tabby cat",
    "a medieval tapestry",
    "a box of chocolates",
    "a coral reef",
    "a pile of autumn leaves",
    "a chess tournament",
    "a loaf of rye bread",
    "a thunderstorm over the sea",
    "a library reading room",
    "a bunch of grapes",
    "a leather wallet",
    "a desert at noon",
    "a plate of spaghetti",
    "a flock of geese",
    "a pocket watch",
    "a market stall with spices",
    "The committee will meet again on Tuesday.",
    "Interest rates rose in the second quarter.",
    "Please water the ferns twice a week.",
    "The soup needs a little more pepper.",
    "Her novel was translated into nine languages.",
    "The museum is closed for repairs.",
    "Bees visit the lavender in July.",
    "Remember to renew the insurance.",
    "The choir sang an old hymn.",
    "Our train was forty minutes late.",
    "Copper conducts heat very well.",
    "The bakery opens before dawn.",
    "keep the receipt for your records.",
    "stir the sauce until it thickens.",
    "write your name on the envelope.",
    "turn off the lights when you leave.",
    "a woollen scarf",
    "a portrait of a queen",
    "a bottle of perfume",
    "a muddy football pitch",
    "a glacier seen from the air",
    "a tray of oysters",
    "a page of sheet music",
    "a greenhouse full of orchids",
    "a rusty padlock",
    "a birthday party with balloons",
    "a herd of elephants",
    "a cobbled street in the fog",
    "a spreadsheet of expenses",
    "a pot of blue paint",
    "a cave with stalactites",
    "a tin of sardines",
)
STRIDE = 7  # between the sentences of one prompt; it shares no factor with the bank's size


def unrelated(prompt: Prompt | Reward, number: int) -> Prompt | Reward:
    """Return one of the unrelated prompts that are scored in the same way as `prompt`.

    For a reward that `find` made, those are what the same search found among unrelated sentences. Otherwise each
    sentence is swapped for one of the bank, except for a baseline.
    """
    if isinstance(prompt, Reward) and prompt.unrelated:
        return replace(prompt, **vars(prompt.unrelated[number % len(prompt.unrelated)]), fitted=(), unrelated=())
    bank = [text for text in BANK if text != getattr(prompt, "baseline", None)]
    swap = {text: bank[(number + STRIDE * at) % len(bank)] for at, text in enumerate(prompt.sentences)}
    if isinstance(prompt, Prompt):
        return replace(prompt, text=swap[prompt.text], contrast=prompt.contrast and swap[prompt.contrast])
    objectives = [Objective(swap[o.text], o.contrast and swap[o.contrast], o.weight) for o in prompt.objectives]
    return replace(prompt, objectives=tuple(objectives), fitted=())


def bank_for(prompt: Prompt | Reward) -> list[Prompt | Reward]:
    """Return all the unrelated prompts that are scored in the same way as `prompt`."""
    count = len(getattr(prompt, "unrelated", ())) or len(BANK)
    return list(dict.fromkeys(unrelated(prompt, number) for number in range(count)))
