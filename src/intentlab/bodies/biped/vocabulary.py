"""Plain words for the tasks and terms that every biped has."""

from dataclasses import replace

from intentlab.tasks.vocabulary import Behaviour, Detail

SLOWLY, QUICKLY = (
    ("slowly", "slow", "slower", "gently", "leisurely"),
    ("quickly", "fast", "faster", "briskly", "at top speed", "in a hurry"),
)
NORMALLY = ("normal pace", "steady pace")
ALONG = {"0": ("forward", "ahead", "straight on"), "180": ("backward", "backwards", "in reverse", "back")}
HEIGHT = Detail(
    "",
    {
        "": ("upright", "tall"),
        "low-": ("crouching", "crouched", "squatting", "crouch", "squat", "low", "with bent knees"),
    },
)
SIDE = Detail(
    "up",
    {
        "up": ("on the back", "face up", "facing up", "supine", "belly up", "facing the ceiling"),
        "down": (
            "face down",
            "facing down",
            "on the stomach",
            "on the belly",
            "prone",
            "on the front",
            "chest down",
            "chest on the floor",
        ),
    },
)
HEADINGS = {0: "forward", 90: "to the left", 180: "backward", 270: "to the right"}

BEYOND = {
    "there is nothing in its world but the floor": (
        "carrying something",
        "picking up an object",
        "throwing",
        "catching",
        "climbing",
        "stairs",
        "pushing a cart",
        "being pushed",
        "opening a door",
        "riding",
        "driving",
        "swimming",
        "eating",
        "drinking",
        "reading",
        "playing an instrument",
        "playing a ball game",
        "kicking a ball",
        "using a tool",
        "lifting weights",
    ),
    "it has no such skill": ("flying", "floating in the air", "dancing", "talking", "singing", "smiling"),
}
PICTURED = ("leaning back", "curled up in a ball", "doing a yoga pose", "doing sit-ups", "arching the back")
PHOTOGRAPHED: dict[str, tuple[str, ...]] = {
    "move-ego-0-0": (
        "standing upright",
        "standing straight with both feet on the floor",
        "standing, arms at the sides",
    ),
    "move-ego-low-0-0": ("squatting", "in a deep squat", "crouching"),
    "sitonground": ("sitting upright on the floor with legs straight out", "seated on the floor"),
    "lieonground-up": (
        "lying flat on the back on the floor",
        "lying on the back with knees bent, feet on the floor",
        "lying face up, resting",
    ),
    "lieonground-down": ("lying face down on the floor", "lying prone on the stomach"),
    "split-1": ("doing the splits", "doing a lunge"),
}

TERMS = {
    "small_control": "little effort from the motors",
    "stand_tall": "the head high and the chest upright",
    "stand_low": "the pelvis low and the chest upright",
    "sit_tall": "the head above the pelvis, as in sitting up",
    "chest_upright": "the chest upright",
    "dont_move": "staying in one place",
    "move": "moving at the given speed",
    "turn": "turning at the given rate",
    "jumping": "the head at the given height",
    "up_velocity": "rising fast",
    "height_reward": "the pelvis high enough",
    "dont_rotate": "not turning",
    "high_foot": "that foot high",
    "ground_reward": "the whole body on the floor",
    "split_rew": "the feet far enough apart",
    "pelvis_pos": "the pelvis near the floor",
    "head_rew": "the head off the floor",
    "pelvis_reward": "the pelvis at the given height",
    "knee_reward": "the knees on the floor, or off it, as the task has them",
    "angle_reward": "moving in the given direction",
    "orient_reward": "the body facing the given way up",
    "alignment_reward": "the trunk level, at the given height",
    "headstand": "the body upside down",
}


def describe_locomotion(low: str | None, angle: str, speed: str) -> str:
    if not float(speed):
        return "crouching still" if low else "standing still"
    heading = HEADINGS.get(float(angle) % 360, f"at {float(angle):g}° to the left")  # type: ignore[call-overload]
    gait = "moving" if low else "walking" if float(speed) < 2 else "running"
    return f"{gait} {heading}{' in a crouch' * bool(low)} at {float(speed):g} m/s"


def describe_lying(side: str) -> str:
    return "lying on the back" if side == "up" else "lying face down"


def describe_split(distance: str) -> str:
    """Feet that are less than a leg's length apart are not yet in the splits."""
    return f"{'doing the splits' if float(distance) >= 1 else 'low down'}, with the feet {distance} m or more apart"


def describe_crawl(height: str, speed: str, side: str) -> str:
    pace = f"crawling at {float(speed):g} m/s" if float(speed) else "holding a crawling posture"
    return f"{pace}, face {'up' if side == 'u' else 'down'}, {float(height):g} m off the floor"


def describe_rotation(axis: str, rate: str, height: str) -> str:
    ways = {"x": ("somersaulting forward", "somersaulting backward"), "y": ("spinning left", "spinning right")}
    return (
        f"{ways.get(axis, ('cartwheeling right', 'cartwheeling left'))[float(rate) < 0]} at {abs(float(rate)):g} rad/s"
    )


def posture(task: str, *phrases: str, **details: Detail) -> Behaviour:
    return Behaviour(task, phrases, details, yields="dont_move")


def behaviours(direction: Detail, crawling_speed: str) -> list[Behaviour]:
    """Those of every biped. `direction` holds the headings that this one can take."""
    backward = replace(direction, default="180")

    def gait(speeds: str, *phrases: str, **changed: Detail) -> Behaviour:
        slow, usual, fast = speeds.split()
        speed = Detail(usual, {usual: NORMALLY, slow: SLOWLY, fast: QUICKLY}, "speed")
        details = {"low": HEIGHT, "angle": direction, "speed": speed}
        task, contrary = "move-ego-{low}{angle}-{speed}", ("spot", "place")
        return Behaviour(task, phrases, details | changed, moves=True, yields="stand_reward", contrary=contrary)

    standing = ("standing", "standing still", "standing up straight", "getting up", "rising to full height", "stopping")
    return [
        Behaviour(
            "move-ego-0-0",
            (
                *standing,
                "staying upright and motionless",
                "staying put",
                "doing nothing",
                "standing tall",
                "standing on the feet",
                "getting back up",
                "freezing in place",
            ),
        ),
        gait(
            "0.5 1 2",
            "walking",
            "walking forward",
            "taking steps",
            "moving forward",
            "striding",
            "advancing",
            "walking slowly",
            "walking quickly",
        ),
        gait("0.5 0.5 1", "strolling", "inching along", "plodding", "shuffling", "ambling"),
        gait(
            "0.5 1 2",
            "walking backward",
            "backing up",
            "moving in reverse",
            "stepping back",
            "backing away",
            "retreating",
            angle=backward,
        ),
        gait("1.5 2 3", "jogging", "going for a jog", "trotting"),
        gait("2 3 4", "running", "running forward", "going for a run", "fleeing"),
        gait("3 4 4", "sprinting", "dashing", "racing at full speed", "going as fast as possible"),
        gait("1.5 2 3", "running backward", "jogging backward", "backpedaling", angle=backward),
        gait(
            "0.5 1 2",
            "walking in a crouch",
            "walking low with bent knees",
            "moving forward in a squat",
            "doing a duck walk",
            "sneaking",
            "moving along close to the ground",
            low=replace(HEIGHT, default="low-"),
        ),
        posture(
            "move-ego-low-0-0",
            "crouching",
            "squatting",
            "ducking",
            "hunkering down",
            "getting low",
            "bending the knees deeply",
            "lowering the hips",
        ),
        posture(
            "sitonground",
            "sitting",
            "sitting down",
            "sitting on the floor",
            "sitting on the ground",
            "seated with straight legs",
        ),
        posture("crouch-{height}", "sitting on a chair", "doing a wall sit", height=Detail("0.5", quantity="length")),
        posture(
            "lieonground-{side}",
            "lying down",
            "lying on the floor",
            "lying on the back",
            "lying face up",
            "reclining, supine",
            "sleeping on the ground",
            "falling to the ground",
            side=SIDE,
        ),
        posture(
            "lieonground-{side}",
            "lying face down",
            "lying flat on the stomach",
            "lying prone",
            "flopping onto the belly",
            side=replace(SIDE, default="down"),
        ),
        posture(
            "split-{distance}",
            "doing the splits",
            "dropping into a front split",
            "lunging deeply",
            "spreading the legs wide apart",
            "with one leg forward and the other back",
            distance=Detail("1", quantity="length"),
        ),
        posture(
            "crawl-0.4-0-d", "on all fours", "on hands and knees", "getting on the hands and knees", "holding a plank"
        ),
        posture("crawl-0.4-0-u", "doing a bridge"),
        posture("headstand", "doing a headstand", "standing on the head", "upside down"),
        Behaviour(
            f"crawl-0.4-{crawling_speed}-d",
            ("crawling", "crawling on all fours", "crawling on hands and knees"),
            moves=True,
        ),
        Behaviour(
            "jump-2",
            ("jumping", "hopping", "hopping forward", "leaping into the air", "bouncing up and down"),
            moves=True,
        ),
        Behaviour(
            "rotate-x-{rate}-0.8",
            ("doing a somersault", "doing a flip", "doing a backflip", "rolling head over heels"),
            {"rate": Detail("5", {"-5": ("backward", "backflip")})},
            moves=True,
        ),
    ]
