"""`find`."""

from argparse import Namespace
from pathlib import Path

import intentlab
from intentlab import files
from intentlab.api.folders import new_folder
from intentlab.cli.answer import Answer, grid
from intentlab.cli.arguments import given
from intentlab.cli.rewards import view_of
from intentlab.errors import InputError
from intentlab.finding.sentence_files import read_sentences
from intentlab.reporting.tables import Table


def find(options: Namespace) -> Answer:
    wanted, unwanted = read_sentences(Path(options.prompts)) if options.prompts else ([], [])
    if not (wanted := [*options.prompt, *wanted]):
        raise InputError("give sentences for what is wanted, with --prompt or in a file with --prompts")
    out = Path(options.out or new_folder("find"))
    settings = given(options, "truth", "good", "bad", "fit", "exposure", "terminate", "frames", "seed", "clip")
    contrasts, view = [*options.contrast, *unwanted], view_of(options)
    found = intentlab.find(options.env, wanted, contrasts=contrasts, view=view, out=out, **settings)
    rows = [
        [one.choosing.score, one.held_out.score, one.held_out.ranking, one.held_out.peak, one.label]
        for one in filter(None, [*found.candidates, found.fitted_quality])
    ]
    lines: list[str | Table] = [
        f"{'Confirmed' if found.confirmed else 'Not confirmed'}: {found.reward.label}",
        found.reason,
        grid(["score when chosen", "held-out score", "ranking", "peak", "reward"], rows, 2),
        "Each row adds a term to the reward. It was chosen on half of the examples, and the rest are held out. "
        "Ranking is its rank correlation with the truth. Peak is the truth of the frames that it likes best, where any "
        "frames would give 0 and the truly best 1. The score is the mean of the two.",
        f"To train on it, pass --reward {out / 'reward.json'}"
        + f", or {out / 'fitted.json'} for the fitted direction" * bool(found.fitted),
        f"Open {out / 'highest.jpg'} to see the frames that it likes best.",
    ]
    saved = {"reward": out / "reward.json", "fitted": found.fitted and out / "fitted.json"}
    return Answer(files.plain(found) | saved | {"label": found.reward.label, "out": out}, lines)
