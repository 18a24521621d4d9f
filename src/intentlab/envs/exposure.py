"""A long exposure of an environment, in which an image model can see motion."""

from collections import deque
from typing import Any

import gymnasium as gym
import numpy as np

from intentlab.arrays import Array
from intentlab.settings.frames import Window
from intentlab.vision.views import exposure, exposure_members


class LongExposure(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Renders the last `size` steps of an episode as one picture: the mean of up to 8 evenly spaced frames.

    Most environments have to be drawn at every step for that. While `records_exposure` is off they are not,
    and there is only the scene.
    """

    def __init__(self, env: gym.Env, size: int) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, size=size)
        super().__init__(env)
        self.exposure_steps, self.records_exposure = Window(size).size, True
        self._moments: deque[Array] = deque(maxlen=size)
        self._scenes: deque[Array] = deque(maxlen=size)
        self._capture, self._develop = (
            self._offered("capture_step", env.render),
            self._offered("develop_exposure", exposure),
        )
        self._still = self._offered("scene", None)
        self._from_tripod = self._offered("scene_from_tripod", self._still)
        self._in_view = self._offered("scenes_in_exposure", self._ending_in_view)

    def _offered(self, name: str, otherwise: Any) -> Any:
        return self.env.get_wrapper_attr(name) if self.env.has_wrapper_attr(name) else otherwise

    def _ending_in_view(self, scenes: Array) -> Array:
        return scenes + (self._still() - scenes[-1])

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        self._moments.clear()
        self._scenes.clear()
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        step = self.env.step(action)
        if self.records_exposure:
            self._moments.append(self._capture())
        if self._still:
            self._scenes.append(self._from_tripod())
        return step

    def render(self) -> Any:
        return self._develop(exposure_members(self._moments or [self._capture()]))

    def scene(self) -> Array:
        """Return the mean scene of the exposure, and how far each of its numbers strayed, which shows as blur."""
        scenes = self._in_view(np.array(exposure_members(self._scenes)))
        shares = np.full(len(scenes), 1 / len(scenes))  # NumPy's own mean and deviation take several times as long
        strayed = scenes - (mean := shares.dot(scenes))
        return np.concatenate([mean, 2 * np.sqrt(shares.dot(strayed * strayed))])


def exposure_steps(env: gym.Env) -> int:
    """Return how many steps one picture of the environment spans."""
    return env.get_wrapper_attr("exposure_steps") if env.has_wrapper_attr("exposure_steps") else 1
