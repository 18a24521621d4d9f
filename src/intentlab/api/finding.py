"""Find a reward among sentences."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from intentlab import files
from intentlab.api import folders
from intentlab.auditing.audit import EXTREME_FRAMES
from intentlab.auditing.scores import EXTREMES, write_strip
from intentlab.envs import names
from intentlab.envs.make import make_state_env
from intentlab.envs.truths import Truth, truth_name
from intentlab.errors import InputError
from intentlab.finding.examples import Examples, marked_examples, marked_files, played_examples
from intentlab.finding.find import Finding, find_reward
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.finding import Search, Sentences
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import save_reward
from intentlab.vision.prompts import Scorer, encoder_name
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder
from intentlab.vision.views import in_view, viewed

Paths = str | Path | Sequence[str | Path]


def _listed(given: Paths) -> tuple:
    return (given,) if isinstance(given, str | Path) else tuple(given)


def _save(found: Finding, examples: Examples, encoder: Encoder, folder: Path) -> None:
    save_reward(found.reward, folder / "reward.json")
    if found.fitted:
        save_reward(found.fitted, folder / "fitted.json")
    summary = {name: value for name, value in files.plain(found).items() if name not in ("reward", "fitted")}
    files.write_json(folder / "find.json", {"format": "intentlab-finding", "version": 1} | summary)
    order = np.argsort(-Scorer(encoder, found.reward)(examples.embeddings), kind="stable").tolist()
    for end, rows in zip(EXTREMES, (order, order[::-1]), strict=True):
        write_strip(
            folder / f"{end}.jpg", lambda row: in_view(examples.picture(row), found.reward.view), rows[:EXTREME_FRAMES]
        )


def find(
    env: str | None,
    prompts: str | Sequence[str],
    *,
    contrasts: str | Sequence[str] = (),
    truth: str | Truth | None = None,
    good: Paths = (),
    bad: Paths = (),
    fit: bool = Search.fit,
    exposure: int = 1,
    view: View | None = None,
    terminate: bool = Search.terminate,
    frames: int = Search.frames,
    seed: int = Search.seed,
    clip: str | Encoder = DEFAULT_MODEL,
    out: str | Path | None = None,
) -> Finding:
    """Choose a reward from sentences for what is wanted, and from `contrasts` for what is not.

    It is judged by the environment's own reward, by a `truth`, or by pictures and clips that are marked `good` and
    `bad`, which need no environment. With `fit`, a direction is also fitted to those examples. With an `exposure`,
    each picture is a long exposure of that many steps.
    """
    sentences, folder = Sentences(_listed(prompts), _listed(contrasts)), folders.empty_folder(out) if out else None
    search, view = Search(seed=seed, frames=frames, terminate=terminate, fit=fit), view or View()
    window = Window() if exposure == 1 else Window(exposure, "exposure")
    marks, truth = marked_files(_listed(good), _listed(bad)) if good or bad else None, truth_name(truth)
    if marks and truth:
        raise InputError("give either a truth or marked examples, not both")
    if env is not None:
        make_state_env(env := names.canonical(env), truth=truth).close()
    elif not marks:
        raise InputError("name an environment, or mark examples as good and bad")
    encoder = viewed(load_encoder(clip), view)
    encoder.texts([*sentences.prompts, *sentences.contrasts])  # refused before the long work
    if marks:
        examples = marked_examples(marks, encoder, window, seed)
    else:
        examples = played_examples(str(env), truth, encoder, exposure, search)
    found = find_reward(examples, sentences, encoder, search, encoder_name(clip), window, view)
    if folder:
        _save(found, examples, encoder, folder)
    return found
