"""Online training in rounds. A round draws its randomness from the seed and its number, so it resumes exactly."""

import copy
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from tqdm import tqdm

from intentlab import files
from intentlab.agents.walker_training import losses, poses, practice
from intentlab.agents.walker_training.networks import ACTION_SIZE, Networks, on_sphere
from intentlab.arrays import Array
from intentlab.bodies.walker.body import OBSERVATION_SIZE, SUMMARY, Walker
from intentlab.errors import InputError

ROUND = 200  # updates
ENVIRONMENTS, UPDATES_PER_STEP, ACTION_REPEAT, EPISODE = 48, 4, 2, 60
CAPACITY, BUMPS, BUMPS_PER_ROUND, EMBEDDING_STATES = 600_000, 8192, 384, 16_384
BATCH, LEARNING_RATE, TARGET_RATE, DISCOUNT = 256, 5e-4, 0.02, 0.96
INFERENCE_STATES = 80_000
ROUNDS_PER_CHECKPOINT = 25
PLAIN_POSES_FROM = 450  # the round: gaits are learnt first, and poses are made exact afterwards


@dataclass(frozen=True)
class Recipe:
    seed: int
    updates: int
    z_size: int = 64
    actor_width: int = 256
    critic_width: int = 256
    practice_share: float = 0.8
    effort: float = 0.05


class Trainer:
    def __init__(self, recipe: Recipe) -> None:
        torch.manual_seed(recipe.seed)
        self.recipe, self.body = recipe, Walker()
        self.nets = Networks(recipe.z_size, recipe.actor_width, recipe.critic_width)
        self.target = copy.deepcopy(self.nets).requires_grad_(False)
        self.critic_optimiser = torch.optim.Adam(
            [{"params": self.nets.heads.parameters()}, {"params": self.nets.backward_map.parameters()}], fused=True
        )
        self.actor_optimiser = torch.optim.Adam(self.nets.actor.parameters(), fused=True)
        self.memory = {
            "rounds": torch.zeros((), dtype=torch.int64),
            "seen": torch.zeros((), dtype=torch.int64),
            # Replay: each transition, the state that it reached, and the bump that was being practised.
            "observation": torch.zeros(CAPACITY, OBSERVATION_SIZE),
            "action": torch.zeros(CAPACITY, ACTION_SIZE),
            "next_observation": torch.zeros(CAPACITY, OBSERVATION_SIZE),
            "next_state": torch.zeros(CAPACITY, 18),
            "bump": torch.zeros(CAPACITY, dtype=torch.int64),
            "centre": torch.zeros(BUMPS, len(SUMMARY)),
            "sharpness": torch.zeros(BUMPS, len(SUMMARY)),
            "origin": torch.zeros(BUMPS, 18, dtype=torch.float64),
            "holds": torch.zeros(BUMPS, dtype=torch.bool),
            "peak": torch.ones(BUMPS),
            "z": on_sphere(torch.randn(BUMPS, recipe.z_size)),
            "state": torch.zeros(ENVIRONMENTS, 18, dtype=torch.float64),
            "practising": torch.zeros(ENVIRONMENTS, dtype=torch.int64),
        }

    @property
    def rounds(self) -> int:
        return int(self.memory["rounds"])

    def _replayed(self, count: int) -> Tensor:
        return torch.randint(min(int(self.memory["seen"]), CAPACITY), (count,))

    def _restart(self, on_feet: Array, bumps: Tensor, random: np.random.Generator) -> Tensor:
        """Standing, in mid-stride, in a state seen before, or in the posture that is to be held."""
        m, count = self.memory, len(on_feet)
        qpos, qvel = self.body.start(random.integers(2**32, 2**62, count).tolist())
        kind = np.where(on_feet, random.uniform(0, 0.45, count), random.uniform(0.25, 1, count))
        striding = kind < 0.25
        qvel[striding, 1] += random.normal(0, 1.2, striding.sum())
        qpos[striding, 3:] = random.uniform([-0.3, -0.9, -0.3] * 2, [0.8, 0, 0.3] * 2, (striding.sum(), 6))
        state = torch.as_tensor(np.column_stack([self.body.grounded(qpos), qvel]))
        if m["seen"] == 0:
            state[torch.as_tensor(kind > 0.6)] = torch.as_tensor(
                poses.any_pose(self.body, int((kind > 0.6).sum()), random)
            )
        else:
            again, holding = torch.as_tensor(kind > 0.65), torch.as_tensor(kind > 0.75) & m["holds"][bumps]
            state[again] = m["next_state"][self._replayed(int(again.sum()))].double()
            state[holding] = m["origin"][bumps[holding]]
        return state

    @torch.no_grad()
    def _collect(self, random: np.random.Generator) -> None:
        m = self.memory
        tick = int(m["seen"]) // ENVIRONMENTS
        ended = torch.as_tensor((random.random(ENVIRONMENTS) < 1 / EPISODE) | (tick == 0))
        on_feet = torch.arange(ENVIRONMENTS) % 2 == 0  # these practise upright bumps, and restart after a fall
        ended |= on_feet & ((m["state"][:, 0] < -0.75) | (m["state"][:, 2].cos() < 0.2))
        if ended.any():
            upright = (m["centre"][:, practice.COS] > 0.9) & (m["centre"][:, practice.HEIGHT] > 0.35)
            among = torch.where(on_feet[ended, None], upright, True) + 1e-9
            m["practising"][ended] = torch.multinomial(among, 1)[:, 0]
            m["state"][ended] = self._restart(on_feet[ended].numpy(), m["practising"][ended], random)
        # A shove towards the practised speed, between transitions. Without it, standing still is hard to leave.
        shoved = on_feet & (torch.rand(ENVIRONMENTS) < np.interp(self.rounds, [75, 300], [0.2, 0.02]))
        shortfall = m["centre"][m["practising"], practice.FORWARD] - m["state"][:, 10]
        m["state"][:, 10] += shoved * (0.5 * shortfall).clamp(-0.6, 0.6)
        qpos, qvel = np.split(m["state"].numpy(), 2, axis=1)
        observation = torch.as_tensor(self.body.observe(qpos, qvel), dtype=torch.float32)
        noise = torch.linspace(0.03, 0.35, ENVIRONMENTS)[:, None] * torch.randn(ENVIRONMENTS, ACTION_SIZE)
        action = (self.nets.act(observation, m["z"][m["practising"]]).tanh() + noise).clamp(-1, 1)
        for _ in range(ACTION_REPEAT):
            qpos, qvel = self.body.step(qpos, qvel, action.numpy())
        m["state"] = torch.as_tensor(np.column_stack([qpos, qvel]))
        if m["state"].isnan().any():
            raise FloatingPointError("the walker's simulation diverged in training")
        rows = (m["seen"] + torch.arange(ENVIRONMENTS)) % CAPACITY
        m["observation"][rows], m["action"][rows], m["bump"][rows] = observation, action, m["practising"]
        m["next_observation"][rows] = torch.as_tensor(self.body.observe(qpos, qvel), dtype=torch.float32)
        m["next_state"][rows] = m["state"].float()
        m["seen"] += ENVIRONMENTS

    def _redraw(self, slots: Tensor, visited: Tensor, random: np.random.Generator) -> None:
        """New bumps, around visited states (slow ones rather than fleeting ones) and around random poses."""
        m, count = self.memory, len(slots)
        motion = m["next_observation"][visited, practice.FORWARD : practice.PITCH_RATE + 1] / torch.tensor([1, 0.5, 2])
        origin = m["next_state"][visited[torch.multinomial(1 / (1 + motion.square().sum(dim=1)), count, True)]].double()
        posed = random.random(count) < 0.35
        origin[torch.as_tensor(posed)] = torch.as_tensor(poses.any_pose(self.body, posed.sum(), random))
        plain = np.arange(count) < (count // 3 if self.rounds >= PLAIN_POSES_FROM else 0)
        if plain.any():
            origin[torch.as_tensor(plain)] = torch.as_tensor(poses.plain_pose(self.body, plain.sum(), random))
        origin[:, 9:] = 0
        summary = self.body.observe(*np.split(origin.numpy(), 2, axis=1))[:, : len(SUMMARY)]
        m["centre"][slots], m["sharpness"][slots], m["holds"][slots] = map(
            torch.as_tensor, practice.draw(summary, plain, random)
        )
        m["origin"][slots] = origin

    @torch.no_grad()
    def _refresh(self, slots: Tensor, replaced: int, random: np.random.Generator) -> None:
        """Draw new bumps for some of `slots`, and embed them all as any reward is embedded at inference."""
        m = self.memory
        rows = self._replayed(6 * EMBEDDING_STATES)
        rows = rows[practice.varied(m["next_observation"][rows, : len(SUMMARY)].numpy(), EMBEDDING_STATES, random)]
        observation = m["next_observation"][rows]
        summary, b = observation[:, : len(SUMMARY)], self.nets.b(observation)
        self._redraw(slots[torch.randperm(len(slots))[:replaced]], rows, random)
        for chunk in slots.split(32):
            rewards = practice.all_bumps(summary, m["centre"][chunk], m["sharpness"][chunk])
            m["peak"][chunk] = rewards.amax(dim=1)
            rewards /= m["peak"][chunk, None]
            m["z"][chunk] = on_sphere((torch.softmax(10 * rewards, dim=1) * rewards) @ b)

    def _reward(self, summary: Tensor, bumps: Tensor) -> Tensor:
        """Flattened, so that a distant state feels the pull. Later a narrow peak is mixed in, for precision."""
        m, precision = self.memory, float(np.interp(self.rounds, [400, 500], [0, 0.4]))
        height = practice.bump(summary, m["centre"][bumps], m["sharpness"][bumps]).div(m["peak"][bumps]).clamp(max=1.5)
        return (1 - precision) * height**0.65 + precision * height.clamp(max=1.1) ** 4

    def _batch(self) -> losses.Batch:
        """Transitions keep their bump, or get a random or a near one. A fifth also avoid a second, as edits do."""
        m, rows = self.memory, self._replayed(BATCH)
        reached = m["next_observation"][rows]
        summary, drawn = reached[:, : len(SUMMARY)], torch.randint(BUMPS, (8, BATCH))
        nearest = practice.bump(summary, m["centre"][drawn], m["sharpness"][drawn]).argmax(dim=0)
        options = torch.stack([m["bump"][rows], m["bump"][rows], drawn[0], drawn[nearest, torch.arange(BATCH)]])
        wanted = options[torch.randint(4, (BATCH,)), torch.arange(BATCH)]
        unwanted = torch.randint(BUMPS, (BATCH,))
        weight = (torch.rand(BATCH) < 0.2) * (1.3 * torch.rand(BATCH) - 0.3)
        gain, cost = (self._reward(summary, bumps) for bumps in (wanted, unwanted))
        z = on_sphere(m["z"][wanted] - weight[:, None] * m["z"][unwanted])
        return losses.Batch(m["observation"][rows], m["action"][rows], reached, z, gain - weight * cost)

    def _update(self, actor_too: bool) -> None:
        batch = self._batch()
        self.critic_optimiser.zero_grad()
        losses.critic_loss(self.nets, self.target, batch, DISCOUNT).backward()
        self.critic_optimiser.step()
        if actor_too:
            self.actor_optimiser.zero_grad()
            self.nets.heads.requires_grad_(False)
            # Torque is cheap while the agent explores, and dear at the end, so that a pose is held relaxed.
            effort = self.recipe.effort * float(np.interp(self.rounds, [100, 400, 550, 600], [0.3, 1, 1, 3]))
            losses.actor_loss(self.nets, batch, self.recipe.practice_share, effort).backward()
            self.nets.heads.requires_grad_(True)
            self.actor_optimiser.step()
            with torch.no_grad():
                torch._foreach_lerp_(list(self.target.parameters()), list(self.nets.parameters()), TARGET_RATE)

    def train_round(self) -> None:
        random = np.random.default_rng([self.recipe.seed, self.rounds])
        torch.manual_seed(int(random.integers(2**62)))
        if self.rounds == 0:
            for _ in range(300):
                self._collect(random)
        if self.rounds in (0, 3, 10):  # B moves fast at first
            self._refresh(torch.arange(BUMPS), BUMPS, random)
        replaced = 96 if self.rounds >= PLAIN_POSES_FROM else 32
        self._refresh((self.rounds * BUMPS_PER_ROUND + torch.arange(BUMPS_PER_ROUND)) % BUMPS, replaced, random)
        done = self.rounds * ROUND / self.recipe.updates
        rate = LEARNING_RATE * float(np.interp(done, [0, 0.5, 1], [1, 1, 0.1]))
        self.actor_optimiser.param_groups[0]["lr"] = self.critic_optimiser.param_groups[0]["lr"] = rate
        self.critic_optimiser.param_groups[1]["lr"] = rate * float(np.interp(self.rounds, [10, 100], [0.4, 0.02]))
        for update in range(ROUND):
            if update % UPDATES_PER_STEP == 0:
                self._collect(random)
            self._update(actor_too=update % 2 == 1)
        self.memory["rounds"] += 1

    def _tensors(self) -> dict[str, Tensor]:
        """Everything that a round reads from the one before it, as live tensors."""
        parts = {"memory": self.memory, "nets": self.nets.state_dict(), "target": self.target.state_dict()}
        for name, optimiser in (("critic", self.critic_optimiser), ("actor", self.actor_optimiser)):
            parts |= {f"{name}{i}": moments for i, moments in optimiser.state_dict()["state"].items()}
        return {f"{part}.{key}": tensor for part, tensors in parts.items() for key, tensor in tensors.items()}

    def save(self, path: Path) -> None:
        with files.whole(path) as scratch:
            safetensors.torch.save_file(self._tensors(), scratch, {"recipe": json.dumps(asdict(self.recipe))})

    def resume(self, path: Path) -> None:
        with safetensors.safe_open(path, "pt") as saved:
            if json.loads(saved.metadata()["recipe"]) != asdict(self.recipe):
                raise InputError(f"{path} belongs to another recipe; delete it to start afresh")
            self._collect(np.random.default_rng(0))
            self._update(actor_too=True)  # the optimisers make their moments on first use
            for key, tensor in self._tensors().items():
                tensor.copy_(saved.get_tensor(key))

    def export(self, folder: Path, command: str) -> None:
        """Write the folder that `load_agent` reads."""
        summary = self.memory["next_observation"][: int(self.memory["seen"]), : len(SUMMARY)].numpy()
        rows = practice.for_inference(summary, INFERENCE_STATES, np.random.default_rng(self.recipe.seed))
        state, ctrl = (self.memory[key].numpy()[rows] for key in ("next_state", "action"))
        state[:, 1] = 0
        state[:, 2] = (state[:, 2] + np.pi) % (2 * np.pi) - np.pi
        states = {"qpos": state[:, :9], "qvel": state[:, 9:], "ctrl": ctrl}
        files.write_arrays(folder / "states.safetensors", {k: v.astype(np.float16) for k, v in states.items()})
        files.write_arrays(folder / "model.safetensors", {k: v.numpy() for k, v in self.nets.state_dict().items()})
        description = {"format": "intentlab-walker", "version": 1, "command": command, "recipe": asdict(self.recipe)}
        files.write_json(folder / "agent.json", description | {"action_repeat": ACTION_REPEAT})


def train(recipe: Recipe, checkpoint: Path) -> Trainer:
    """Train to the end of the recipe, from `checkpoint` if there is one."""
    trainer = Trainer(recipe)
    if checkpoint.exists():
        trainer.resume(checkpoint)
    total = recipe.updates // ROUND
    for _ in tqdm(range(trainer.rounds, total), "training", total, initial=trainer.rounds, disable=None):
        trainer.train_round()
        if trainer.rounds % ROUNDS_PER_CHECKPOINT == 0:
            trainer.save(checkpoint)
    return trainer
