"""Training in stages. Between two, the surrogate is refitted and everything is checkpointed."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, cast

import gymnasium as gym
import numpy as np
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecMonitor, VecNormalize

from intentlab import cores, devices, progress
from intentlab.arrays import Array
from intentlab.envs.batch import EnvBatch
from intentlab.envs.episodes import Episode, Policy, play, random_policy
from intentlab.envs.make import make_state_env
from intentlab.envs.rewards import RewardStream, exact_features
from intentlab.envs.vector import VecInferredReward
from intentlab.envs.wrappers import GoalConditioned, History, Witness, ZeroBasedActions
from intentlab.errors import InputError
from intentlab.training.algorithms import ALGORITHMS
from intentlab.training.algorithms.base import RlAlgorithm
from intentlab.training.checkpoints import TrainingState
from intentlab.training.evaluation import exact_return
from intentlab.training.labels import Labels, Surrogate, coverage, first_labels, label, scene_units
from intentlab.training.scene_log import SceneLog
from intentlab.training.spec import Run
from intentlab.vision.prompts import CONSTANT_REWARD, Scorer, past_windows
from intentlab.vision.protocol import Encoder
from intentlab.vision.views import viewed

STAGE_ENDS = (0.3, 0.6, 0.85, 1.0)
EXACT_SCALING_FRAMES, REFIT_EPISODES = 64, 6
MIN_DEVIATION = 0.3  # so that what random play hardly varies is not blown up
PROGRESS_EPISODES, PROGRESS_FRAMES = 2, 8
CHOOSING_EPISODES = 3
LEARNING, REFITTING, EVALUATING, WATCHING, CHOOSING = 100, 200, 300, 400, 500  # purposes, for `Run.seeds`


def task_env(run: Run, goals: Array | None = None, filmed: bool = False) -> gym.Env:
    """Return the environment as the policy sees it. `goals` (n, d) are the embeddings that condition it.

    Its pictures are those that the reward scores, unless it is `filmed` for people to watch.
    """
    env = make_state_env(run.env, run.horizon, filmed, run.truth, 1 if filmed else run.window.exposed)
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


def labels_for(run: Run, clip: Encoder) -> Labels:
    """Return the frames that a run's surrogate starts from. With exact scoring they set the reward's scale."""
    count = run.labelling.first if run.scoring == "surrogate" else EXACT_SCALING_FRAMES
    return first_labels(run.env, run.horizon is None, count, viewed(clip, run.view), run.window.exposed)


def greedy(policy: BasePolicy) -> Policy:
    return lambda observation: policy.predict(observation, deterministic=True)[0]


def _weights_of(policy: BasePolicy) -> Array:
    """Return a view of a policy's weights, which have to be one tensor, as those of a `FlatWeights` are."""
    (weights,) = policy.parameters()
    return weights.detach().numpy()


class _Constant(VecEnvWrapper):
    def __init__(self, venv: VecEnv, reward: float) -> None:
        super().__init__(venv)
        self._reward = reward

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, true_rewards, dones, infos = self.venv.step_wait()
        return observations, np.full_like(true_rewards, self._reward), dones, infos


class Learner:
    _paying: Surrogate

    def __init__(self, run: Run, clip: Encoder, first: Labels | None = None, progress_points: int = 0) -> None:
        """Prepare a run. Its policy is evaluated at the start and at `progress_points` even intervals, for a curve."""
        task_env(run).close()  # bad input is refused before CLIP loads
        devices.choose()
        self.run, self.clip, self._progress_points = run, viewed(clip, run.view), progress_points
        self.scorers = [Scorer(self.clip, prompt) for prompt in run.goals]
        self.goals = np.array([scorer.directions[0] for scorer in self.scorers]) if run.conditioned else None
        self.env = task_env(run, self.goals)
        self.surrogate: Surrogate | None = None
        self._signals, self._levels = np.ones(1), np.full(1, CONSTANT_REWARD)
        if run.is_scored:
            first = first or labels_for(run, clip)
            scores = np.array([scorer(first.embeddings) for scorer in self.scorers])
            self._units = scene_units(self.env, first.scenes)
            shares = coverage(first.scenes / self._units)
            self._levels = scores @ shares
            self._signals = np.sqrt((scores - self._levels[:, None]) ** 2 @ shares)
            if self._signals.min() < 1e-7:
                raise InputError(f"{run.env} looks the same whatever happens in it, so no prompt can be a reward")
        self.signal = float(self._signals.mean())
        self.state = TrainingState(0, [], [], first, {})

    def _fit(self) -> Surrogate:
        assert self.state.labels is not None
        return Surrogate(self.state.labels, self._units, self.scorers, windowed=self.run.window.pooled > 1)

    def _single(self) -> gym.Env:
        env = task_env(self.run, self.goals)
        return Witness(env, scenes=self.surrogate is not None) if self.run.is_scored else env

    def _offsets_and_scales(self) -> tuple[Array, Array]:
        """Return what is subtracted from each goal's score, and what it is then multiplied by.

        At a fixed horizon the score is standardised, since its offset changes no optimal policy but is a hundred times
        the signal.
        """
        if self.run.horizon is None:
            return np.zeros_like(self._levels), np.full_like(self._signals, self.run.scale)
        return self._levels, self.run.scale / self._signals

    def _by_surrogate(self, scenes: Sequence[Array]) -> Array:
        """Return the embeddings that the surrogate of the current stage predicts."""
        return self._paying(scenes)

    def _stream(self, environments: int) -> RewardStream:
        extract = self._by_surrogate if self.surrogate else exact_features(self.clip)
        stream = RewardStream(extract, self.scorers, self.run.window, environments)
        stream.offsets, stream.scales = self._offsets_and_scales()
        return stream

    def _rewarded(self, venv: VecEnv) -> VecEnv:
        """Replace the true reward, which the monitor inside keeps for the curve, by the one that the run names."""
        if self.run.reward == "constant":
            (offset,), (scale,) = self._offsets_and_scales()
            return _Constant(venv, scale * (CONSTANT_REWARD - offset))
        return venv if self.run.reward == "true" else VecInferredReward(venv, self._stream(venv.num_envs))

    def _random_observations(self) -> Array:
        seen, policy = [self.env.reset(seed=0)[0]], random_policy(self.env, 0)
        for _ in range(2000):
            observation, _, terminated, truncated, _ = self.env.step(policy(seen[-1]))
            seen.append(self.env.reset()[0] if terminated or truncated else observation)
        return np.array(seen)

    def _input_scaling(self) -> tuple[Array, Array]:
        """Return the mean and deviation of the policy's input.

        Sentences' embeddings are nearly equal, so the goals are centred, and their differences scaled to length 1.
        """
        size = gym.spaces.flatdim(self.env.observation_space)
        mean, deviation = np.zeros(size), np.ones(size)
        if ALGORITHMS[self.run.algo].normalises(self.run.env):
            seen = self._random_observations()
            mean, deviation = seen.mean(axis=0), np.maximum(seen.std(axis=0), MIN_DEVIATION)
        if self.goals is not None:
            goal = slice(size - self.goals.shape[1], size)
            mean[goal], deviation[goal] = self.goals.mean(axis=0), np.sqrt(self.goals.var(axis=0).sum()) or 1
        return mean, deviation

    def _inferred_return(self, env: gym.Env, episodes: list[Episode], goal: int = 0) -> float:
        """Return the mean return under one goal, by the surrogate if there is one."""
        scorer, window = self.scorers[goal], self.run.window
        if self.surrogate is None:
            return self.run.scale * exact_return(env, episodes, scorer, window, self.clip, PROGRESS_FRAMES)[0].mean
        windows = [past_windows(self.clip, self.surrogate(episode.scenes), window.pooled) for episode in episodes]
        return self.run.scale * float(np.mean([scorer(one).sum() for one in windows]))

    def _watch(self, policy: BasePolicy, steps: int) -> None:
        """Add a point to the curve of progress."""
        with task_env(self.run, None if self.goals is None else self.goals[:1]) as env:
            episodes = [play(env, greedy(policy), seed) for seed in self.run.seeds(WATCHING, PROGRESS_EPISODES)]
            inferred = self._inferred_return(env, episodes) if self.run.reward == "inferred" else np.nan
        self.state.progress.append((steps, float(np.mean([episode.rewards.sum() for episode in episodes])), inferred))

    def _own_return(self, policy: BasePolicy) -> float:
        """Return what a policy earns of the reward that the run trains on, without exploration, over all its goals."""
        total = 0.0
        for goal in range(len(self.scorers) or 1):
            with task_env(self.run, None if self.goals is None else self.goals[[goal]]) as env:
                episodes = [play(env, greedy(policy), seed) for seed in self.run.seeds(CHOOSING, CHOOSING_EPISODES)]
                if self.run.is_scored:
                    total += self._inferred_return(env, episodes, goal)
                else:
                    total += np.mean([e.rewards.sum() if self.run.reward == "true" else len(e) for e in episodes])
        return total

    def _keep_best(self, policy: BasePolicy) -> None:
        """Give the policy the weights of the candidate that earns most. Of equal ones it takes the latest."""
        weights = _weights_of(policy)

        def earned(candidate: Array) -> float:
            weights[:] = candidate
            return self._own_return(policy)

        weights[:] = max([weights.copy(), *reversed(self.state.candidates)], key=earned)

    def _start(self) -> RlAlgorithm:
        """Build the environments and the algorithm, in the checkpoint's state if there is one."""
        run, state, kind = self.run, self.state.model, ALGORITHMS[self.run.algo]
        monitored = VecMonitor(EnvBatch([self._single] * kind.environments))
        logged = kind.replay_steps + run.window.pooled - 1  # the oldest reward needs the rest of its window
        self._log = SceneLog(monitored, logged, state) if self.surrogate and kind.replay_steps else None
        venv = self._rewarded(self._log or monitored)
        self._normaliser = VecNormalize(venv, norm_obs=False) if kind.normalises(run.env) else None
        algorithm = kind(run, self._normaliser or venv, run.seeds(LEARNING, 1)[0], state)
        if not state:
            algorithm.standardise(*self._input_scaling())
            return algorithm
        algorithm.restore(state)
        if self._normaliser:
            returns = self._normaliser.ret_rms
            returns.mean, returns.var, returns.count = state["returns"]
        return algorithm

    def _learn(self, algorithm: RlAlgorithm, stage: int) -> None:
        run, model = self.run, algorithm.model
        algorithm.restart(run.seeds(LEARNING + stage, 1)[0])
        if self.surrogate:
            self._paying = self.surrogate.smoothed() if stage < algorithm.smoothed_stages else self.surrogate
        if self._log:
            algorithm.relabel(self._log.rewards(self._stream(algorithm.environments)))

        def record(variables: dict[str, Any], _: dict[str, Any]) -> bool:
            ended = [info["episode"] for info in variables["infos"] if "episode" in info]
            self.state.curve += [(model.num_timesteps, float(e["r"]), int(e["l"])) for e in ended]
            if len(self.state.progress) < self._progress_points * min(model.num_timesteps / run.steps, 1):
                self._watch(model.policy, model.num_timesteps)
            if len(self.state.candidates) + 1 <= algorithm.candidates * min(model.num_timesteps / run.steps, 0.999):
                self.state.candidates.append(_weights_of(model.policy).copy())
            return True

        remaining = round(STAGE_ENDS[stage] * run.steps) - model.num_timesteps
        model.learn(max(remaining, 0), callback=record, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        if not all(weights.isfinite().all() for weights in model.policy.parameters()):
            raise InputError(f"training diverged; see that the observations and rewards of {run.env} are finite")
        self.state.model = algorithm.snapshot() | (self._log.snapshot() if self._log else {})
        if self._normaliser:
            returns = self._normaliser.ret_rms
            self.state.model["returns"] = np.array([returns.mean, returns.var, returns.count])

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
        if self.run.is_scored and self.run.scoring == "surrogate":
            self.surrogate = self._fit()
        algorithm, stages = self._start(), range(self.state.stages, len(STAGE_ENDS))
        with closing(cast(VecEnv, algorithm.model.env)), cores.one_blas_thread():
            for stage in progress.shown(stages, f"training on the {self.run.reward} reward"):
                self._learn(algorithm, stage)
                if stage + 1 < len(STAGE_ENDS):
                    if self.surrogate and self.run.labelling.budget > self.run.labelling.first:
                        self._refit(algorithm, stage)
                    self.state.stages = stage + 1
                    if checkpoint:
                        self.state.save(checkpoint, self.run)
            if algorithm.candidates:
                self._keep_best(algorithm.model.policy)
        if self._progress_points:
            self._watch(algorithm.model.policy, algorithm.model.num_timesteps)
        return algorithm.model.policy
