"""Training in stages. Between two, the surrogate is refitted and everything is checkpointed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper, VecMonitor, VecNormalize

from intentlab import devices, files, progress
from intentlab.arrays import Array
from intentlab.envs.episodes import Policy, play, random_policy
from intentlab.envs.make import make_env
from intentlab.envs.rewards import RewardStream, exact_features
from intentlab.envs.vector import VecInferredReward
from intentlab.envs.wrappers import GoalConditioned, History, Witness
from intentlab.errors import InputError
from intentlab.training import algorithms
from intentlab.training.labels import Fidelity, Labels, Surrogate, first_labels, label, scene_units
from intentlab.training.spec import Run
from intentlab.vision.encoder import Clip
from intentlab.vision.prompts import CONSTANT_REWARD, Scorer

STAGE_ENDS = (0.3, 0.6, 0.85, 1.0)
EXACT_SCALING_FRAMES, REFIT_EPISODES = 64, 6
LEARNING, REFITTING, EVALUATING = 100, 200, 300  # purposes, for `Run.seeds`


def task_env(run: Run, goals: Array | None = None, scenery: bool = False) -> gym.Env:
    """The environment as the policy sees it. `goals` (n, d) are the embeddings that condition it."""
    env: gym.Env = make_env(run.env, run.horizon, scenery)
    if run.algo == "dqn" and not isinstance(env.action_space, gym.spaces.Discrete):
        raise InputError(f"DQN needs discrete actions, and those of {run.env} are continuous; use ppo")
    if run.augmented:
        env = History(env, run.window.size)
    return env if goals is None else GoalConditioned(env, goals)


def acting(policy: BasePolicy, deterministic: bool = True) -> Policy:
    return lambda observation: policy.predict(observation, deterministic=deterministic)[0]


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
    def __init__(self, run: Run, clip: Clip, first: Labels | None = None) -> None:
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
        return (
            env
            if self.run.reward != "inferred"
            else Witness(env, env.get_wrapper_attr("scene") if self.surrogate else None)
        )

    def _rewarded(self) -> VecEnv:
        """The monitor keeps the true return for the curve. The learner is given only what is outside it."""
        run = self.run
        venv = VecMonitor(DummyVecEnv([self._single] * algorithms.ENVIRONMENTS[run.algo]))
        # At a fixed horizon an offset changes nothing but drowns a signal that is a hundredth of it.
        offset, scale = (0.0, run.scale) if run.horizon is None else (self._level, run.scale / self.signal)
        if run.reward == "constant":
            return _Constant(venv, scale * (CONSTANT_REWARD - offset))
        if run.reward == "true":
            return venv
        extract = self.surrogate or exact_features(self.clip, self.scorers)
        stream = RewardStream(extract, self.scorers, run.window, venv.num_envs)
        stream.offset, stream.scale = offset, scale
        return VecInferredReward(venv, stream)

    def _random_observations(self) -> Array:
        seen, policy = [self.env.reset(seed=0)[0]], random_policy(self.env, 0)
        for _ in range(2000):
            observation, _, terminated, truncated, _ = self.env.step(policy(seen[-1]))
            seen.append(self.env.reset()[0] if terminated or truncated else observation)
        return np.array(seen)

    def _learn(self, stage: int) -> PPO | DQN:
        run, state, venv = self.run, self.state.model, self._rewarded()
        normaliser = None if algorithms.is_pendulum(run.env) else VecNormalize(venv, norm_obs=False)
        model = algorithms.build(run, normaliser or venv, run.seeds(LEARNING + stage, 1)[0])
        if state:
            algorithms.restore(model, state)
        elif normaliser:
            algorithms.standardise(model, self._random_observations())
        if normaliser and state:
            normaliser.ret_rms.mean, normaliser.ret_rms.var, normaliser.ret_rms.count = state["returns"]

        def record(variables: dict[str, Any], _: dict[str, Any]) -> bool:
            ended = [info["episode"] for info in variables["infos"] if "episode" in info]
            self.state.curve += [(model.num_timesteps, float(e["r"]), int(e["l"])) for e in ended]
            return True

        remaining = round(STAGE_ENDS[stage] * run.steps) - model.num_timesteps
        model.learn(max(remaining, 0), callback=record, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        venv.close()
        self.state.model = algorithms.snapshot(model)
        if normaliser:
            returns = normaliser.ret_rms
            self.state.model["returns"] = np.array([returns.mean, returns.var, returns.count])
        return model

    def _refit(self, policy: BasePolicy, stage: int) -> None:
        """Label frames that the policy reaches, and go on labelling while the surrogate is poor on them."""
        assert self.surrogate is not None and self.state.labels is not None
        amounts, seeds = self.run.labelling, self.run.seeds(REFITTING + stage, REFIT_EPISODES)
        episodes = [play(self.env, acting(policy, deterministic=i % 2 == 0), seed) for i, seed in enumerate(seeds)]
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
            self.state = TrainingState.load(checkpoint, self.run)
        if self.run.reward == "inferred" and self.run.scoring == "surrogate":
            self.surrogate = self._fit()
        for stage in progress.shown(
            range(self.state.stages, len(STAGE_ENDS)), f"training on the {self.run.reward} reward"
        ):
            policy = self._learn(stage).policy
            if stage + 1 < len(STAGE_ENDS):
                if self.surrogate:
                    self._refit(policy, stage)
                self.state.stages = stage + 1
                if checkpoint:
                    self.state.save(checkpoint, self.run)
        return policy
