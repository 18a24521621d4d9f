"""Audit prompts."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from intentlab import files
from intentlab.agents.load import as_agent
from intentlab.agents.protocol import Agent
from intentlab.api import folders, workbench
from intentlab.auditing import collect, recordings
from intentlab.auditing.audit import audit_prompts, save_extremes
from intentlab.auditing.evidence import Evidence
from intentlab.auditing.postures import audit_postures
from intentlab.auditing.ranking import Audit
from intentlab.bodies.registry import BODIES
from intentlab.envs import names
from intentlab.envs.make import make_state_env
from intentlab.envs.truths import environment_hashes
from intentlab.errors import InputError
from intentlab.goals.names import TEXT
from intentlab.settings.editing import Embedding
from intentlab.settings.rewards import DEFAULT_MODEL, AuditSettings, Collection, Prompt
from intentlab.vision.prompts import as_prompts
from intentlab.vision.protocol import Encoder
from intentlab.vision.registry import load_encoder


@lru_cache(maxsize=4)
def _gathered(name: str, encoder: Encoder, amount: Collection, window: int, plugin_code: str) -> Evidence:
    """`plugin_code` is only there so that evidence is gathered again when the environment's truth changes."""
    return collect.gather(name, encoder, amount, window)


def audit(
    subject: str | Path,
    prompts: str | Prompt | Sequence[str | Prompt],
    *,
    truth: str | None = None,
    returns: str | Path | None = None,
    agent: str | Path | Agent = "walker",
    window: int = AuditSettings.window,
    seed: int = Collection.seed,
    episodes: int = Collection.episodes,
    segments: int = Collection.segments,
    clip: str | Encoder = DEFAULT_MODEL,
    out: str | Path | None = None,
) -> Audit:
    """`subject` is an environment, a body with a task as its `truth`, or a folder of videos with their `returns`."""
    listed, name, folder = as_prompts(prompts), str(subject), folders.empty_folder(out) if out else None
    amount = Collection(seed=seed, episodes=episodes, segments=segments)
    window, encoder = AuditSettings(name, tuple(set(listed)), window).window, load_encoder(clip)
    if (name in BODIES) != (truth is not None):
        raise InputError("a truth goes with a body, and a body needs one: audit walker --truth TASK")
    if truth is not None:
        loaded = as_agent(agent)
        if loaded.body.name != name:
            raise InputError(f"the agent {loaded.name} doesn't fit the {name}; name one that does with --agent")
        if window != 1 or any(prompt != Prompt(prompt.text) for prompt in listed):
            raise InputError(
                "on a body a sentence is scored as for steering: no window, contrast, baseline or templates"
            )
        goals = workbench.goals_of(loaded, clip, Embedding())
        task, words = goals.goal(truth).task, goals.words
        result = audit_postures(words, task, [p.text.removeprefix(TEXT) for p in listed], seed, episodes, segments)
    elif returns is not None or (Path(name).is_dir() and name not in names.GYMNASIUM_IDS):
        if not Path(name).is_dir():
            raise InputError(f"there is no folder {name}")
        table = Path(returns or Path(name) / "returns.csv")
        recordings.read_returns(Path(name), table)
        encoder.texts([sentence for prompt in listed for sentence in prompt.sentences])  # refused before the long work
        result = audit_prompts(recordings.gather(Path(name), table, encoder), listed, encoder, window)
    else:
        make_state_env(name).close()
        encoder.texts([sentence for prompt in listed for sentence in prompt.sentences])
        evidence = _gathered(names.canonical(name), encoder, amount, window, repr(environment_hashes(name)))
        result = audit_prompts(evidence, listed, encoder, window)
    if folder:
        files.write_json(folder / "audit.json", {"format": "intentlab-audit", "version": 1} | files.plain(result))
        save_extremes(result, folder)
    return result
