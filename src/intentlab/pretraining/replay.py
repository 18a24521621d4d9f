"""The transitions that training has seen, and varied draws of their states."""

import numpy as np

from intentlab.arrays import Array

CELL = 2.0  # widths of a feature. States in one cell count as the same kind.
CROWDING = 0.7  # a state's chance falls with this power of the number of its kind
RESTING = 0.5  # widths within which the speeds of a state at rest lie, taken together


class Replay:
    """A ring of transitions. A state is seen as its features' positions, and then its other inputs."""

    def __init__(self, capacity: int, inputs: int, actions: int, state_size: int) -> None:
        self._added = np.zeros(1, np.int64)
        self.before, self.after = np.zeros((2, capacity, inputs), np.float32)
        self.action = np.zeros((capacity, actions), np.float32)
        self.state = np.zeros((capacity, state_size), np.float32)  # the simulator's, after the action
        self.slot = np.zeros(capacity, np.int32)  # of the reward that was being practised

    def __len__(self) -> int:
        return min(self.added, len(self.slot))

    @property
    def added(self) -> int:
        """How many transitions it has been given, including those that it has since dropped."""
        return int(self._added[0])

    def arrays(self) -> dict[str, Array]:
        """Its whole state, as live arrays."""
        return {"added": self._added} | {n: getattr(self, n) for n in ("before", "after", "action", "state", "slot")}

    def add(self, **parts: Array) -> None:
        rows = (self._added + np.arange(len(parts["slot"]))) % len(self.slot)
        for name, part in parts.items():
            getattr(self, name)[rows] = part
        self._added += len(rows)


def _varied(scaled: Array, count: int, random: np.random.Generator) -> Array:
    cells = np.round(scaled / CELL).astype(np.int64) @ random.integers(2**62, size=scaled.shape[1])
    _, cell, crowd = np.unique(cells, return_inverse=True, return_counts=True)
    return np.argsort(random.exponential(size=len(cells)) * crowd[cell] ** CROWDING)[:count]


def varied_rows(
    scaled: Array, is_rate: Array, count: int, resting_share: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """Up to `count` rows of features `scaled` by their widths, with rare kinds favoured: those at rest, and others."""
    rests = np.linalg.norm(scaled[:, is_rate], axis=1) < RESTING
    resting, others = np.flatnonzero(rests), np.flatnonzero(~rests)
    resting = resting[_varied(scaled[resting], max(int(resting_share * count), count - len(others)), random)]
    return resting, others[_varied(scaled[others], count - len(resting), random)]
