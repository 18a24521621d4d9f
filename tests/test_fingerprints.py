"""What a user's function holds is in its hash, wherever it sits, and the hash is the same in every process."""

import argparse
import collections
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import scipy.interpolate
import scipy.sparse
import scipy.spatial
import scipy.stats
import torch
from outside import Line, act, line_agent
from stable_baselines3 import PPO

from intentlab.bodies.registry import as_body
from intentlab.plugins import hash_plugin
from intentlab.user_code import is_users


class Disc(torch.nn.Module):
    def __init__(self, centre):
        super().__init__()
        self.centre, self.made = centre, time.time()

    def forward(self, x):
        return x - self.centre


class Obstacle:
    def __init__(self, centre):
        self.centre = centre


def using(held):
    return lambda x: held(x)


def method(held, name):
    return using(getattr(held, name))


def layers(*gains):
    made = torch.nn.Sequential(*(torch.nn.Linear(1, 1, bias=False) for _ in gains))
    made.load_state_dict({f"{at}.weight": torch.tensor([[gain]]) for at, gain in enumerate(gains)})
    return made


# Each holds the numbers a and b, so that swapping them is a change.
HOLDERS = {
    "KDTree": lambda a, b: method(scipy.spatial.KDTree(np.arange(200.0).reshape(-1, 2) * [a, b]), "query"),
    "set": lambda a, b: using({(a, b), "left", "right", frozenset("abc")}),
    "set of objects": lambda a, b: (lambda held: lambda: [o.centre for o in held])({Obstacle(a), Obstacle(9 * b)}),
    "deque": lambda a, b: using(collections.deque([a, b])),
    "nested lists": lambda a, b: using([[a], [b]]),
    "two numbers": lambda a, b: lambda x: a * x + b,
    "two arrays": lambda a, b: using([np.array([a]), np.array([b])]),
    "keys": lambda a, b: using({a: "x", b: "y"} | dict.fromkeys({"p", "q", "r"})),
    "bytes": lambda a, b: using(bytearray([int(a), int(b)])),
    "layer's attribute": lambda a, b: using(torch.nn.Sequential(Disc(a), Disc(b))),
    "layer's setting": lambda a, b: using(torch.nn.LeakyReLU(a)),
    "layer's kind": lambda a, b: using(torch.nn.ReLU() if a < b else torch.nn.Tanh()),
    "layers' weights": lambda a, b: using(layers(a, b)),
    "function": lambda a, b: using(np.sin if a < b else np.cos),
    "distribution": lambda a, b: method(scipy.stats.norm(a, b), "pdf"),
    "spline": lambda a, b: using(scipy.interpolate.CubicSpline([0, 1], [a, b])),
    "interpolation": lambda a, b: using(scipy.interpolate.interp1d([0, 1], [a, b])),
    "sparse": lambda a, b: using(scipy.sparse.csr_array([[a, b]])),
    "table": lambda a, b: using(pd.DataFrame({"name": ["x", "y"], "value": [a, b]})),
    "namespace": lambda a, b: using(argparse.Namespace(first_gain=a, second_gain=b)),
}


@pytest.mark.parametrize("kind", HOLDERS)
def test_two_swapped_numbers_change_a_hash_wherever_they_are_held(kind):
    first, again, swapped = (hash_plugin(HOLDERS[kind](*numbers)) for numbers in ((1.0, 2.0), (1.0, 2.0), (2.0, 1.0)))
    assert first == again != swapped


def test_a_package_is_not_the_users_wherever_it_is_installed():
    places = ("/home/a/.local/lib/python3.11/site-packages", "/usr/lib/python3/dist-packages", "/home/a/study")
    assert [is_users(f"{place}/torch/__init__.py") for place in places] == [False, False, True]


def hashes():
    timed = gym.wrappers.RecordEpisodeStatistics(gym.make("Hopper-v5"))
    timed.reset(), timed.step(timed.action_space.sample())
    bodies = [as_body(env).identity for env in (timed, "CartPole-v1", "dm_control/pendulum-swingup")]
    return [*(hash_plugin(make(1.0, 2.0)) for make in HOLDERS.values()), *bodies]


def test_another_process_gets_the_same_hashes():
    command = [sys.executable, "-c", "from test_fingerprints import hashes; print(*hashes())"]
    other = os.environ | {"PYTHONHASHSEED": "7"}
    assert subprocess.check_output(command, cwd=Path(__file__).parent, env=other, text=True).split() == hashes()


def test_what_an_environment_holds_is_in_its_identity(tmp_path):
    class Walled(Line):
        def __init__(self):
            super().__init__(edge=float((tmp_path / "edge").read_text()))

    identities = []
    for edge in ("0.9", "0.9", "0.8"):
        (tmp_path / "edge").write_text(edge)
        identities.append((as_body(Walled).identity, as_body(Walled()).identity))
    assert all(first == again != other for first, again, other in zip(*identities, strict=True))


@pytest.mark.parametrize(
    "policy",
    [
        lambda a, b: lambda seen, z: a * act(seen, z),
        lambda a, b: (lambda weights: lambda seen, z: act(seen, z) @ np.array(weights))([[a]]),
        lambda a, b: (lambda w: lambda seen, z: w[0] * act(seen, z) + w[1])([np.array(a), np.array(b)]),
    ],
    ids=["gain", "lists", "swapped"],
)
def test_weights_of_any_form_are_in_an_agents_identity(policy):
    first, again, other = (line_agent(act=policy(*w)).identity for w in ((0.5, 0.501), (0.5, 0.501), (0.501, 0.5)))
    assert first == again != other


def test_a_librarys_model_is_known_by_its_policy_and_not_by_its_training():
    def identity(seed, steps):
        model = PPO("MlpPolicy", Line(), seed=seed, device="cpu")
        model.num_timesteps = steps
        return line_agent(act=lambda seen, z: model.predict(seen, deterministic=True)[0]).identity

    assert identity(0, 0) == identity(0, 100) != identity(1, 0)


def test_what_a_policy_notes_down_is_not_in_its_identity():
    class Noting:
        def __init__(self):
            self.calls, self.times, self.last = 0, [], None

        def __call__(self, seen, z):
            self.calls, self.last = self.calls + 1, act(seen, z)
            self.times.append({"at": time.time()})
            return self.last

    first, second = (line_agent(act=policy) for policy in [Noting()] * 2)
    assert first.hashes == second.hashes
