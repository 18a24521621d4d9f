"""Audit prompts."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal

from intentlab import files
from intentlab.agents.load import as_agent
from intentlab.agents.protocol import Agent
from intentlab.api import folders, workbench
from intentlab.auditing import collect, recordings
from intentlab.auditing.audit import audit_prompts, save_extremes
from intentlab.auditing.evidence import Evidence
from intentlab.auditing.postures import audit_postures
from intentlab.auditing.ranking import Audit
from intentlab.auditing.task_progress import audit_progress
from intentlab.bodies.registry import BODIES
from intentlab.envs import names
from intentlab.envs.make import make_state_env
from intentlab.envs.truths import Truth, environment_hashes, truth_name
from intentlab.errors import InputError
from intentlab.goals.names import TEXT
from intentlab.settings.auditing import AuditSettings, Collection, Sampling
from intentlab.settings.editing import Embedding
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.frames import View, Window
from intentlab.settings.rewards import Prompt
from intentlab.vision.prompts import PromptLike, as_prompts, encoder_for
from intentlab.vision.protocol import Encoder
from intentlab.vision.views import viewed


@lru_cache(maxsize=4)
def _gathered(
    env: str, encoder: Encoder, amount: Collection, window: Window, view: View, truth: str | None, code: str
) -> Evidence:
    """Collect and encode an audit's episodes once.

    `code` is part of the cache's key, so that this is done again when a plug-in's environment or truth changes.
    """
    return collect.gather(env, viewed(encoder, view), amount, window, truth)


def audit(
    subject: str | Path,
    prompts: PromptLike | Sequence[PromptLike],
    *,
    truth: str | Truth | None = None,
    returns: str | Path | None = None,
    agent: str | Path | Agent = "walker",
    window: int | Window = AuditSettings.window,
    view: View | None = None,
    seed: int = Collection.seed,
    episodes: int = Collection.episodes,
    segments: int = Collection.segments,
    frames: int = Sampling.frames,
    compare: Literal["per-frame", "total"] = Sampling.compare,
    clip: str | Encoder | None = None,
    out: str | Path | None = None,
) -> Audit:
    """Test whether each prompt ranks behaviour as the truth does, and better than unrelated sentences do.

    Args:
        subject: An environment's name, a body's name, or a folder of videos.
        prompts: A sentence, a `Prompt`, a `Reward` or the `Path` of a reward file, or a list of those.
        truth: A registered truth's name or a function `truth(observations, actions)`, in place of the environment's
            reward. For a body it is the name of a task.
        returns: For videos, the table of their returns, by default `returns.csv` in the folder. With no table, the
            audit asks whether the score rises with time.
        agent: For a body, the agent whose poses are scored.
        window: The number of frames behind one reward, or a `Window`.
        view: The `View` that says which part of each frame is scored.
        seed: The seed from which the behaviour is collected.
        episodes: How many whole episodes the published metric ranks.
        segments: How many pieces of equal length the controlled metric ranks.
        frames: For videos, how many frames of each are scored.
        compare: For videos, whether a return counts `per-frame` or in `total`.
        clip: The image-text model, as a name or an `Encoder`. By default it is a found reward's own, or CLIP ViT-B/32.
        out: An empty folder in which to save the audit and each prompt's highest and lowest frames. Without it nothing
            is written.
    """
    listed, name, folder = as_prompts(prompts), str(subject), folders.empty_folder(out) if out else None
    amount, sampling = Collection(seed=seed, episodes=episodes, segments=segments), Sampling(frames, compare)
    size, form = (window.size, window.form) if isinstance(window, Window) else (window, "past")
    asked = AuditSettings(name, tuple(set(listed)), size, form, view or View())  # type: ignore[arg-type]
    window, view, encoder = asked.frames, asked.view, encoder_for(listed, clip)
    is_folder = returns is not None or (Path(name).is_dir() and name not in names.GYMNASIUM_IDS)
    if name in BODIES:
        if not isinstance(truth, str):
            raise InputError("a body needs the name of a task as its truth: audit walker --truth TASK")
        loaded = as_agent(agent)
        if loaded.body.name != name:
            raise InputError(f"the agent {loaded.name} doesn't fit the {name}; name one that does with --agent")
        if window.size != 1 or view != View() or any(prompt != Prompt(prompt.text) for prompt in listed):
            raise InputError(
                "on a body a sentence is scored as for steering: no window, crop, mask, contrast, baseline or templates"
            )
        goals = workbench.goals_of(loaded, clip or DEFAULT_MODEL, Embedding())
        task, words = goals.goal(truth).task, goals.words
        result = audit_postures(words, task, [p.text.removeprefix(TEXT) for p in listed], seed, episodes, segments)
    elif is_folder:
        if not Path(name).is_dir():
            raise InputError(f"there is no folder {name}")
        if truth is not None:
            raise InputError("the truth of a folder of videos is its table of returns, so it takes no other")
        table = recordings.table_of(Path(name), returns)
        videos = recordings.read_returns(Path(name), table) if table else recordings.list_videos(Path(name))
        encoder.texts([sentence for prompt in listed for sentence in prompt.sentences])  # refused before the long work
        evidence = recordings.gather(Path(name), videos, viewed(encoder, view), window, sampling)
        result = (audit_prompts if table else audit_progress)(evidence.seen_in(view), listed, encoder, window.pooled)
    else:
        make_state_env(name, truth=(truth := truth_name(truth))).close()
        encoder.texts([sentence for prompt in listed for sentence in prompt.sentences])
        code = repr(environment_hashes(name, truth))
        evidence = _gathered(names.canonical(name), encoder, amount, window, view, truth, code)
        result = audit_prompts(evidence.seen_in(view), listed, encoder, window.pooled)
    if folder:
        files.write_json(folder / "audit.json", {"format": "intentlab-audit", "version": 1} | files.plain(result))
        save_extremes(result, folder)
    return result
