"""One training run, from its specification to its evaluated and saved policy."""

from pathlib import Path

import gymnasium as gym
import numpy as np
from stable_baselines3.common.policies import BasePolicy

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.envs.episodes import describe, frames, play, random_policy
from intentlab.envs.names import return_range
from intentlab.settings.rewards import Prompt, Reward
from intentlab.training import evaluation
from intentlab.training.labels import Labels
from intentlab.training.learner import EVALUATING, Learner, greedy, task_env
from intentlab.training.policies import save_policy
from intentlab.training.results import GoalEvaluation, Training
from intentlab.training.spec import Run
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.video import write_video

VIDEO_FRAMES, VIDEO_RATE = 250, 25


def _step_seconds(env: gym.Env) -> float:
    return getattr(env.unwrapped, "dt", None) or 1 / env.metadata.get("render_fps", 30)


def _film(env: gym.Env, policy: BasePolicy, seed: int, path: Path) -> None:
    stride = max(1, round(1 / (VIDEO_RATE * _step_seconds(env))))
    episode = play(env, greedy(policy), seed, stride * VIDEO_FRAMES)
    pictures = frames(env, episode, range(0, len(episode), stride))
    write_video(path, list(pictures), 1 / (stride * _step_seconds(env)))


def _evaluate(learner: Learner, policy: BasePolicy, prompt: Prompt | Reward | None, video: Path) -> GoalEvaluation:
    run = learner.run
    scorer = Scorer(learner.clip, prompt) if prompt else None
    goal = scorer.directions[:1] if scorer and run.conditioned else None
    inferred = fidelity = None
    with task_env(run, goal) as env, task_env(run, goal, filmed=True) as filmed:
        episodes = [play(env, greedy(policy), seed) for seed in run.seeds(EVALUATING, run.rollouts)]
        if scorer:
            found, fresh = evaluation.exact_return(env, episodes, scorer, run.window, learner.clip, run.labelling.check)
            inferred = Estimate(*(run.scale * value for value in vars(found).values()))
            if learner.surrogate and prompt in run.goals:
                fidelity = learner.surrogate.fidelity(fresh, learner.signal)
        _film(filmed, policy, episodes[0].seed, video)
        rollouts = [describe(episode, _step_seconds(env)) for episode in episodes]
    true_return = mean_interval(
        [rollout.true_return for rollout in rollouts], return_range(run.env, run.horizon, run.truth)
    )
    trained_on = prompt is None or prompt in run.goals
    return GoalEvaluation(
        prompt.label if prompt else None, trained_on, true_return, inferred, fidelity, rollouts, video.name
    )


def _random_return(run: Run) -> float:
    with task_env(run) as env:
        seeds = run.seeds(EVALUATING, run.rollouts)
        returns = [play(env, random_policy(env, seed), seed).rewards.sum() for seed in seeds]
    return float(np.mean(returns))


def train_run(
    run: Run,
    clip: Encoder,
    folder: Path,
    first: Labels | None = None,
    checkpoint: Path | None = None,
    progress_points: int = 0,
) -> Training:
    """Train, leave the policy and a video of each goal in `folder`, and evaluate on seeds that training never used."""
    learner = Learner(run, clip, first, progress_points)
    with learner.env:
        policy = learner.learn(checkpoint)
    save_policy(policy, run, learner.env.get_wrapper_attr("own_action_space"), folder)
    goals: list[Prompt | Reward | None] = [*run.goals, *filter(None, [run.tried_on])] or [None]
    outcomes = [_evaluate(learner, policy, goal, folder / f"video-{i}.mp4") for i, goal in enumerate(goals)]
    measures_prompt = all(outcome.fidelity.good for outcome in outcomes if outcome.fidelity)
    state, solved = learner.state, evaluation.solved(learner.state.curve)
    return Training(
        run, outcomes, measures_prompt, solved, state.refits, state.curve, state.progress, _random_return(run)
    )
