import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv

import intentlab
from intentlab.envs.episodes import frames, play, random_policy
from intentlab.envs.make import make_state_env
from intentlab.envs.names import GYMNASIUM_IDS

PROMPT = "a pole on a cart"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("horizon", [None, 20])
@pytest.mark.parametrize("name", GYMNASIUM_IDS)
def test_passes_gymnasiums_checker(name, horizon):
    with intentlab.make_env(name, horizon) as env:
        check_env(env, skip_close_check=True)


@pytest.mark.filterwarnings("ignore:.*already returned terminated")
@pytest.mark.parametrize(("make", "tolerance"), [(intentlab.make_env, 0), (make_state_env, 1e-6)])
@pytest.mark.parametrize("name", GYMNASIUM_IDS)
def test_the_dynamics_and_rewards_are_gymnasiums_through_failures_and_past_them(name, make, tolerance):
    ours, theirs = make(name), gym.make(GYMNASIUM_IDS[name])
    theirs.action_space.seed(0)
    endings = []
    for seed in range(3):
        np.testing.assert_equal(ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0])
        for _ in range(150):
            action = theirs.action_space.sample()
            (seen, reward, *ended, _), (expected, due, *should, _) = ours.step(action), theirs.step(action)
            assert (seen == expected).all() and abs(reward - due) <= tolerance and ended == should
            endings.append(ended[0])
    assert 0 < sum(endings) < len(endings)


def test_a_cartpole_is_drawn_alike_wherever_it_stands():
    """Only a box around the cart is drawn anew, and none of its edges may show."""
    cart = intentlab.make_env("CartPole", 5).unwrapped
    cart.state = np.array([50, 0, 0, 0])
    backdrop = cart.render()
    for angle in (0, 1, 3):
        drawn = []
        for pixels in (0, 21):
            cart.state = np.array([pixels / 35, 0, angle, 0])
            drawn.append(np.roll(cart.render().astype(int) - backdrop, -pixels, axis=1))
        assert np.abs(drawn[0] - drawn[1]).max() <= 8 and 1000 < drawn[0].any(axis=2).sum() < 2500


@pytest.mark.parametrize("name", ["CartPole", "InvertedPendulum"])
def test_a_fixed_horizon_goes_on_after_a_fall_pays_nothing_for_it_and_keeps_the_cart_in_view(name):
    env = intentlab.make_env(name, 150)
    episode = play(env, lambda _: 1 if name == "CartPole" else np.array([3], np.float32), seed=0)
    assert len(episode) == 150 and episode.rewards[0] == 1 and episode.rewards.sum() < 30
    first, last = frames(env, episode, [0, 149])
    drawn = [(np.abs(frame.astype(int) - frame[0, 0]).sum(axis=2) > 60).sum() for frame in (first, last)]
    assert drawn[1] > 0.6 * drawn[0]


def test_any_registered_environment_that_renders_works(clip):
    env = intentlab.InferredReward(intentlab.make_env("FrozenLake-v1", 3), "a frozen lake", clip)
    env.reset(seed=0)
    assert [0.1 < env.step(1)[1] < 0.5 for _ in range(3)] == [True] * 3
    with pytest.raises(intentlab.InputError, match="'CartPole-FireWater'"):
        intentlab.make_env("CartPole-Firewater")


def test_two_environments_in_one_process_keep_their_own_frames():
    def picture(env):
        env.reset(seed=0)
        return env.render()

    walker, ant = intentlab.make_env("Walker2d"), intentlab.make_env("Ant")
    alone = picture(walker)
    other = picture(ant)
    assert (picture(walker) == alone).all() and (picture(ant) == other).all() and (alone != other).any()
    ant.close()
    assert (picture(walker) == alone).all()


def cosine(clip, embeddings):
    mean = np.mean(embeddings, axis=0)
    return mean @ clip.texts([PROMPT])[0] / np.linalg.norm(mean)


@pytest.mark.parametrize(("size", "form"), [(1, "past"), (3, "past"), (1, "future"), (3, "future")])
def test_both_wrappers_pay_each_window_of_one_episode_up_to_its_last_frame(clip, size, form):
    def make():
        return intentlab.make_env("CartPole", 5)

    plain, seen = make(), []
    for seed in (0, None):
        plain.reset(seed=seed)
        seen.append(clip.frames(plain.step(1) and plain.render() for _ in range(5)))
    expected = []
    for episode in seen:
        if form == "past":
            expected += [cosine(clip, episode[max(0, t - size + 1) : t + 1]) for t in range(5)]
        else:
            earned = [cosine(clip, episode[t : t + size]) for t in range(5)]
            expected += [0] * (size - 1) + earned[: 5 - size] + [sum(earned[5 - size :])]

    window = intentlab.Window(size, form)
    single, paid = intentlab.InferredReward(make(), PROMPT, clip, window, scale=2), []
    for seed in (0, None):
        single.reset(seed=seed)
        paid += [single.step(1)[1] for _ in range(5)]
    vector = intentlab.VecInferredReward(DummyVecEnv([lambda: intentlab.Witness(make())] * 2), PROMPT, clip, window, 2)
    vector.seed(0), vector.reset()
    for rewards in (paid, [vector.step(np.array([1, 0]))[1][0] for _ in range(10)]):
        np.testing.assert_allclose(rewards, 2 * np.array(expected), atol=2e-6)


def test_the_augmented_observation_holds_the_window_and_forgets_it_on_reset():
    env = intentlab.History(intentlab.make_env("CartPole"), 2)
    for _ in range(2):
        first, _ = env.reset(seed=0)
        second, third = env.step(1)[0], env.step(1)[0]
        assert (first[:4] == first[4:8]).all() and (third[:4] == second[4:8]).all()
        assert [first[-1], second[-1], third[-1]] == [0, 0.5, 1]


def test_a_conditioned_episode_shows_its_goal_and_is_paid_by_it(clip):
    prompts = [PROMPT, "a bowl of soup"]
    texts, drawn = clip.texts(prompts), set()
    env = intentlab.InferredReward(intentlab.GoalConditioned(intentlab.make_env("CartPole"), texts), prompts, clip)
    for seed in range(6):
        env.reset(seed=seed)
        observation, reward, _, _, info = env.step(0)
        drawn.add(info["goal"])
        assert (observation[4:] == texts[info["goal"]]).all()
        assert reward == pytest.approx(clip.frames([env.render()])[0] @ observation[4:], abs=1e-6)
    assert drawn == {0, 1}


def test_an_episode_that_does_not_repeat_is_refused():
    env = intentlab.make_env("CartPole")
    episode = play(env, random_policy(env, 0), 0)
    env.unwrapped.gravity = 3
    with pytest.raises(intentlab.InputError, match="did not repeat"):
        list(frames(env, episode, [5]))
