"""Training in stages. Between two, the surrogate is refitted and everything is checkpointed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecMonitor, VecNormalize

from intentlab import devices, files, progress
from intentlab.arrays import Array
from intentlab.envs.episodes import Policy, play, random_policy
from intentlab.envs.make import make_state_env
from intentlab.envs.rewards import RewardStream, exact_features
from intentlab.envs.vector import VecInferredReward
from intentlab.envs.wrappers import GoalConditioned, History, Witness, ZeroBasedActions
from intentlab.errors import InputError
from intentlab.training.algorithms import ALGORITHMS
from intentlab.training.algorithms.base import RlAlgorithm, is_pendulum
from intentlab.training.labels import Fidelity, Labels, Surrogate, first_labels, label, scene_units
from intentlab.training.scene_log import SceneLog
from intentlab.training.spec import Run
from intentlab.vision.prompts import CONSTANT_REWARD, Scorer
from intentlab.vision.protocol import Encoder

STAGE_ENDS = (0.3, 0.6, 0.85, 1.0)
EXACT_SCALING_FRAMES, REFIT_EPISODES = 64, 6
LEARNING, REFITTING, EVALUATING = 100, 200, 300  # purposes, for `Run.seeds`


def task_env(run: Run, goals: Array | None = None, scenery: bool = False) -> gym.Env:
    """The environment as the policy sees it. `goals` (n, d) are the embeddings that condition it."""
    env: gym.Env = make_state_env(run.env, run.horizon, scenery)
    algorithm = ALGORITHMS[run.algo]
    algorithm.check_actions(env.action_space, run.env)
    if isinstance(env.action_space, gym.spaces.Discrete):
        env = ZeroBasedActions(env)
    if run.augmented:
        if (size := run.window.size * gym.spaces.flatdim(env.observation_space)) > algorithm.max_inputs:
            raise InputError(
                f"{run.window.size} observations of {run.env} make {size:,} numbers, and {run.algo} takes at most "
                f"{algorithm.max_inputs:,}; use a smaller window"
            )
        env = History(env, run.window.size)
    return env if goals is None else GoalConditioned(env, goals)


def greedy(policy: BasePolicy) -> Policy:
    return lambda observation: policy.predict(observation, deterministic=True)[0]


class _Constant(VecEnvWrapper):
    def __init__(self, venv: VecEnv, reward: float) -> None:
        super().__init__(venv)
        self._reward = reward

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, true_rewards, dones, infos = self.venv.step_wait()
        return observations, np.full_like(true_rewards, self._reward), dones, infos


@dataclass
class TrainingState:
    stages: int
    curve: list[tuple[int, float, int]]  # steps so far, true return and length of each training episode
    refits: list[Fidelity]
    labels: Labels | None
    model: dict[str, Array]

    def save(self, path: Path, run: Run) -> None:
        notes = [asdict(run), self.stages, self.curve, [asdict(refit) for refit in self.refits]]
        labels = vars(self.labels) if self.labels else {}
        files.write_arrays(path, self.model | labels | {"notes": np.frombuffer(json.dumps(notes).encode(), np.uint8)})

    @staticmethod
    def load(path: Path, run: Run) -> "TrainingState":
        arrays = files.read_arrays(path)
        saved_run, stages, curve, refits = json.loads(arrays.pop("notes").tobytes())
        if Run(**saved_run) != run:
            raise InputError(f"{path} belongs to another run; delete it to start afresh")
        labels = Labels(arrays.pop("scenes"), arrays.pop("embeddings")) if "scenes" in arrays else None
        return TrainingState(stages, list(map(tuple, curve)), [Fidelity(**refit) for refit in refits], labels, arrays)


class Learner:
    def __init__(self, run: Run, clip: Encoder, first: Labels | None = None) -> None:
        task_env(run).close()  # bad input is refused before CLIP loads
        devices.choose()
        self.run, self.clip = run, clip
        self.scorers = [Scorer(clip, prompt) for prompt in run.prompts]
        self.goals = np.array([scorer.directions[0] for scorer in self.scorers]) if run.conditioned else None
        self.env = task_env(run, self.goals)
        self.surrogate: Surrogate | None = None
        self.signal, self._level = 1.0, CONSTANT_REWARD
        if run.reward == "inferred":
            count = run.labelling.first if run.scoring == "surrogate" else EXACT_SCALING_FRAMES
            first = first or first_labels(run.env, run.horizon is None, count, clip)
            scores = np.array([scorer(first.embeddings) for scorer in self.scorers])
            self.signal, self._level = float(scores.std(axis=1).mean()), float(scores.mean())
            if self.signal < 1e-7:
                raise InputError(f"{run.env} looks the same whatever happens in it, so no prompt can be a reward")
            self._units = scene_units(self.env, first.scenes)
        self.state = TrainingState(0, [], [], first, {})

    def _fit(self) -> Surrogate:
        assert self.state.labels is not None
        return Surrogate(self.state.labels, self._units, self.scorers, windowed=self.run.window.size > 1)

    def _single(self) -> gym.Env:
        env = task_env(self.run, self.goals)
        return Witness(env, scenes=self.surrogate is not None) if self.run.reward == "inferred" else env

    def _offset_and_scale(self) -> tuple[float, float]:
        """At a fixed horizon an offset changes nothing but drowns a signal that is a hundredth of it."""
        return (0.0, self.run.scale) if self.run.horizon is None else (self._level, self.run.scale / self.signal)

    def _stream(self, environments: int) -> RewardStream:
        extract = self.surrogate or exact_features(self.clip)
        stream = RewardStream(extract, self.scorers, self.run.window, environments)
        stream.offset, stream.scale = self._offset_and_scale()
        return stream

    def _rewarded(self, venv: VecEnv) -> VecEnv:
        """Replace the true reward, which the monitor inside keeps for the curve, by the one that the run names."""
        if self.run.reward == "constant":
            offset, scale = self._offset_and_scale()
            return _Constant(venv, scale * (CONSTANT_REWARD - offset))
        return venv if self.run.reward == "true" else VecInferredReward(venv, self._stream(venv.num_envs))

    def _random_observations(self) -> Array:
        seen, policy = [self.env.reset(seed=0)[0]], random_policy(self.env, 0)
        for _ in range(2000):
            observation, _, terminated, truncated, _ = self.env.step(policy(seen[-1]))
            seen.append(self.env.reset()[0] if terminated or truncated else observation)
        return np.array(seen)

    def _learn(self, stage: int) -> RlAlgorithm:
        run, state, kind = self.run, self.state.model, ALGORITHMS[self.run.algo]
        monitored = VecMonitor(DummyVecEnv([self._single] * kind.environments))
        logged = kind.replay_steps + run.window.size - 1  # the oldest reward needs the rest of its window
        log = SceneLog(monitored, logged, state) if self.surrogate and kind.replay_steps else None
        venv = self._rewarded(log or monitored)
        normaliser = None if is_pendulum(run.env) else VecNormalize(venv, norm_obs=False)
        algorithm = kind(run, normaliser or venv, run.seeds(LEARNING + stage, 1)[0])
        model = algorithm.model
        if state:
            algorithm.restore(state)
        elif normaliser:
            algorithm.standardise(self._random_observations())
        if log:
            algorithm.relabel(log.rewards(self._stream(venv.num_envs)))
        if normaliser and state:
            normaliser.ret_rms.mean, normaliser.ret_rms.var, normaliser.ret_rms.count = state["returns"]

        def record(variables: dict[str, Any], _: dict[str, Any]) -> bool:
            ended = [info["episode"] for info in variables["infos"] if "episode" in info]
            self.state.curve += [(model.num_timesteps, float(e["r"]), int(e["l"])) for e in ended]
            return True

        remaining = round(STAGE_ENDS[stage] * run.steps) - model.num_timesteps
        model.learn(max(remaining, 0), callback=record, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        venv.close()
        self.state.model = algorithm.snapshot() | (log.snapshot() if log else {})
        if normaliser:
            returns = normaliser.ret_rms
            self.state.model["returns"] = np.array([returns.mean, returns.var, returns.count])
        return algorithm

    def _refit(self, algorithm: RlAlgorithm, stage: int) -> None:
        """Label frames that the policy reaches, with and without exploration, until the surrogate is good on them."""
        assert self.surrogate is not None and self.state.labels is not None
        amounts, seeds = self.run.labelling, self.run.seeds(REFITTING + stage, REFIT_EPISODES)
        policies = greedy(algorithm.model.policy), algorithm.explore
        episodes = [play(self.env, policies[i % 2], seed) for i, seed in enumerate(seeds)]
        unlabelled = np.random.default_rng(seeds[0]).permutation(sum(map(len, episodes)))
        # Each stage leaves the later ones their share of the budget.
        share = (stage + 1) / (len(STAGE_ENDS) - 1)
        allowed = amounts.first + share * (amounts.budget - amounts.first)
        for rows in np.split(unlabelled, range(amounts.refit, len(unlabelled), amounts.refit)):
            if len(self.state.labels) + len(rows) > allowed:
                return
            fresh = label(self.env, episodes, np.sort(rows), self.clip)
            self.state.refits.append(self.surrogate.fidelity(fresh, self.signal))
            self.state.labels += fresh
            self.surrogate = self._fit()
            if self.state.refits[-1].good:
                return

    def learn(self, checkpoint: Path | None = None) -> BasePolicy:
        if checkpoint and checkpoint.exists():
            first, self.state = self.state.labels, TrainingState.load(checkpoint, self.run)
            if first and self.state.labels and first.scenes.shape[1] != self.state.labels.scenes.shape[1]:
                raise InputError(f"{checkpoint} holds other scenes than {self.run.env} has; delete it to start afresh")
        if self.run.reward == "inferred" and self.run.scoring == "surrogate":
            self.surrogate = self._fit()
        for stage in progress.shown(
            range(self.state.stages, len(STAGE_ENDS)), f"training on the {self.run.reward} reward"
        ):
            algorithm = self._learn(stage)
            if stage + 1 < len(STAGE_ENDS):
                if self.surrogate:
                    self._refit(algorithm, stage)
                self.state.stages = stage + 1
                if checkpoint:
                    self.state.save(checkpoint, self.run)
        return algorithm.model.policy
