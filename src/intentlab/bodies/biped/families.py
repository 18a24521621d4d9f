"""Products of terms that every biped builds in the same way."""

from intentlab.bodies.biped import terms as t
from intentlab.bodies.biped.vocabulary import describe_split
from intentlab.errors import InputError
from intentlab.tasks.names import NUMBER, Family
from intentlab.tasks.task import Task, Term, term

SMALL_CONTROL = term(t.small_control)
STAY_PUT = term(t.dont_move, False)
KEEP_STILL = term(t.dont_move, True)


def travel(speed: float, direction: Term) -> Task:
    if speed < 0:
        raise InputError(f"a speed cannot be negative ({speed:g}); the angle 180 means backward")
    return Task.of(STAY_PUT) if speed == 0 else Task.of(term(t.move, speed), direction)


def locomotion(low: bool, speed: float, direction: Term, scale: float) -> Task:
    stand = Term("stand_reward", t.stand_low if low else t.stand_tall, (scale,))
    return Task.of(SMALL_CONTROL, stand) * travel(speed, direction)


def jump(height: float) -> Task:
    return Task.of(term(t.jumping, height), Term("upright", t.chest_upright), term(t.up_velocity))


def headstand(pelvis: float, inverted: Term, scale: float) -> Task:
    return Task.of(
        term(t.height_reward, pelvis, pelvis / 2),
        SMALL_CONTROL,
        inverted,
        KEEP_STILL,
        term(t.dont_rotate),
        Term("high_left_foot", t.high_foot, (0, scale)),
        Term("high_right_foot", t.high_foot, (1, scale)),
    )


def rotation(axis: int, rate: float, height: float) -> Task:
    return Task.of(Term("move", t.turn, (axis, rate)), term(t.height_reward, height, height), SMALL_CONTROL)


def lie(orientation: Term, scale: float) -> Task:
    return Task.of(SMALL_CONTROL, term(t.ground_reward, scale), KEEP_STILL, orientation)


def split(distance: float, scale: float, lowest: float) -> Task:
    """`lowest` is the height of the pelvis in the body's lowest split."""
    posture = Task.of(term(t.head_rew, scale), term(t.split_rew, distance), term(t.pelvis_pos, lowest, scale))
    return posture * Task.of(KEEP_STILL, SMALL_CONTROL)


def sit(pelvis: float, knees_on_ground: bool, scale: float) -> Task:
    return Task.of(
        SMALL_CONTROL,
        Term("stand_reward", t.sit_tall, (pelvis, scale)),
        KEEP_STILL,
        term(t.pelvis_reward, pelvis, scale),
        term(t.knee_reward, knees_on_ground, scale),
    )


def shared(scale: float, lowest_split: float) -> list[Family]:
    return [
        Family(
            "jump-HEIGHT", rf"jump-{NUMBER}", lambda height: jump(float(height)), "jumping until the head is {} m high"
        ),
        Family(
            "split-DISTANCE",
            rf"split-{NUMBER}",
            lambda distance: split(float(distance), scale, lowest_split),
            describe_split,
        ),
        Family(
            "crouch-HEIGHT",
            rf"crouch-{NUMBER}",
            lambda height: sit(float(height), False, scale),
            "squatting with the pelvis {} m off the floor",
        ),
        Family("sitonground", "sitonground", lambda: sit(0, True, scale), "sitting on the floor"),
        Family(
            "sitonground-v2",
            "sitonground-v2",
            lambda: sit(0, True, scale).without(["stand_reward", "pelvis_reward"]),
            "keeping still with the knees on the floor",
        ),
    ]
