"""A body as training handles it: states as single rows, and actions in [−1, 1]."""

import numpy as np

from intentlab.agents.pretrained import FIRST_SEED, Controls
from intentlab.agents.radial import RadialFeatures
from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.settings.pretraining import Recipe
from intentlab.states import States

STARTS = 512


class Simulator:
    def __init__(self, body: BatchedBody, recipe: Recipe) -> None:
        self.body, self.summary = body, body.summary
        self.radial = RadialFeatures(self.summary.features, recipe.knots)
        self.action_repeat = max(round(recipe.decision_seconds / body.control_step), 1)
        self.state_size = body.model.nq + body.model.nv + body.model.na
        self.controls = Controls(body, recipe.cubic_share)
        self._starts = np.column_stack(body.start(range(FIRST_SEED, FIRST_SEED + STARTS)))

    def states(self, rows: Array) -> States:
        qpos, qvel, act = np.split(rows.astype(np.float64), np.cumsum([self.body.model.nq, self.body.model.nv]), axis=1)
        return States(qpos, qvel, act=act)

    def at_rest(self, qpos: Array) -> Array:
        return np.column_stack([qpos, np.zeros((len(qpos), self.state_size - qpos.shape[1]))])

    def starts(self, count: int, random: np.random.Generator) -> Array:
        """As the body's own episodes start."""
        return self._starts[random.integers(STARTS, size=count)]

    def see(self, rows: Array) -> Array:
        """The positions of the summary features, and then the policy's other inputs."""
        inputs = self.summary.inputs(self.body.observations(self.states(rows)))
        return np.column_stack([self.radial.positions(inputs), inputs[:, self.radial.count :]]).astype(np.float32)

    def step(self, rows: Array, action: Array) -> tuple[Array, Array]:
        """The states after one decision, and which diverged. Those keep the state that they had."""
        now, ctrl, diverged = self.states(rows), self.controls(action), np.zeros(len(rows), bool)
        for _ in range(self.action_repeat):
            stepped = np.column_stack(self.body.step(now.qpos, now.qvel, ctrl, now.known.get("act")))
            diverged |= np.isnan(stepped[:, 0])
            now = self.states(stepped := np.where(diverged[:, None], rows, stepped))
        return stepped, diverged
