"""The walker dressed as a person. Nothing that is added has mass or contacts."""

import mujoco

from intentlab.bodies.stage import MARKS_GROUP, Stage

SKIN, HAIR, SHOE = (0.93, 0.72, 0.58, 1), (0.22, 0.13, 0.07, 1), (0.12, 0.12, 0.12, 1)
SHIRT, SLEEVE = (0.85, 0.16, 0.14, 1), (0.72, 0.12, 0.11, 1)
TROUSERS = {"right": (0.16, 0.27, 0.55, 1), "left": (0.11, 0.19, 0.41, 1)}
HIDDEN_GROUP = 3
# In metres. MuJoCo draws an endless plane as 40,000 squares, which would be two thirds of the cost of a frame.
FLOOR_SIZE = 10_000

Point = tuple[float, float, float]


def _add(body: mujoco.MjsBody, colour: tuple[float, ...], **shape: object) -> None:
    body.add_geom(rgba=colour, mass=0, contype=0, conaffinity=0, material="", **shape)


def _limb(body: mujoco.MjsBody, colour: tuple[float, ...], start: Point, end: Point, radius: float) -> None:
    _add(body, colour, type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=(*start, *end), size=(radius, 0, 0))


def _blob(body: mujoco.MjsBody, colour: tuple[float, ...], centre: Point, radii: Point) -> None:
    _add(body, colour, type=mujoco.mjtGeom.mjGEOM_ELLIPSOID, pos=centre, size=radii)


def _dress_torso(torso: mujoco.MjsBody) -> None:
    _blob(torso, TROUSERS["right"], (-0.005, 0, -0.27), (0.1, 0.135, 0.11))
    for y in (-0.05, 0.05):
        _limb(torso, SHIRT, (0, y, -0.17), (0.005, 1.4 * y, 0.13), 0.095)
    _limb(torso, SKIN, (0, 0, 0.18), (0.01, 0, 0.28), 0.04)
    _blob(torso, SKIN, (0.02, 0, 0.36), (0.095, 0.085, 0.11))
    _blob(torso, HAIR, (-0.005, 0, 0.39), (0.1, 0.093, 0.098))
    _blob(torso, SKIN, (0.115, 0, 0.345), (0.022, 0.016, 0.02))
    for side in (-1, 1):
        _blob(torso, SHOE, (0.092, side * 0.048, 0.375), (0.012, 0.012, 0.012))
        shoulder, elbow, hand = (0, side * 0.18, 0.15), (-0.02, side * 0.21, -0.09), (0.1, side * 0.2, -0.28)
        _limb(torso, SLEEVE, shoulder, (-0.01, side * 0.195, 0.03), 0.052)
        _limb(torso, SKIN, shoulder, elbow, 0.04)
        _limb(torso, SKIN, elbow, hand, 0.034)
        _blob(torso, SKIN, hand, (0.045, 0.03, 0.05))


def _set_scene(spec: mujoco.MjSpec) -> None:
    for texture in spec.textures:
        if texture.type == mujoco.mjtTexture.mjTEXTURE_SKYBOX:
            texture.rgb1 = texture.rgb2 = (0.95, 0.95, 0.95)
            texture.mark, texture.width, texture.height = mujoco.mjtMark.mjMARK_NONE, 8, 48
    for light in spec.lights:
        light.active = False
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=(-0.3, 0.4, -1), diffuse=(0.4,) * 3)
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = (0.4,) * 3, (0.35,) * 3
    spec.visual.headlight.specular = (0,) * 3
    _add(spec.worldbody, (0.78, 0.72, 0.62, 1), type=mujoco.mjtGeom.mjGEOM_PLANE, size=(FLOOR_SIZE,) * 3)
    for metre in range(-50, 51):
        mark = {"pos": (metre, 0, 0), "size": (0.012, 1.2, 0.002), "group": MARKS_GROUP}
        _add(spec.worldbody, (0.62, 0.56, 0.47, 1), type=mujoco.mjtGeom.mjGEOM_BOX, **mark)


def dressed(spec: mujoco.MjSpec) -> Stage:
    for geom in spec.geoms:
        geom.group = HIDDEN_GROUP
    _dress_torso(spec.body("torso"))
    for side, colour in TROUSERS.items():
        y = -0.02 if side == "right" else 0.02
        _limb(spec.body(f"{side}_thigh"), colour, (0, y, 0), (0, y, -0.44), 0.072)
        _limb(spec.body(f"{side}_leg"), colour, (0, y, 0.25), (0, y, -0.18), 0.056)
        _limb(spec.body(f"{side}_foot"), SHOE, (-0.07, y, 0), (0.1, y, -0.003), 0.048)
    _set_scene(spec)
    return Stage(
        spec.compile(), follows="torso", height=0.75, wide=(2.9, 105, -8), close=(2.3, 110, -32), level=(2.7, 110, -14)
    )
