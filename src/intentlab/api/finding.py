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
    """Build the best reward that the sentences allow, and test on held-out frames whether they deserve the credit.

    Args:
        env: An environment's name. It may be None if examples are marked.
        prompts: Sentences that say what is wanted.
        contrasts: Sentences that say what is not wanted.
        truth: A registered truth's name or a function `truth(observations, actions)`, in place of the environment's
            reward.
        good: Pictures, clips or folders that show what is wanted. With `bad`, they take the place of a truth.
        bad: The same for what is not wanted.
        fit: Whether also to fit a direction in the embedding space to the examples.
        exposure: The steps that each picture spans. A long exposure shows motion as blur.
        view: The `View` that says which part of each frame is scored.
        terminate: Whether to use only frames from before a failure.
        frames: How many frames are spread over all that play reaches.
        seed: The seed from which the frames are collected.
        clip: The image-text model, as a name or an `Encoder`.
        out: An empty folder in which to save the reward and its highest and lowest frames. Without it nothing is
            written.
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
