"""The environments that gather experience, each practising one reward at a time."""

from collections.abc import Callable

import numpy as np

from intentlab.arrays import Array
from intentlab.pretraining.practice import LIMBS, TRUNK, Practice
from intentlab.pretraining.replay import Replay
from intentlab.pretraining.simulator import Simulator
from intentlab.settings.pretraining import Recipe

FALLEN = 3.0  # widths from the practised posture
STARTS = {"own": 0.35, "pose": 0.15, "replayed": 0.25, "go on": 0.25}  # of the environments that find their own way
MOST_TRIED = 256  # replayed states, among which a start near a reward is looked for
SHOVE = 0.5  # the deviation of a push, in m/s or rad/s
REWOUND_SHARE = 0.4  # of the falls from a posture at rest
LONGEST_FALL, RETURN = 10, 16  # decisions for which such a fall goes on, and that it is then given to come back


class Explorers:
    """Every other one starts in the posture that it practises, and starts again after a fall, which teaches balance
    and gaits. The rest start anywhere, which teaches getting there.
    """

    def __init__(self, simulator: Simulator, practice: Practice, replay: Replay, recipe: Recipe) -> None:
        self._simulator, self._practice, self._replay, self._recipe = simulator, practice, replay, recipe
        self._state = np.zeros((recipe.environments, simulator.state_size))
        self._slot, self._over = np.zeros(recipe.environments, np.int64), np.zeros(recipe.environments, bool)
        self._grace = np.zeros(recipe.environments, np.int64)  # decisions before a fall counts again
        self._posed = np.arange(recipe.environments) % 2 == 0
        self._noise = np.geomspace(recipe.least_noise, recipe.most_noise, recipe.environments)[:, None]

    def arrays(self) -> dict[str, Array]:
        """Their whole state, as live arrays."""
        return {"state": self._state, "slot": self._slot, "over": self._over, "grace": self._grace}

    def _near(self, slots: Array, random: np.random.Generator) -> Array:
        """For each reward, the best of a random number of replayed states, so that some start next to it."""
        rows = random.integers(len(self._replay), size=(MOST_TRIED, len(slots)))
        rewards = self._practice.reward(self._replay.after[rows, : self._simulator.radial.count], slots)
        tried = np.arange(MOST_TRIED)[:, None] < MOST_TRIED ** random.random(len(slots))
        return self._replay.state[rows[(rewards * tried).argmax(axis=0), np.arange(len(slots))]]

    def _restart(self, random: np.random.Generator) -> None:
        practice, count = self._practice, len(self._slot)
        renewed = (random.random(count) < 1 / self._recipe.episode_decisions) | (not len(self._replay))
        self._slot[renewed] = practice.recent(renewed.sum(), random)
        start = random.choice(list(STARTS), count, p=list(STARTS.values())) if len(self._replay) else "pose"
        start = np.where(renewed | self._over, np.where(self._posed, "practised", start), "go on")
        start[self._over & (start == "go on")] = "own"
        self._grace[start != "go on"] = 0
        self._state[start == "practised"] = practice.pose[self._slot[start == "practised"]]
        self._state[start == "pose"] = practice.pose[practice.recent((start == "pose").sum(), random)]
        self._state[start == "own"] = self._simulator.starts((start == "own").sum(), random)
        if (start == "replayed").any():
            self._state[start == "replayed"] = self._near(self._slot[start == "replayed"], random)

    def _shove(self, rows: Array, seen: Array, random: np.random.Generator) -> None:
        """Keep the random pushes that raise the reward. Without them, standing still is hard to leave."""
        pushed, body, count = self._state[rows], self._simulator.body, self._simulator.radial.count
        columns = body.model.nq + body.joints.root_speeds
        pushed[:, columns] += SHOVE * random.normal(size=(len(rows), len(columns)))
        after, slots = self._simulator.see(pushed), self._slot[rows]
        better = self._practice.reward(after[:, :count], slots) > self._practice.reward(seen[rows, :count], slots)
        self._state[rows[better]], seen[rows[better]] = pushed[better], after[better]

    def _rewind(self, fallen: Array, random: np.random.Generator) -> None:
        """Let some falls go on for a moment, and then reverse every speed, which shows a way into the posture."""
        model, count = self._simulator.body.model, len(fallen)
        self._grace -= self._grace > 0
        self._state[self._grace == RETURN, model.nq : model.nq + model.nv] *= -1
        rewound = fallen & (self._grace == 0) & (random.random(count) < REWOUND_SHARE)
        self._grace[rewound] = RETURN + random.integers(1, LONGEST_FALL + 1, rewound.sum())

    def step(self, policy: Callable[[Array, Array], Array], shove_rate: float, random: np.random.Generator) -> None:
        """Take one decision in each, by `policy(seen, z)` with noise, and add the transitions to the replay."""
        simulator, practice, count = self._simulator, self._practice, len(self._slot)
        self._restart(random)
        before = simulator.see(self._state)
        if len(
            shoved := np.flatnonzero(self._posed & practice.moving[self._slot] & (random.random(count) < shove_rate))
        ):
            self._shove(shoved, before, random)
        action = policy(before, practice.z[self._slot])
        action = (action + self._noise * random.normal(size=action.shape)).clip(-1, 1)
        self._state[:], diverged = simulator.step(self._state, action)
        after, states = simulator.see(self._state), simulator.states(self._state)
        stored = np.column_stack([simulator.body.recentred(states.qpos), states.qvel, states.act])
        parts = {"before": before, "action": action, "after": after, "state": stored, "slot": self._slot}
        self._replay.add(**{name: part[~diverged] for name, part in parts.items()})
        lost = practice.squared_distances(after[:, : simulator.radial.count], self._slot) > FALLEN**2
        at_rest = ~practice.moving[self._slot]
        fallen = self._posed & (lost[TRUNK] | (lost[LIMBS] & at_rest))
        self._rewind(fallen & at_rest, random)
        self._over[:] = diverged | (fallen & (self._grace == 0)) | simulator.body.ends(states)
