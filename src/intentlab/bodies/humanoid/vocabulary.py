"""Plain words for the humanoid's tasks and terms, and for what it cannot do."""

from intentlab.bodies.biped import vocabulary as v
from intentlab.tasks.vocabulary import Behaviour, Detail, Vocabulary

SIDEWAYS = {"90": ("to the left", "leftward", "sideways"), "-90": ("to the right", "rightward")}
LEFT_OR_RIGHT = Detail("5", {"5": ("left", "counterclockwise"), "-5": ("right", "clockwise")})
HANDS = Detail("l-h", {"h-l": ("left",), "l-h": ("right",)})
VOCABULARY = Vocabulary(
    (
        *v.behaviours(Detail("0", v.ALONG | SIDEWAYS), crawling_speed="2"),
        v.posture("raisearms-h-h", "raising both arms", "holding the hands above the head", "with the hands up"),
        v.posture("raisearms-m-m", "holding the arms out at shoulder height", "making a T-pose"),
        v.posture("raisearms-{hands}", "raising one hand", "lifting an arm overhead", hands=HANDS),
        Behaviour("rotate-y-{rate}-0.8", ("spinning", "turning on the spot"), {"rate": LEFT_OR_RIGHT}, moves=True),
        Behaviour("rotate-z-5-0.8", ("cartwheeling",), moves=True),
    ),
    v.BEYOND | {"no task describes that motion": ("waving", "clapping", "punching", "doing push-ups", "in a circle")},
    (*v.PICTURED, "kneeling", "bowing", "bending over", "standing on one leg", "lying with the legs in the air"),
    v.TERMS
    | {
        "high_head": "the head off the floor",
        "aligned": "the pelvis square to the axis of the turn",
        "arm": "that hand at the given height",
        "zero": "nothing",
    },
    subject="a person",
    photographed=v.PHOTOGRAPHED | {"raisearms-h-h": ("standing with both arms raised overhead",)},
)
