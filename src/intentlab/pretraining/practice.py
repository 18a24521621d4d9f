"""Practice rewards: random bumps over the summary features, each a product of a trunk, a limb and a motion factor."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from intentlab import cores
from intentlab.agents.protocol import on_sphere
from intentlab.agents.radial import REACH, SLOW
from intentlab.arrays import Array
from intentlab.bodies.summary import RATES, TRUNK_KINDS, Feature
from intentlab.goals.embedding import softmax_weights
from intentlab.settings.pretraining import Recipe

TRUNK, LIMBS, MOTION = range(3)
FLOORS = 0.0, 0.1, 0.1  # of each factor, so that one far off does not hide the others
SKIRT = 3.0  # each factor is half a peak, and half a skirt this many widths wide, which a far state can still climb
NARROWEST_SKIRT, WIDEST_SKIRT = 2.0, 5.5  # where a skirt is fitted to the distance from the start
POSITION_WIDTH, SPEED_WIDTH = 0.2, 0.11  # on the scale from −1 to 1, where a feature gives none
WIDTH_SPREAD, CENTRE_SPREAD = 0.4, 0.2  # of a bump's log width, and of its centre in widths
LOOSER_IN_MOTION = 1.3
SLOWEST = {"travel": 0.1, "burst": 0.35}  # that is practised, on the scale from 0 to 1
HOLD_OTHER_SPEEDS, VARY_OTHER_SPEEDS = 0.8, 0.2  # chances for the other travel speeds, when one is practised
HEIGHT_IN_BURSTS, TILT_IN_BURSTS = 0.75, 0.2  # the chances that they count in a leap or tumble
HEIGHT_AT_REST, TILT_AT_REST = 0.9, 0.75  # and in a posture
LIMBS_AT_REST, LIMBS_IN_MOTION = 1.6, 0.2  # twice the mean share of the limbs' features that count
SPREAD_WIDTHS = 1.5  # a posture is asked for to within this many deviations of the states that z stands for
LOWEST_PEAK = 0.3
CHUNK = 16  # rewards that are embedded at a time, which stay in the processor's cache


def _width(feature: Feature) -> float:
    if feature.width is None:
        return SPEED_WIDTH if feature.kind in RATES else POSITION_WIDTH
    linear = 2 * feature.width / (feature.high - feature.low)
    return float(np.arcsinh(linear / SLOW) / REACH) if feature.kind in RATES else linear


class Practice:
    """A table of practice rewards, each with its task vector. States are given by their features' positions."""

    def __init__(self, features: Sequence[Feature], z_size: int, state_size: int, recipe: Recipe) -> None:
        self._recipe, count = recipe, recipe.practice_rewards
        self._kinds = np.array([one.kind for one in features])
        self._is_rate = np.isin(self._kinds, RATES)
        self._groups = np.array([np.isin(self._kinds, kinds) for kinds in (TRUNK_KINDS, "limb", RATES)], np.float32)
        self._floors = np.array(FLOORS, np.float32)[:, None]
        self._weights = np.array([one.weight for one in features]) * self._is_rate
        self.widths = np.array([_width(one) for one in features], np.float32)
        self._drawn_centre, self._drawn_sharpness = np.zeros((2, count, len(features)), np.float32)
        self.centre, self.sharpness = np.zeros((2, count, len(features)), np.float32)  # as they are practised
        self.skirt = np.ones((count, 3), np.float32)
        self.peak, self.contrast, self.effort = np.ones((3, count), np.float32)
        self.moving, self.z = np.zeros(count, bool), np.zeros((count, z_size), np.float32)
        self.priority = np.ones(count, np.float32)  # for being practised
        self._replaced = np.zeros(1, np.int64)
        self.pose = np.zeros((count, state_size), np.float32)  # a state at rest in the posture that it asks for

    def arrays(self) -> dict[str, Array]:
        """Its whole state, as live arrays."""
        names = "centre", "sharpness", "skirt", "peak", "contrast", "effort", "moving", "z", "pose", "_replaced"
        return {name: getattr(self, name) for name in (*names, "priority", "_drawn_centre", "_drawn_sharpness")}

    def oldest(self, count: int) -> Array:
        """The slots of the oldest rewards, which are now to be replaced."""
        self._replaced += count
        return np.unique((self._replaced - 1 - np.arange(count)) % len(self.z))

    def recent(self, count: int, random: np.random.Generator) -> Array:
        """Slots by priority from the newer half, whose rewards last as long as a transition does in the replay."""
        newer = (self._replaced - 1 - np.arange(len(self.z) // 2)) % len(self.z)
        shares = np.cumsum(self.priority[newer], dtype=np.float64)
        return newer[np.searchsorted(shares, shares[-1] * random.random(count))]

    def reach_from(self, start: Array, slots: Array) -> None:
        """Widen the skirts of those rewards at rest, so that a slope leads to each from the positions `start`."""
        still = slots[~self.moving[slots]]
        squared = ((self.centre[still] - start) / self.widths) ** 2 @ self._groups.T
        self.skirt[still] = np.clip(squared / 4, NARROWEST_SKIRT**2, WIDEST_SKIRT**2)
        self.skirt[still, MOTION] = WIDEST_SKIRT**2  # or it pays to freeze on the way

    def which_move(self, count: int, random: np.random.Generator) -> Array:
        return random.random(count) < self._recipe.moving_share * self._is_rate.any()

    def _speeds(self, count: int, random: np.random.Generator) -> tuple[Array, Array, Array]:
        """For rewards that ask for a speed: their centres, which speeds count, and which rewards are bursts."""
        chosen = random.choice(len(self._kinds), count, p=self._weights / self._weights.sum())
        is_chosen, bursts = np.arange(len(self._kinds)) == chosen[:, None], self._kinds[chosen] == "burst"
        slowest = np.where(self._kinds == "burst", SLOWEST["burst"], SLOWEST["travel"])
        speeds = random.choice([-1, 1], is_chosen.shape) * random.uniform(slowest, 1, is_chosen.shape)
        others = (self._kinds == "travel") & ~bursts[:, None] & (random.random((count, 1)) < HOLD_OTHER_SPEEDS)
        varied = others & (random.random(is_chosen.shape) < VARY_OTHER_SPEEDS)
        return speeds * np.where(is_chosen, 1, varied / 2), is_chosen | others, bursts

    def draw(self, slots: Array, moving: Array, poses: Array, positions: Array, random: np.random.Generator) -> None:
        """Fill `slots` with rewards for the postures of `poses`, at rest or, where `moving`, at a random speed."""
        shape = positions.shape
        widths = self.widths * np.exp(random.normal(0, WIDTH_SPREAD, shape))
        widths[moving] *= np.where(self._is_rate, 1, LOOSER_IN_MOTION)
        centre = np.where(self._is_rate, 0, positions + CENTRE_SPREAD * widths * random.normal(size=shape))
        limb_share = random.random((len(slots), 1)) * np.where(moving, LIMBS_IN_MOTION, LIMBS_AT_REST)[:, None]
        counts = np.where(self._kinds == "limb", random.random(shape) < limb_share, True)
        for kind, chance in ("height", HEIGHT_AT_REST), ("tilt", TILT_AT_REST):
            counts &= (self._kinds != kind) | (moving | (random.random(len(slots)) < chance))[:, None]
        if len(rows := np.flatnonzero(moving)):
            speeds, held, bursts = self._speeds(len(rows), random)
            any_height, any_tilt = random.random((2, len(rows), 1)) > [[[HEIGHT_IN_BURSTS]], [[TILT_IN_BURSTS]]]
            loose = bursts[:, None] & ((self._kinds == "height") & any_height | (self._kinds == "tilt") & any_tilt)
            centre[rows] += speeds
            counts[rows] = np.where(self._is_rate, held, counts[rows] & ~loose)
        self._drawn_centre[slots] = self.centre[slots] = centre
        self._drawn_sharpness[slots] = self.sharpness[slots] = counts / widths**2
        self.skirt[slots] = SKIRT**2
        from_rest = (self.sharpness[slots] * centre**2) @ self._groups[MOTION]
        self.skirt[slots, MOTION] = np.where(moving, 0.5 + from_rest / 3, SKIRT**2)  # it reaches to standing still
        self.moving[slots], self.pose[slots], self.contrast[slots] = moving, poses, random.uniform(0.7, 2, len(slots))
        self.effort[slots] = np.where(moving, self._recipe.effort_in_motion, self._recipe.effort_at_rest)

    def _product(self, squared: Array, skirt: Array) -> Array:
        """The reward, from squared distances in widths (..., 3, n) and the skirts' squared widths (..., 3, 1 or n)."""
        factors = 1 / (1 + squared) + skirt / (skirt + squared)
        return (self._floors + (1 - self._floors) / 2 * factors).prod(axis=-2)

    def squared_distances(self, positions: Array, slots: Array) -> Array:
        """From each state (n, features) to its reward's centre, in widths, for each factor: (..., 3, n)."""
        return self._groups @ (self.sharpness[slots] * (positions - self.centre[slots]) ** 2).swapaxes(-1, -2)

    def reward(self, positions: Array, slots: Array) -> Array:
        """Of each state under its own reward, over the best that is known: (n,), or (k, n) for `slots` (k, n)."""
        heights = self._product(self.squared_distances(positions, slots), self.skirt[slots].swapaxes(-1, -2))
        return heights / self.peak[slots]

    def thrift(self, strength: Array, slots: Array) -> Array:
        """The part of each reward that is left after paying for the `strength` (n, actuators) that was used."""
        return 1 - self.effort[slots] * (strength**2).mean(axis=1)

    def embed(self, slots: Array, positions: Array, backward: Array) -> None:
        """Give `slots` the task vectors that inference would, from those states and their B.

        Each reward is first raised to a power of its own, since users' rewards fall off at many rates.
        """
        powers = np.column_stack([positions**2, positions, np.ones(len(positions), np.float32)]).T.copy()

        def embed_some(chunk: Array) -> None:
            sharpness, centre = self._drawn_sharpness[chunk, None] * self._groups, self._drawn_centre[chunk, None]
            constant = (sharpness * centre**2).sum(axis=2, keepdims=True)
            terms = np.concatenate([sharpness, -2 * sharpness * centre, constant], axis=2)
            squared = (terms.reshape(3 * len(chunk), -1) @ powers).reshape(len(chunk), 3, -1)
            rewards = self._product(squared, self.skirt[chunk, :, None])
            peak = rewards.max(axis=1, keepdims=True)
            weights = softmax_weights((rewards / peak) ** self.contrast[chunk, None])
            self.z[chunk] = on_sphere(weights @ backward)
            self.peak[chunk] = np.where(self.moving[chunk], np.maximum(peak[:, 0], LOWEST_PEAK), 1)
            moments, still = weights @ powers.T, ~self.moving[chunk]
            self._fit_postures(chunk[still], *np.split(moments[still, :-1] / moments[still, -1:], 2, axis=1))

        with ThreadPoolExecutor(cores.granted()) as threads:
            list(threads.map(embed_some, np.array_split(slots, -(-len(slots) // CHUNK))))

    def _fit_postures(self, slots: Array, mean_square: Array, mean: Array) -> None:
        """Make rewards at rest also ask for what their z shows of the features that they left free.

        Otherwise one z would stand for many rewards, and the agent could not tell which limbs matter.
        """
        free, spread = self._drawn_sharpness[slots] == 0, SPREAD_WIDTHS**2 * np.maximum(mean_square - mean**2, 0)
        self.centre[slots] = np.where(free, mean, self._drawn_centre[slots])
        self.sharpness[slots] = np.where(free, 1 / (self.widths**2 + spread), self._drawn_sharpness[slots])
