"""Plain words for the walker's tasks and terms, and for what it cannot do."""

from intentlab.bodies.biped import vocabulary as v
from intentlab.tasks.vocabulary import Detail, Vocabulary

RIGID = ("arm", "elbow", "wrist", "hand", "palm", "fist", "finger", "thumb")

VOCABULARY = Vocabulary(
    (
        *v.behaviours(Detail("0", v.ALONG), crawling_speed="1"),
        v.posture("kneel", "kneeling", "kneeling down", "on both knees", "dropping to the knees", "taking a knee"),
        v.posture(
            "bow",
            "bowing",
            "taking a bow",
            "bending forward at the waist",
            "folding over from the hips",
            "leaning forward",
            "touching the toes",
            "stooping",
        ),
        v.posture(
            "raiseleg-{height}",
            "standing on one leg",
            "lifting one leg",
            "lifting the left leg",
            "lifting the right leg",
            "raising a leg high",
            "raising a knee",
            "raising a foot off the ground",
            "balancing on one foot",
            "kicking",
            height=Detail("0.6", quantity="length"),
        ),
        v.posture(
            "legsup",
            "lying on the back with the legs in the air",
            "lifting both legs",
            "lying with the legs raised",
            "legs up",
            "on the back with the feet raised",
            "pointing both feet at the ceiling",
            "doing lying leg raises",
        ),
    ),
    v.BEYOND
    | {
        "its arms and head do not move": (
            "waving",
            "raising the arms",
            "arms raised",
            "moving a hand",
            "clapping",
            "pointing a finger",
            "punching",
            "doing push-ups",
            "doing a handstand",
            "standing on the hands",
            "nodding the head",
            "looking around",
            "rubbing the eyes",
            "shrugging",
        ),
        "it has no such gait": (
            "walking on the knees",
            "shuffling along on the knees",
            "walking on tiptoe",
            "walking on the heels",
            "walking with stiff legs",
            "marching with high knees",
            "skipping",
            "limping",
            "hopping on one leg",
        ),
        "it moves only forward and backward": (
            "turning around",
            "turning left",
            "turning right",
            "spinning",
            "sideways",
            "walking sideways",
            "to the left",
            "to the right",
            "in a circle",
            "lying on the side",
            "rolling over",
            "twisting the body",
            "cartwheeling",
            "sitting cross-legged",
        ),
    },
    v.PICTURED,
    v.TERMS
    | {
        "bent_forward": "the trunk level, facing the floor",
        "raised_foot": "one foot at the given height",
        "on_back": "the trunk on the floor, facing up",
    },
    rigid=tuple(part + plural for part in RIGID for plural in ("", "s")),
    subject="a person",
    photographed=v.PHOTOGRAPHED
    | {
        "kneel": ("kneeling upright on the floor", "kneeling on one knee"),
        "bow": ("bending forward at the waist", "bent over, touching the toes"),
        "raiseleg-0.6": ("standing on one leg with the other leg raised", "doing a high front kick"),
        "legsup": (
            "lying on the back with both legs raised in the air",
            "lying with the feet pointing up at the ceiling",
        ),
    },
)
