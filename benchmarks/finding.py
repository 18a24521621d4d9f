"""The measurements behind docs/find.md. Run `python benchmarks/finding.py PART FOLDER [NAME ...]`.

behaviours   find a reward for each of the paper's behaviours, and print it as params.yaml takes it
classic      find and then train, on Pendulum and MountainCar
unrelated    how often `find` confirms a reward among unrelated sentences
marked       what 30 marked examples add; run it after `behaviours`, in the same folder
recordings   the time that an audit of twenty videos of 400 frames takes, with an empty cache
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np

import intentlab
from intentlab import files
from intentlab.analysis.teaching import p_value
from intentlab.envs.names import BEHAVIOUR_ENVS
from intentlab.finding.examples import played_examples
from intentlab.finding.find import Finding, find_reward
from intentlab.finding.quality import quality
from intentlab.finding.sentence_files import read_sentences
from intentlab.settings.encoders import DEFAULT_MODEL
from intentlab.settings.finding import Search, Sentences
from intentlab.settings.frames import View, Window
from intentlab.training.train import train_run
from intentlab.vision.prompts import Scorer
from intentlab.vision.video import write_image, write_video

SENTENCES = Path(__file__).parents[1] / "examples" / "sentences"
SIGLIP2 = "ViT-B-16-SigLIP2/webli"
CART_BEHAVIOURS = ("fire", "water", "umbrella")
CART_SEARCH = Search(frames=240, terminate=True)


def energy(observations: np.ndarray, _: np.ndarray) -> np.ndarray:
    """MountainCar's own reward is −1 until the goal, which tells a search next to nothing."""
    return np.sin(3 * observations[:, 0]) + 600 * observations[:, 1] ** 2


SEARCHES: dict[str, dict] = {
    **{
        name: {"truth": name, "clip": SIGLIP2, "terminate": True, "frames": CART_SEARCH.frames}
        for name in CART_BEHAVIOURS
    },
    "walk": {"truth": "walk", "exposure": 32, "terminate": True, "frames": 300},
    "spin": {"truth": "spin", "exposure": 16, "terminate": True, "frames": 300},
    "pendulum": {"view": View((0.25, 0.25, 0.75, 0.75), ((0.38, 0.38, 0.62, 0.62),)), "frames": 150},
    "mountain_car": {"truth": energy, "exposure": 8, "frames": 150},
}
ENVS = BEHAVIOUR_ENVS | {"pendulum": "Pendulum-v1", "mountain_car": "MountainCar-v0"}
TRAINING: dict[str, dict] = {
    "pendulum": {"algo": "sac", "steps": 12_000},
    "mountain_car": {"algo": "dqn", "steps": 24_000},
}
CLASSIC_SEEDS = (10, 11, 12, 13)
OUTSIDE_THE_BANK = [
    "a bowl of soup",
    "a tropical beach",
    "a golden retriever",
    "the history of opera",
    "a stack of pancakes",
    "a city skyline at dusk",
    "quarterly tax returns",
    "a bouquet of tulips",
    "an old leather armchair",
    "a parrot eating seeds",
    "a steaming bath",
    "a wheel of cheese",
    "a carnival mask",
    "a pond with lilies",
    "a knitted jumper",
    "a harbour with yachts",
    "a bag of flour",
    "a lecture on grammar",
    "a cathedral window",
    "a pride of lions",
    "a bowl of cherries",
    "a hotel lobby",
    "a ball of yarn",
    "a rainforest canopy",
    "a set of false teeth",
    "a pepperoni pizza",
    "an airport queue",
    "a sandy footprint",
    "a treasure map",
    "a swarm of bees",
    "Prices are likely to stay high.",
    "The jury could not agree.",
    "He forgot his sister's birthday.",
    "Rinse the rice before cooking.",
    "Parking is free on Sundays.",
    "The river froze in January.",
    "sign both copies.",
    "feed the goldfish every morning.",
    "Latin has six cases.",
    "The concert was sold out.",
]


def _find(name: str, out: Path | None = None, **changes: object) -> Finding:
    wanted, unwanted = read_sentences(SENTENCES / f"{name}.txt")
    found = intentlab.find(ENVS[name], wanted, contrasts=unwanted, out=out, **SEARCHES[name] | changes)
    print(f"{name}: {'confirmed' if found.confirmed else 'not confirmed'}. {found.reason}\n  {found.reward.label}")
    return found


def behaviours(folder: Path, *names: str) -> None:
    for name in names or BEHAVIOUR_ENVS:
        print(" ", json.dumps(files.plain(replace(_find(name, folder / name).reward, unrelated=()))))


def classic(folder: Path, *names: str) -> None:
    """Policies are judged by the environment's own reward. Here the constant reward is trained on every seed too."""
    for name in names or TRAINING:
        reward, out = _find(name).reward, folder / f"{name}-train"
        result = intentlab.train(ENVS[name], reward, labels=210, seeds=CLASSIC_SEEDS, out=out, **TRAINING[name])
        for seed in CLASSIC_SEEDS[1:]:
            run, encoder = replace(result.control.run, seed=seed), intentlab.load_encoder(DEFAULT_MODEL)
            result.returns["constant"].append(
                train_run(run, encoder, out / f"constant/{seed}").outcomes[0].true_return.mean
            )
        print(f"  {result}\n  {result.unfaithful_seeds} seeds are not a measure of the prompt")
        for arm, own in result.returns.items():
            print(f"  {arm}: {np.round(own)}, p = {p_value(result.returns['inferred'], own):.3f}", flush=True)


def unrelated(_: Path, trials: str = "20") -> None:
    """Each trial draws ten sentences, five of them as contrasts, for the truth `fire`."""
    encoder = intentlab.load_encoder(SIGLIP2)
    examples, confirmed = played_examples(ENVS["fire"], "fire", encoder, 1, CART_SEARCH), []
    for seed in range(int(trials)):
        drawn = np.random.default_rng(seed).permutation(OUTSIDE_THE_BANK).tolist()
        sentences = Sentences(drawn[:5], drawn[5:10])
        found = find_reward(examples, sentences, encoder, Search(seed), SIGLIP2, Window(), View())
        confirmed.append(found.confirmed)
        print(seed, found.confirmed, found.reason, flush=True)
    print(f"confirmed in {sum(confirmed)} of {trials} trials")


def marked(folder: Path, *names: str) -> None:
    """The truth marks 15 of its best frames good and 15 others bad. Rewards are scored on the held-out half."""
    encoder = intentlab.load_encoder(SIGLIP2)
    for name in names or CART_BEHAVIOURS:
        examples, random = played_examples(ENVS[name], name, encoder, 1, CART_SEARCH), np.random.default_rng(0)
        truths, held_out, marks = examples.truths, ~examples.choosing, {}
        # Good is within 0.5 m of the icon. Ten bad ones have the pole up elsewhere, and five are any others.
        elsewhere = random.permutation(np.flatnonzero((truths > 0) & (truths < 0.9) & examples.choosing))[:10]
        rest = np.setdiff1d(np.flatnonzero((truths < 0.9) & examples.choosing), elsewhere)
        good = random.permutation(np.flatnonzero((truths >= 0.9) & examples.choosing))[:15]
        for mark, rows in (("good", good), ("bad", [*elsewhere, *random.permutation(rest)[:5]])):
            marks[mark] = folder / "marked" / name / mark
            for row in rows:
                write_image(marks[mark] / f"{row}.png", examples.picture(row))
        found = _find(name, folder / "marked" / name / "found", truth=None, fit=True, **marks)
        first = intentlab.Prompt(read_sentences(SENTENCES / f"{name}.txt")[0][0])
        rewards = {"first sentence": first, "chosen by the marks": found.reward, "fitted to the marks": found.fitted}
        for title, reward in (
            rewards | {"chosen by the truth": intentlab.load_reward(folder / name / "reward.json")}
        ).items():
            print(f"  {title}: {quality(Scorer(encoder, reward)(examples.embeddings[held_out]), truths[held_out])}")


def recordings(folder: Path) -> None:
    env, videos = gym.make("MountainCar-v0", render_mode="rgb_array", max_episode_steps=400), folder / "videos"
    rows = ["video,return"]
    for seed in range(20):
        env.reset(seed=seed), env.action_space.seed(seed)
        steps = [(env.step(env.action_space.sample())[0][0], env.render()) for _ in range(400)]
        write_video(videos / f"{seed}.mp4", [frame for _, frame in steps], 30)
        rows.append(f"{seed}.mp4,{sum(place for place, _ in steps):.4f}")
    files.write_text(videos / "returns.csv", "\n".join(rows))
    command = ["intentlab", "audit", videos, "--prompt", "a car on a hill", "--clip", DEFAULT_MODEL]
    before, started = os.times(), time.perf_counter()
    subprocess.run(
        [*command, "--out", folder / "audit"], env=os.environ | {"INTENTLAB_CACHE": str(folder / "cache")}, check=True
    )
    used = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{time.perf_counter() - started:.0f} s on the clock, and {used:.0f} s of processor time")


if __name__ == "__main__":
    part = {one.__name__: one for one in (behaviours, classic, unrelated, marked, recordings)}[sys.argv[1]]
    part(Path(sys.argv[2]), *sys.argv[3:])
