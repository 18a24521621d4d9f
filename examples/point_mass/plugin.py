"""The plug-in: it tells intentlab about the point-mass agent and its tasks."""

from pathlib import Path

import numpy as np
from point_mass import GOAL, GOAL_RADIUS, POND_RADIUS, ForwardBackward, PointMass
from safetensors.torch import load_file

import intentlab


def point_mass() -> intentlab.Agent:
    weights, model = load_file(Path(__file__).with_name("agent.safetensors")), ForwardBackward()
    replay = weights.pop("observations")
    model.load_state_dict(weights)
    return intentlab.make_agent(PointMass, act=model.act, backward=model.backward, observations=replay)


def at_goal(observations: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.linalg.norm(observations - GOAL, axis=1) < GOAL_RADIUS


def in_pond(observations: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.linalg.norm(observations, axis=1) < POND_RADIUS


intentlab.register_agent("point-mass", point_mass)
intentlab.register_task("point-mass", "goal", at_goal, description="reach the green disc and stay on it")
intentlab.register_task("point-mass", "pond", in_pond, description="be in the blue pond")
