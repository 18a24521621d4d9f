"""All that MuJoCo draws of a simulation, as one short vector."""

from functools import lru_cache

import mujoco
import numpy as np

from intentlab.arrays import Array

MAX_FEATURES, ASSET_SAMPLES = 128, 64
# Lengths are in units of the camera's distance. These say what length a change of colour, or of an index, counts as,
# and how much of a floor's or a light's displacement counts: neither shows much of it.
APPEARANCE_WEIGHT, BACKGROUND_WEIGHT = 0.1, 0.02
APPEARANCE = (
    *("geom_rgba", "geom_matid", "geom_type", "geom_dataid", "geom_group", "site_rgba", "site_matid", "site_group"),
    *("mat_rgba", "mat_texid", "mat_emission", "tendon_rgba", "flex_rgba", "skin_rgba"),
    *("light_active", "light_diffuse", "light_ambient", "light_specular", "light_dir"),
)
ASSETS = ("hfield_data", "tex_data", "mesh_vert")  # what OpenGL keeps a copy of


@lru_cache(maxsize=4)
def _projection(size: int) -> Array:
    """Return a fixed Johnson-Lindenstrauss matrix, which shortens vectors and nearly keeps their distances."""
    return np.random.default_rng(0).normal(size=(size, MAX_FEATURES)) / np.sqrt(MAX_FEATURES)


def _samples(asset: Array) -> Array:
    step = (asset.size // ASSET_SAMPLES) | 1
    return asset.ravel()[::step] / (255 if asset.dtype == np.uint8 else 1)


def drawn_state(model: mujoco.MjModel, data: mujoco.MjData, camera: int, lookat: Array, distance: float) -> Array:
    """Return the place, orientation, size and colour of everything that is drawn, as the camera sees it.

    `camera` is the index of one of the model's cameras, whose subject is `distance` ahead of it, or −1 for a free
    camera that looks at `lookat` from that distance. Places are relative to the subject, so walking on under a
    tracking camera changes little, and under a fixed one changes much. They saturate far outside the picture.
    """
    axes, subject, zoom = np.eye(3), lookat, model.vis.global_.fovy
    if camera >= 0:
        axes, zoom = data.cam_xmat[camera].reshape(3, 3), model.cam_fovy[camera]
        subject = data.cam_xpos[camera] - distance * axes[:, 2]
    points = np.concatenate([data.geom_xpos, data.light_xpos, data.site_xpos, data.flexvert_xpos])
    places = (points - subject) @ axes / distance
    places /= np.sqrt(1 + (places**2).sum(axis=1, keepdims=True))
    places[: model.ngeom][model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE] *= BACKGROUND_WEIGHT
    places[model.ngeom : model.ngeom + model.nlight] *= BACKGROUND_WEIGHT
    rotations = axes.T @ np.concatenate([data.geom_xmat, data.site_xmat]).reshape(-1, 3, 3)
    half_sizes = np.minimum(np.concatenate([model.geom_aabb[:, 3:], model.site_size]) / distance, 0.25)
    appearance = [getattr(model, name).ravel() for name in APPEARANCE] + [_samples(getattr(model, a)) for a in ASSETS]
    state = np.concatenate(
        [
            places.ravel(),
            (rotations * half_sizes[:, None]).ravel(),
            np.concatenate([model.geom_size, model.site_size]).ravel() / distance,
            np.concatenate(appearance) * APPEARANCE_WEIGHT,
            [np.log(zoom)],
        ]
    )
    return state if len(state) <= MAX_FEATURES else state @ _projection(len(state))
