"""Inferred rewards beside a plain wrapper that renders and encodes at every step: python benchmarks/rewards.py"""

import os
import tempfile
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
import open_clip
import torch
from PIL import Image
from scipy.stats import kendalltau
from stable_baselines3.common.vec_env import DummyVecEnv
from timing import compare, seconds

import intentlab
from intentlab import cores
from intentlab.auditing.audit import audit_prompts
from intentlab.auditing.collect import gather
from intentlab.envs.episodes import frames, play, random_policy
from intentlab.settings.auditing import Collection
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.training.algorithms.ppo import Ppo
from intentlab.training.spec import Run
from intentlab.training.train import train_run
from intentlab.vision import gl, weights

PROMPT = intentlab.Prompt("The pole is nearly vertical (upright), and the cart is near the center.")
STEPS, PLAIN_STEPS, EXACT_STEPS = 500_000, 256, 64


class Plain(gym.Wrapper):
    """Gymnasium's renderer and open_clip, as they come."""

    def __init__(self, env: gym.Env, model: Any, transform: Any) -> None:
        super().__init__(env)
        self._model, self._transform = model, transform
        self._goal = model.encode_text(open_clip.tokenize([PROMPT.text]), normalize=True)[0]

    def score(self, frame: np.ndarray) -> float:
        image = self._transform(Image.fromarray(frame))[None]
        return float(self._model.encode_image(image, normalize=True)[0].float() @ self._goal)

    def step(self, action: Any) -> tuple:
        observation, _, *rest = self.env.step(action)
        return observation, self.score(self.env.render()), *rest


def step_seconds(venv: Any) -> float:
    def run(steps: int) -> None:
        for _ in range(steps // venv.num_envs):
            venv.step(np.array([venv.action_space.sample() for _ in range(venv.num_envs)]))

    venv.reset()
    run(8)
    return seconds(lambda: run(EXACT_STEPS))


def main(scratch: Path) -> None:
    os.environ["INTENTLAB_CACHE"] = str(scratch / "cache")
    gl.backend()
    clip = intentlab.Clip()
    clip.texts([PROMPT.text])
    source = weights.locate(DEFAULT_MODEL)
    model, _, transform = open_clip.create_model_and_transforms(source.model_name, str(source.path()))
    model.eval().requires_grad_(False)
    print(f"{cores.granted()} cores")

    def plain(name: str, **size: int) -> Plain:
        return Plain(gym.make(name, render_mode="rgb_array", **size), model, transform)

    ours = intentlab.VecInferredReward(
        DummyVecEnv([lambda: intentlab.Witness(intentlab.make_env("Walker2d"))] * 8), PROMPT, clip
    )
    theirs = DummyVecEnv([lambda: plain("Walker2d-v5", width=224, height=224)])
    compare(
        f"exact scoring of {EXACT_STEPS} Walker2d steps", step_seconds(ours), "the plain wrapper", step_seconds(theirs)
    )

    env, scorer = intentlab.make_env("CartPole"), plain("CartPole-v1")
    episodes = [play(env, random_policy(env, seed), seed) for seed in range(5)]
    pictures = [frame for episode in episodes for frame in frames(env, episode, range(len(episode)))]
    exact = [scorer.score(frame) for frame in pictures]
    with torch.autocast("cpu", torch.bfloat16):
        halved = [scorer.score(frame) for frame in pictures]
    for name, scores in (("our float32", clip.frames(pictures) @ clip.texts([PROMPT.text])[0]), ("bfloat16", halved)):
        print(f"{name} against plain float32, on {len(pictures)} frames: τ = {kendalltau(exact, scores).statistic:.3f}")

    evidence = gather("CartPole", clip, Collection(episodes=10, segments=32))
    audit_prompts(evidence, [PROMPT], clip)
    fresh = seconds(lambda: audit_prompts(evidence, [intentlab.Prompt("a leaning stick")], clip))
    print(
        f"a new prompt on {len(evidence.published.embeddings) + len(evidence.controlled.embeddings)} encoded "
        f"frames: {fresh:.2f} s"
    )

    run, results = Run("CartPole", (PROMPT,), steps=STEPS, horizon=None), []
    learner = Ppo(run, DummyVecEnv([lambda: plain("CartPole-v1")] * 8), seed=0).model
    scaled = seconds(lambda: learner.learn(PLAIN_STEPS)) * STEPS / PLAIN_STEPS
    taken = seconds(lambda: results.append(train_run(run, clip, scratch / "policy")))
    compare(f"{STEPS} steps of PPO on CartPole, with labelling", taken, "the plain wrapper (scaled)", scaled)
    print(results[0].outcomes[0].fidelity)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
