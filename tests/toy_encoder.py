"""An encoder that takes microseconds, and knows two sentences: where a CartPole's pole stands up, and hangs down."""

import zlib

import numpy as np
from PIL import Image

import intentlab

SIDE = 8
UP, DOWN = "a pole above the track", "a pole below the track"


class Toy:
    def frames(self, frames):
        inks = [255 - np.asarray(Image.fromarray(f).convert("F").resize((SIDE, SIDE), Image.BOX)) for f in frames]
        return np.array([[*ink.ravel(), 500] for ink in inks])

    def texts(self, texts):
        rows = np.arange(SIDE * SIDE + 1) // SIDE
        known = {UP: rows == 3, DOWN: (rows == 6) | (rows == 7)}
        return np.array(
            [known.get(t, np.random.default_rng(zlib.crc32(t.encode())).normal(size=len(rows))) for t in texts], float
        )


intentlab.register_encoder("toy", Toy)
TOY = intentlab.load_encoder("toy")
