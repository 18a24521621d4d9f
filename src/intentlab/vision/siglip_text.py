"""The text tower of SigLIP2 B/16 in NumPy. It embeds a sentence in less time than open_clip takes to import."""

import html
import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from intentlab.arrays import Array
from intentlab.transformer import Layers, attention, check_length
from intentlab.vision import hub
from intentlab.vision.protocol import unit

REPOSITORY, DEPTH, HEADS, CONTEXT = "timm/ViT-B-16-SigLIP2", 12, 12, 64
PUNCTUATION = str.maketrans("_", " ", string.punctuation.replace("_", ""))


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(hub.fetch(REPOSITORY, "tokenizer.json")))


def tokenize(text: str) -> list[int]:
    """Tokenize a text as SigLIP's were in training: in lower case, without punctuation, and padded with zeros."""
    import ftfy

    plain = html.unescape(html.unescape(ftfy.fix_text(text))).translate(PUNCTUATION).lower()
    tokens = _tokenizer().encode(" ".join(plain.split())).ids
    check_length(text, len(tokens), CONTEXT)
    return tokens + [0] * (CONTEXT - len(tokens))


def embed(weights: Path, texts: Sequence[str]) -> Array:
    """Return unit embeddings (n, d)."""
    layers = Layers(weights, epsilon=1e-6)
    x = layers.lookup("text.token_embedding.weight", np.array(list(map(tokenize, texts))))
    x += layers["text.positional_embedding"]
    for block in (f"text.transformer.resblocks.{depth}." for depth in range(DEPTH)):
        query, key, value = np.split(
            layers.linear(f"{block}attn.in_proj_", layers.norm(f"{block}ln_1.", x)), 3, axis=-1
        )
        x += layers.linear(f"{block}attn.out_proj.", attention(query, key, value, HEADS))
        hidden = layers.linear(f"{block}mlp.c_fc.", layers.norm(f"{block}ln_2.", x))
        hidden *= (1 + np.tanh((2 / np.pi) ** 0.5 * hidden * (1 + 0.044715 * hidden * hidden))) / 2
        x += layers.linear(f"{block}mlp.c_proj.", hidden)
    return unit(layers.linear("text.text_projection.", layers.norm("text.ln_final.", x[:, -1:]))[:, 0])
