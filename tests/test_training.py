import dataclasses

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.classic_control import CartPoleEnv
from stable_baselines3.common.policies import BasePolicy
from toy_encoder import TOY

import intentlab
from intentlab.envs.episodes import Episode, describe, play
from intentlab.settings.rewards import Prompt
from intentlab.settings.training import Labelling
from intentlab.training import evaluation
from intentlab.training.labels import Labels, first_labels
from intentlab.training.learner import EVALUATING, Learner, greedy
from intentlab.training.spec import Run
from intentlab.training.train import train_run
from intentlab.vision.prompts import Scorer

PROMPT = Prompt("a pole standing upright on a cart", contrast="a pole leaning over on a cart")
TINY = Run("CartPole", (PROMPT,), steps=1536, horizon=30, rollouts=2, labelling=Labelling(24, 4, 36, 8))


class Perverse(CartPoleEnv):
    def step(self, action):
        observation, _, *rest = super().step(action)
        return observation, 100.0 * observation[0], *rest


class Blind(CartPoleEnv):
    metadata = {"render_modes": []}  # noqa: RUF012


for name, kind in (("Perverse-v0", Perverse), ("Plain-v0", CartPoleEnv), ("Blind-v0", Blind)):
    gym.register(name, kind)


def same(one, other):
    return all((a == b).all() for a, b in zip(one.parameters(), other.parameters(), strict=True))


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_the_true_reward_never_reaches_the_learner(algo):
    def learnt(env, **changes):
        return Learner(dataclasses.replace(TINY, env=env, algo=algo, **changes), TOY).learn()

    assert same(learnt("Plain-v0"), learnt("Perverse-v0"))
    assert not same(*(learnt(env, reward="true", prompts=()) for env in ("Plain-v0", "Perverse-v0")))


@pytest.mark.parametrize(
    ("env", "algo", "steps"), [("CartPole", "dqn", 2048), ("Walker2d", "ppo", 4096), ("InvertedPendulum", "sac", 1280)]
)
def test_a_run_resumes_exactly_from_its_checkpoint(tmp_path, env, algo, steps):
    run = dataclasses.replace(TINY, env=env, algo=algo, steps=steps)
    whole = Learner(run, TOY)
    policy = whole.learn(tmp_path / "checkpoint")  # which leaves that of the last stage but one
    resumed = Learner(run, TOY)
    assert same(policy, resumed.learn(tmp_path / "checkpoint")) and resumed.state.curve == whole.state.curve
    with pytest.raises(intentlab.InputError, match="another run"):
        Learner(dataclasses.replace(run, seed=1), TOY).learn(tmp_path / "checkpoint")


@pytest.mark.parametrize(
    ("env", "algo"), [("CartPole", "dqn"), pytest.param("InvertedPendulum", "sac", marks=pytest.mark.slow)]
)
def test_the_command_saves_a_policy_that_loads_back_and_has_its_control_beside_it(cli, env, algo):
    result = cli(
        "train",
        env,
        "--prompt",
        PROMPT.text,
        "--algo",
        algo,
        "--steps",
        1200,
        "--horizon",
        4,
        "--labels",
        64,
        "--seed",
        0,
    )
    policy, run = intentlab.load_policy(result["policy"]), Run(**result["inferred"]["run"])
    replayed = play(intentlab.make_env(env, 4), greedy(policy), run.seeds(EVALUATING, 10)[0])
    assert isinstance(policy, BasePolicy) and result["scoring"] == "surrogate"
    expected = result["inferred"]["outcomes"][0]["rollouts"][0]["position"]
    assert describe(replayed, 1).position == pytest.approx(expected)
    assert set(result["returns"]) == {"inferred", "unrelated", "true", "constant", "random"}
    assert result["taught"] == "inconclusive" and len(result["inferred"]["progress"]) == 11
    assert result["control"]["run"]["reward"] == "constant" and 0.4 < result["inferred_return"]["mean"] < 1.6


def test_a_poor_surrogate_spends_its_budget_and_is_marked(tmp_path):
    labels = first_labels("CartPole", False, 24, TOY)
    shuffled = Labels(labels.scenes, np.random.default_rng(0).permutation(labels.embeddings))
    result = train_run(dataclasses.replace(TINY, horizon=100), TOY, tmp_path, shuffled)
    assert not result.measures_prompt and result.outcomes[0].fidelity.labels == 36


def test_exact_scoring_with_goals_and_a_new_one(tmp_path):
    goals = {"prompts": (Prompt("a pole"), Prompt("a cart")), "tried_on": Prompt("a stick")}
    result = train_run(
        dataclasses.replace(TINY, **goals, scoring="exact", algo="dqn", steps=1, horizon=3), TOY, tmp_path
    )
    assert [(o.prompt, o.trained_on, o.fidelity) for o in result.outcomes] == [
        ("a pole", True, None),
        ("a cart", True, None),
        ("a stick", False, None),
    ]
    assert intentlab.load_policy(tmp_path).observation_space.shape == (4 + 65,)


@pytest.mark.parametrize("window", [intentlab.Window(1), intentlab.Window(3), intentlab.Window(3, "future")])
def test_the_exact_check_agrees_with_the_wrapper_when_it_takes_every_frame(clip, window):
    env = intentlab.make_env("CartPole", 6)
    wrapped = play(intentlab.InferredReward(env, PROMPT, clip, window), lambda _: 1, 0)
    found, _ = evaluation.exact_return(env, [wrapped], Scorer(clip, PROMPT), window, clip, frames=100)
    assert found.mean == pytest.approx(wrapped.rewards.sum(), abs=1e-5)


def test_solved_is_the_first_twenty_episodes_that_average_195():
    curve = [(100 * (n + 1), 100 if n < 5 else 200, 0) for n in range(40)]
    assert evaluation.solved(curve) == evaluation.Solved(episodes=24, steps=2400)
    assert evaluation.solved(curve[:23]) is None


def test_behaviour_of_a_known_path():
    steps = np.arange(41)
    place = np.column_stack([-0.1 * steps, 0 * steps, (0.5 * steps + np.pi) % (2 * np.pi) - np.pi])
    found = describe(Episode(0, steps, steps, steps, place, steps), 0.05)
    assert (found.velocity, found.yaw_rate, found.drift, found.position) == pytest.approx((-2, 10, 4, -3))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Ant", "--prompt", "an ant", "--algo", "dqn"), "DQN needs discrete actions"),
        (("CartPole", "--prompt", "a pole", "--algo", "sac"), "SAC needs bounded continuous"),
        (("CartPole",), "--reward"),
        (("Blind-v0", "--prompt", "a pole"), "cannot render"),
        (("CartPole", "--prompt", "pole " * 80), "77 tokens"),
        (("CartPole", "--prompt", "a pole", "--window", 0), "must be at least 1"),
        (("CartPole", "--prompt", "a pole", "--try-on", "a cart"), "two prompts"),
    ],
)
def test_bad_input_leaves_nothing(cli, tmp_path, arguments, message):
    assert message in cli("train", *arguments, status=2)
    assert not list(tmp_path.iterdir())
