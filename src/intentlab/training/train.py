"""One training run, from its specification to its evaluated and saved policy."""

from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
from stable_baselines3.common.policies import BasePolicy

from intentlab.analysis.intervals import Estimate, mean_interval
from intentlab.envs.episodes import Episode, frames, play
from intentlab.envs.truths import return_range
from intentlab.settings.rewards import Prompt
from intentlab.training import evaluation
from intentlab.training.evaluation import EpisodeSummary, Solved
from intentlab.training.labels import Fidelity, Labels
from intentlab.training.learner import EVALUATING, Learner, greedy, task_env
from intentlab.training.policies import save_policy
from intentlab.training.spec import Run
from intentlab.vision.prompts import Scorer
from intentlab.vision.protocol import Encoder
from intentlab.vision.video import write_video

VIDEO_FRAMES, VIDEO_RATE = 125, 25


@dataclass(frozen=True)
class GoalEvaluation:
    """The final policy under one goal."""

    prompt: str | None
    trained_on: bool
    true_return: Estimate
    inferred_return: Estimate | None  # by exact CLIP
    fidelity: Fidelity | None  # of the surrogate, on this policy's frames
    rollouts: list[EpisodeSummary]
    video: str


@dataclass(frozen=True)
class Training:
    run: Run
    outcomes: list[GoalEvaluation]
    measures_prompt: bool  # False where the surrogate stayed poor: the policy then tells nothing of the prompt
    solved: Solved | None
    refits: list[Fidelity]
    curve: list[tuple[int, float, int]]


def _step_seconds(env: gym.Env) -> float:
    return getattr(env.unwrapped, "dt", None) or 1 / env.metadata.get("render_fps", 30)


def _film(env: gym.Env, episode: Episode, path: Path) -> None:
    stride = max(1, round(1 / (VIDEO_RATE * _step_seconds(env))))
    pictures = frames(env, episode, range(0, len(episode), stride)[:VIDEO_FRAMES])
    write_video(path, list(pictures), 1 / (stride * _step_seconds(env)))


def _evaluate(learner: Learner, policy: BasePolicy, prompt: Prompt | None, video: Path) -> GoalEvaluation:
    run = learner.run
    scorer = Scorer(learner.clip, prompt) if prompt else None
    goal = scorer.directions[:1] if scorer and run.conditioned else None
    inferred = fidelity = None
    with task_env(run, goal) as env, task_env(run, goal, scenery=True) as filmed:
        episodes = [play(env, greedy(policy), seed) for seed in run.seeds(EVALUATING, run.rollouts)]
        if scorer:
            found, fresh = evaluation.exact_return(env, episodes, scorer, run.window, learner.clip, run.labelling.check)
            inferred = Estimate(*(run.scale * value for value in vars(found).values()))
            if learner.surrogate and prompt in run.prompts:
                fidelity = learner.surrogate.fidelity(fresh, learner.signal)
        _film(filmed, episodes[0], video)
        rollouts = [evaluation.describe(episode, _step_seconds(env)) for episode in episodes]
    true_return = mean_interval([rollout.true_return for rollout in rollouts], return_range(run.env, run.horizon))
    trained_on = prompt is None or prompt in run.prompts
    return GoalEvaluation(
        prompt.label if prompt else None, trained_on, true_return, inferred, fidelity, rollouts, video.name
    )


def train_run(
    run: Run, clip: Encoder, folder: Path, first: Labels | None = None, checkpoint: Path | None = None
) -> Training:
    """Train, leave the policy and a video of each goal in `folder`, and evaluate on seeds that training never used."""
    learner = Learner(run, clip, first)
    with learner.env:
        policy = learner.learn(checkpoint)
    save_policy(policy, run, learner.env.get_wrapper_attr("own_action_space"), folder)
    goals: list[Prompt | None] = [*run.prompts, *filter(None, [run.tried_on])] or [None]
    outcomes = [_evaluate(learner, policy, goal, folder / f"video-{i}.mp4") for i, goal in enumerate(goals)]
    measures_prompt = all(outcome.fidelity.good for outcome in outcomes if outcome.fidelity)
    curve = learner.state.curve
    return Training(run, outcomes, measures_prompt, evaluation.solved(curve), learner.state.refits, curve)
