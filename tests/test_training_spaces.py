import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.classic_control import CartPoleEnv
from toy_encoder import TOY

import intentlab
from intentlab import files

IMAGE = spaces.Box(0, 255, (96, 96, 3), np.uint8)


class Offset(CartPoleEnv):
    """CartPole with its two actions numbered from `start`. CartPole itself refuses any other."""

    def __init__(self, start, render_mode=None):
        super().__init__(render_mode=render_mode)
        self.action_space = spaces.Discrete(2, start=start)
        self._inner = CartPoleEnv()

    def step(self, action):
        self._inner.state, self._inner.steps_beyond_terminated = self.state, None
        step = self._inner.step(action - self.action_space.start)
        self.state = self._inner.state
        return step

    def render(self):
        return np.full((8, 8, 3), 100 + 50 * np.sign(self.state[2]), np.uint8) + np.eye(8, dtype=np.uint8)[..., None]


class Unplayable(CartPoleEnv):
    def __init__(self, observations, render_mode=None):
        super().__init__(render_mode=render_mode)
        self.observation_space = observations

    def reset(self, **options):
        raise AssertionError("it was not refused at once")


for name, start in (("FromMinusOne-v0", -1), ("FromZero-v0", 0)):
    gym.register(name, Offset, kwargs={"start": start})
LARGE = {
    "Image-v0": IMAGE,
    "ImageInDict-v0": spaces.Dict(pixels=IMAGE, speed=spaces.Box(0, 1)),
    "LongVector-v0": spaces.Box(0, 1, (50_000,)),
    "ManyStates-v0": spaces.Discrete(10**11),
}
for name, space in (LARGE | {"Ragged-v0": spaces.Sequence(IMAGE), "Wide-v0": spaces.Box(0, 1, (500,))}).items():
    gym.register(name, Unplayable, kwargs={"observations": space})


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_actions_that_start_below_zero_train_evaluate_and_load_as_those_from_zero_do(tmp_path, algo):
    shifted, plain = (
        intentlab.train(
            name, "a grey square", algo=algo, steps=1100, horizon=12, labels=64, seed=0, clip=TOY, out=tmp_path / name
        )
        for name in ("FromMinusOne-v0", "FromZero-v0")
    )
    assert shifted.inferred.curve == plain.inferred.curve and shifted.true_return == plain.true_return
    observations = np.random.default_rng(0).normal(size=(50, 4))
    ours, theirs = (
        intentlab.load_policy(r.policy).predict(observations, deterministic=True)[0] for r in (shifted, plain)
    )
    assert (ours == theirs - 1).all()


def test_an_audit_is_the_same_wherever_actions_start():
    shifted, plain = (
        files.plain(intentlab.audit(name, "a grey square", episodes=4, segments=8, clip=TOY)) | {"subject": ""}
        for name in ("FromMinusOne-v0", "FromZero-v0")
    )
    assert shifted == plain


@pytest.mark.parametrize("command", ["train", "audit"])
@pytest.mark.parametrize("name", [*LARGE, "Ragged-v0"])
def test_large_observations_are_refused_at_once(cli, tmp_path, command, name):
    assert ("limit is 1,024" if name in LARGE else "vary in size") in cli(command, name, "--prompt", "a cat", status=2)
    assert not list(tmp_path.iterdir())


def test_a_history_too_large_for_the_replay_buffer_is_refused_at_once(cli):
    arguments = "--algo", "dqn", "--window", 64, "--augmented"
    assert "32,000 numbers" in cli("train", "Wide-v0", "--prompt", "a cat", *arguments, status=2)


def test_an_environment_with_images_can_still_be_made_for_ones_own_learner():
    assert intentlab.make_env("Image-v0").observation_space.shape == (96 * 96 * 3,)
