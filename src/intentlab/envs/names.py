"""The InfeRL paper's environments by name, and where their icons stand."""

GYMNASIUM_IDS = {
    "CartPole": "CartPole-v1",
    "CartPole-FireWater": "CartPole-v1",
    "CartPole-MultiCue": "CartPole-v1",
    "InvertedPendulum": "InvertedPendulum-v5",
    "Walker2d": "Walker2d-v5",
    "Ant": "Ant-v5",
}

TRACK_END = 2.4  # metres from the middle of a cart's track
# Positions along the track.
ICONS: dict[str, dict[str, float]] = {
    "CartPole": {},
    "CartPole-FireWater": {"fire": -1.6, "water": 1.6},
    "CartPole-MultiCue": {"fire": -2.1, "left umbrella": -0.7, "rain": 0.6, "right umbrella": 2.0},
}

# Where the paper shows each of its behaviours.
BEHAVIOUR_ENVS = {
    "fire": "CartPole-FireWater",
    "water": "CartPole-FireWater",
    "umbrella": "CartPole-MultiCue",
    "walk": "Walker2d",
    "spin": "Ant",
}


def canonical(name: str) -> str:
    """Return the paper's name for an environment that was given by its Gymnasium id."""
    return next((short for short, full in GYMNASIUM_IDS.items() if full == name), name)


def return_range(name: str, horizon: int | None, truth: str | None) -> tuple[float, float] | None:
    """Return the least and the greatest true return, for the environments that pay 0 or 1 a step.

    Otherwise it is None.
    """
    limit = {"CartPole-v1": 500, "InvertedPendulum-v5": 1000}.get(GYMNASIUM_IDS.get(name, name))
    return None if limit is None or truth else (0, horizon or limit)
