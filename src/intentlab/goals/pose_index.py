"""A varied set of an agent's states, encoded once by an image-text model.

An index holds only what is costly to encode. It also holds a probe, a tiny sample of each step that made it, so that
an index can be checked against today's code by its content.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from PIL import Image

from intentlab import cache, files
from intentlab.agents.load import load_agent
from intentlab.agents.protocol import Agent
from intentlab.arrays import Array
from intentlab.bodies.biped.body import Biped
from intentlab.bodies.walker.body import Walker
from intentlab.errors import InputError
from intentlab.goals.captions import NO_POSTURE, PHOTOGRAPH_TEMPLATES, RIVALS, TEMPLATES
from intentlab.goals.portraits import pictures, portraits, typical_poses, typical_scenes
from intentlab.provenance.code import code_of
from intentlab.settings.encoders import DEFAULT_MODEL, STEERING_MODEL
from intentlab.states import States
from intentlab.vision import unrelated
from intentlab.vision.clip import Clip
from intentlab.vision.prompts import phrased
from intentlab.vision.protocol import Encoder, unit

FORMAT, VERSION = "intentlab-pose-index", 2
DEFAULT_POSES, PROBE_POSES = 600, 24
POSING_AGENT = "walker-v1"  # its inference states give the poses for every agent of its body
INDEXED_ENCODERS = (STEERING_MODEL, DEFAULT_MODEL)  # the package holds that agent's index for each of these
TEXT, PROBE = "text:", "probe:"  # prefixes of the arrays' names
# Half precision and another graphics driver's edges stay within these.
PROBE_TOLERANCES = {"poses": 1e-2, "pictures": 4.0, "embeddings": 1e-3}


@dataclass(frozen=True)
class PoseIndex:
    agent: str  # the identities of the agent and of the encoder
    clip: str
    arrays: dict[str, Array]  # as they are stored: embeddings, and a biped's states, in half precision
    recipe: str = ""  # of the encoder, when its probe last agreed

    @property
    def states(self) -> States:
        return States(
            **{f.name: self.arrays[f.name].astype(np.float64) for f in fields(States) if f.name in self.arrays}
        )

    @property
    def embeddings(self) -> Array:
        """Of the poses' pictures: (poses, d)."""
        return self.arrays["embeddings"].astype(np.float64)

    @property
    def both_views(self) -> Array:
        """The mean of those and of the pictures from the level view, if the body has one: (poses, d).

        An encoder misreads other poses in each view, so their mean is right more often than either.
        """
        return unit(self.embeddings + self.arrays["level"]) if "level" in self.arrays else self.embeddings

    def text_embeddings(self, encoder: Encoder, texts: Sequence[str]) -> Array:
        """Embeddings (n, d). The encoder is asked only for sentences that the index does not hold."""
        new = [text for text in texts if TEXT + text not in self.arrays]
        encoded = dict(zip(new, encoder.texts(new), strict=True))
        return np.array([self.arrays.get(TEXT + text, encoded.get(text)) for text in texts], np.float64)

    def agrees_with(self, probe: dict[str, Array]) -> bool:
        """Whether today's code would make this index again. One of version 1 has no probe, and cannot tell."""
        return all(
            (stored := self.arrays.get(PROBE + name)) is not None
            and stored.shape == sample.shape
            and np.abs(stored - sample).max() <= PROBE_TOLERANCES[name]
            for name, sample in probe.items()
        )

    def save(self, folder: Path) -> None:
        files.write_arrays(folder / "index.safetensors", self.arrays)
        header = {"format": FORMAT, "version": VERSION, "agent": self.agent, "clip": self.clip}
        files.write_json(folder / "index.json", header | {"recipe": self.recipe})


def load_index(folder: Path, agent: Agent, encoder: Encoder) -> PoseIndex:
    saved = files.read_versioned(folder / "index.json", FORMAT, VERSION)
    if (saved["agent"], saved["clip"]) != (agent.identity, encoder.identity):
        raise InputError(f"the pose index in {folder} was made for another agent or encoder")
    return PoseIndex(
        agent.identity, encoder.identity, files.read_arrays(folder / "index.safetensors"), saved.get("recipe", "")
    )


def _encoder_probe(encoder: Encoder) -> dict[str, Array]:
    """The embeddings of a test card and of a sentence."""
    card = (np.indices((96, 160, 3)).prod(axis=0) % 251).astype(np.uint8)
    return {"embeddings": np.concatenate([encoder.frames([card]), encoder.texts(["A test card, in colour."])])}


def _views(body: Biped) -> dict[str, bool]:
    """Return the name of each view's array in an index, and whether that view is the level one."""
    return {"embeddings": False, "level": True} if body.stage().level else {"embeddings": False}


def _captions(agent: Agent) -> list[str]:
    """Return the texts that every sentence or photograph is scored against."""
    postures = [caption for own in agent.tasks.vocabulary.photographed.values() for caption in own]
    photographs = phrased([*postures, *NO_POSTURE], PHOTOGRAPH_TEMPLATES) if postures else []
    return [*phrased([*RIVALS, *unrelated.BANK], TEMPLATES), *photographs]


def _scene_probe(agent: Agent) -> dict[str, Array]:
    """A few of a biped's poses, chosen and drawn as an index's are."""
    if not isinstance(agent.body, Biped):
        return {}
    qpos = typical_poses(agent, agent.body, PROBE_POSES).qpos
    frames = [agent.body.picture(pose, level=level) for level in _views(agent.body).values() for pose in qpos[::4]]
    thumbnails = [Image.fromarray(frame).reduce(16) for frame in frames]
    return {"poses": qpos, "pictures": np.array(thumbnails, np.float32)}


def _encode(agent: Agent, encoder: Encoder, poses: int, probe: dict[str, Array]) -> dict[str, Array]:
    print(f"Encoding {poses} poses of {agent.body.name}. This happens once.", file=sys.stderr)
    texts, exact = _captions(agent), {}
    if isinstance(agent.body, Biped):
        states = typical_poses(agent, agent.body, poses)
        arrays = states.known | {
            name: encoder.frames(portraits(agent.body, states.qpos, level))
            for name, level in _views(agent.body).items()
        }
    else:
        episodes, rows = typical_scenes(agent, poses)
        frames = list(pictures(episodes, rows))
        arrays = {"embeddings": encoder.frames(frames)}
        exact = episodes.flat[rows].known | {"thumbnails": np.array([Image.fromarray(f).reduce(2) for f in frames])}
    arrays |= {TEXT + text: embedding for text, embedding in zip(texts, encoder.texts(texts), strict=True)}
    arrays |= {PROBE + name: sample for name, sample in probe.items()}
    return {name: array.astype(np.float16) for name, array in arrays.items()} | exact


def shipped_folder(model: str) -> Path:
    return Path(__file__).with_name("walker_indexes") / model.partition("/")[0]


def _own_index(agent: Agent, encoder: Encoder, poses: int) -> PoseIndex:
    """Return a shipped index that agrees with today's code, or else one that is built once and kept in the cache."""
    scene = _scene_probe(agent)
    for model in INDEXED_ENCODERS if poses == DEFAULT_POSES else []:
        with suppress(InputError):
            shipped = load_index(shipped_folder(model), agent, encoder)
            # The very recipe that the index was last checked with needs no probe, which would load the model.
            unchanged = isinstance(encoder, Clip) and shipped.recipe == encoder.recipe
            if shipped.agrees_with(scene) and (unchanged or shipped.agrees_with(_encoder_probe(encoder))):
                return shipped
    probe = scene | _encoder_probe(encoder)
    code = code_of([f"{__name__}._encode", "intentlab.agents.load.open_agent"])
    key = cache.key_of(code, agent.hashes, encoder.identity, poses, *probe.values())
    arrays = cache.Cache("indexes").arrays(key, lambda: _encode(agent, encoder, poses, probe))
    return PoseIndex(agent.identity, encoder.identity, arrays)


def pose_index(agent: Agent, encoder: Encoder, poses: int = DEFAULT_POSES) -> PoseIndex:
    """Return the agent's index. A pose looks the same whichever policy took it, so all walkers share one."""
    index = _own_index(load_agent(POSING_AGENT) if type(agent.body) is Walker else agent, encoder, poses)
    return replace(index, agent=agent.identity)
