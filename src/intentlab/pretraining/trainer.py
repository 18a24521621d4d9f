"""Online training in rounds. A round draws its randomness from the seed and its number, so it resumes exactly."""

from dataclasses import asdict

import numpy as np
import torch

from intentlab import cores, devices
from intentlab.agents.pretrained import Weights
from intentlab.arrays import Array
from intentlab.bodies.batched import BatchedBody
from intentlab.errors import InputError
from intentlab.pretraining import gpu
from intentlab.pretraining.explorers import Explorers
from intentlab.pretraining.learner import Learner
from intentlab.pretraining.lessons import Lessons
from intentlab.pretraining.practice import Practice
from intentlab.pretraining.replay import Replay, varied_rows
from intentlab.pretraining.simulator import Simulator
from intentlab.settings.pretraining import Recipe
from intentlab.states import States

# Where the posture of a practice reward comes from: the body's own start, one of its random poses that is the right
# way up, any of its random poses, or a state at rest that the agent has been in.
POSTURES_AT_REST = {"start": 0.12, "upright": 0.25, "any": 0.38, "visited": 0.25}
POSTURES_IN_MOTION = {"start": 0.6, "upright": 0.32, "any": 0.04, "visited": 0.04}
POOL = 6  # replayed states for each one that is drawn to embed over
LEAST_PRIORITY = 0.01
EARLY_ROUNDS = (0, 10)  # in which every z is made anew, since the visited states change fast
WARM_UP_UPDATES = 400  # over which the learning rate rises
UPDATES_PER_COVARIANCE = 4  # of the critic's gradients, which the optimiser tracks


class Trainer:
    def __init__(self, body: BatchedBody, recipe: Recipe) -> None:
        self.recipe, self._simulator = recipe, Simulator(body, recipe)
        simulator, self._radial = self._simulator, self._simulator.radial
        seen = simulator.see(simulator.starts(1, np.random.default_rng(0)))
        self._practice = Practice(simulator.summary.features, self._radial.z_size, simulator.state_size, recipe)
        self._replay = Replay(recipe.replay, seen.shape[1], body.action_size, simulator.state_size)
        self._explorers = Explorers(simulator, self._practice, self._replay, recipe)
        self._rounds = np.zeros(1, np.int64)
        device = devices.choose()
        self._lessons = Lessons(simulator, self._practice, self._replay, recipe, device)
        torch.manual_seed(recipe.seed)
        inputs = self._lessons.inputs(seen, self._practice.z[:1]).shape[1]
        self._learner = Learner(inputs, body.action_size, recipe, device)
        self._rate, self._graphed_update = torch.zeros((), device=device), gpu.Graphed(self._update, device)

    @property
    def rounds(self) -> int:
        return int(self._rounds[0])

    def tensors(self) -> dict[str, torch.Tensor]:
        """Everything that a round reads from the one before it, as live tensors."""
        own, scale = {"rounds": self._rounds}, {"mean": self._lessons.mean, "deviation": self._lessons.deviation}
        parts = {
            "practice": self._practice.arrays(),
            "replay": self._replay.arrays(),
            "explorers": self._explorers.arrays(),
        }
        own |= {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}
        return {name: torch.from_numpy(array) for name, array in own.items()} | scale | self._learner.tensors()

    def _varied(self, among: Array, count: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Rows of the replay as inference states are chosen: those at rest, and the others."""
        scaled = self._replay.after[among, : self._radial.count] / self._practice.widths
        resting, others = varied_rows(scaled, self._radial.is_rate, count, self.recipe.resting_share, random)
        return among[resting], among[others]

    def _draw_rewards(self, slots: Array, resting: Array, random: np.random.Generator) -> None:
        simulator, body, count = self._simulator, self._simulator.body, len(slots)
        moving = self._practice.which_move(count, random)
        at_rest, in_motion = (
            random.choice(list(shares), count, p=list(shares.values()))
            for shares in (POSTURES_AT_REST, POSTURES_IN_MOTION)
        )
        source, qpos = np.where(moving, in_motion, at_rest), simulator.states(simulator.starts(count, random)).qpos
        for name in ("upright", "any"):
            for propose, rows in ((body.random_poses, moving), (body.balanced_poses, ~moving)):
                qpos[rows & (source == name)] = propose(qpos[rows & (source == name)], name == "upright", random)
        poses = simulator.at_rest(qpos)
        if len(resting):
            poses[source == "visited"] = self._replay.state[random.choice(resting, (source == "visited").sum())]
        self._practice.draw(slots, moving, poses, simulator.see(poses)[:, : self._radial.count], random)
        self._practice.reach_from(simulator.see(simulator.starts(1, random))[0, : self._radial.count], slots)

    def _prioritise(self, slots: Array, random: np.random.Generator) -> None:
        """Favour rewards that the agent misses from the body's start, and most those that it can hold once there."""
        simulator, practice = self._simulator, self._practice
        from_start, from_pose = (
            self._learner.value(self._lessons.inputs(simulator.see(states), practice.z[slots])).clip(0.01, 1)
            for states in (simulator.starts(len(slots), random), practice.pose[slots])
        )
        practice.priority[slots] = LEAST_PRIORITY + ((1 - from_start) ** 3 * from_pose**2).cpu().numpy()

    def _warm_up(self, random: np.random.Generator) -> None:
        """Gather the first transitions by random actions, and take the scale of the inputs from them."""
        self._draw_rewards(np.arange(self.recipe.practice_rewards), np.empty(0, int), random)
        shape = self.recipe.environments, self._simulator.body.action_size
        for _ in range(self.recipe.warm_up_steps):
            self._explorers.step(lambda *_: random.uniform(-1, 1, shape), self.recipe.shove_rate, random)
        if len(self._replay) < self.recipe.warm_up_steps * self.recipe.environments / 2 <= self.recipe.replay / 2:
            raise InputError(f"the simulation of {self._simulator.body.name} diverged in most steps of random actions")
        others = self._replay.after[: len(self._replay), self._radial.count :]
        self._lessons.mean.copy_(torch.from_numpy(others.mean(axis=0)))
        self._lessons.deviation.copy_(torch.from_numpy(others.std(axis=0) + 1e-3))

    def _renew_rewards(self, random: np.random.Generator) -> None:
        """Replace the oldest practice rewards, and embed them and some others over a fresh draw of states."""
        recipe, held = self.recipe, self.recipe.practice_rewards
        pool = random.choice(len(self._replay), min(POOL * recipe.embedding_states, len(self._replay)), replace=False)
        resting, others = self._varied(pool, recipe.embedding_states, random)
        new = self._practice.oldest(recipe.new_rewards)
        stale = (self.rounds * recipe.embedded_rewards + np.arange(recipe.embedded_rewards)) % held
        self._draw_rewards(new, resting, random)
        positions = self._replay.after[np.concatenate([resting, others]), : self._radial.count]
        nearness = self._radial.nearness(positions)
        slots = np.arange(held) if self.rounds in EARLY_ROUNDS else np.union1d(new, stale)
        self._practice.embed(slots, positions, nearness - nearness.mean(axis=0))
        self._prioritise(slots, random)
        self._lessons.refresh_rewards()

    def _update(self) -> None:
        """The updates that go with one step of the environments."""
        recipe, learner = self.recipe, self._learner
        drawn = self._lessons.draw(recipe.updates_per_step * recipe.batch)
        for at, batch in enumerate(zip(*(part.split(recipe.batch) for part in drawn), strict=True)):
            inputs, action, reward, next_inputs = batch
            learner.update_critic(inputs, action, reward, next_inputs, self._rate, at % UPDATES_PER_COVARIANCE == 0)
            if at % recipe.updates_per_actor_update == 0:
                learner.update_actor(inputs, self._rate, at % (2 * UPDATES_PER_COVARIANCE) == 0)

    def _act_and_update(self, seen: Array, z: Array) -> Array:
        """Choose the explorers' actions, and start the updates, which a GPU makes while the explorers step."""
        action = self._learner.act(self._lessons.inputs(seen, z)).cpu().numpy()
        self._lessons.refresh_transitions()
        self._graphed_update()
        return action

    def train_round(self) -> None:
        recipe, random = self.recipe, np.random.default_rng([self.recipe.seed, self.rounds])
        torch.manual_seed(int(random.integers(2**62)))
        first = self.rounds * recipe.round
        done = first / recipe.updates
        rate = float(np.interp(done, [recipe.decay_start, 1], [recipe.learning_rate, recipe.final_learning_rate]))
        shove_rate = float(np.interp(done, [0, 1], [recipe.shove_rate, recipe.final_shove_rate]))
        with cores.one_blas_thread(), gpu.fast_products():
            if self.rounds == 0:
                self._warm_up(random)
            self._renew_rewards(random)
            for step, update in enumerate(range(first, first + recipe.round, recipe.updates_per_step)):
                if update and step % recipe.steps_per_basis == 0:
                    self._learner.rebase()
                self._rate.fill_(rate * min((update + 1) / WARM_UP_UPDATES, 1))
                self._explorers.step(self._act_and_update, shove_rate, random)
        self._rounds += 1

    def agent(self) -> tuple[Weights, States]:
        """The agent as it stands, and its inference states."""
        random, simulator = np.random.default_rng(self.recipe.seed), self._simulator
        rows = np.sort(np.concatenate(self._varied(np.arange(len(self._replay)), self.recipe.inference_states, random)))
        states = simulator.states(self._replay.state[rows])
        arrays = {f"actor.{name}": tensor.cpu().numpy() for name, tensor in self._learner.actor.state_dict().items()}
        nearness = self._radial.nearness(self._replay.after[rows, : self._radial.count])
        arrays |= {"mean": self._lessons.mean.cpu().numpy(), "deviation": self._lessons.deviation.cpu().numpy()}
        arrays["mean_nearness"] = nearness.mean(axis=0)
        weights = Weights(arrays, simulator.summary.features, asdict(self.recipe), simulator.action_repeat)
        return weights, States(states.qpos, states.qvel, simulator.controls(self._replay.action[rows]), states.act)
