"""How a sentence about a pose is put to an image-text model."""

TEMPLATES = ("{}", "a 3D render of {}", "a cartoon of {}, side view")

# A sentence is scored against what else might be said of a pose. None of these is tied to a task.
RIVALS = (
    "a person standing",
    "a person walking",
    "a person running",
    "a person jumping",
    "a person sitting on a chair",
    "a person sitting on the floor",
    "a person lying on the back",
    "a person lying face down",
    "a person lying on the side",
    "a person kneeling",
    "a person crouching",
    "a person crawling",
    "a person bending over",
    "a person leaning back",
    "a person kicking",
    "a person doing a lunge",
    "a person doing a handstand",
    "a person doing sit-ups",
    "a person doing push-ups",
    "a person doing a bridge",
    "a person curled up in a ball",
    "a person falling over",
    "a person with legs in the air",
    "a person doing yoga",
)

PHOTOGRAPH_TEMPLATES = ("a person {}", "a photo of a man {}")
# What a photograph may show that is none of a body's postures.
NO_POSTURE = (
    "doing push-ups",
    "on all fours",
    "lying on the side",
    "hanging from a bar",
    "lying on a bench",
    "sitting on a chair",
    "using a gym machine",
    "jumping",
    "doing a handstand",
    "in a backbend, on hands and feet",
    "running",
    "in a close-up of the face",
)
