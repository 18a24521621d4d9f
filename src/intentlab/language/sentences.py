"""Embeddings of sentences by all-MiniLM-L6-v2, a six-layer BERT whose cosines say how alike two meanings are."""

from collections.abc import Sequence
from functools import cache as once

import numpy as np
from scipy.special import erf
from tokenizers import Tokenizer

from intentlab import cache
from intentlab.arrays import Array
from intentlab.errors import InputError
from intentlab.transformer import Layers, attention, check_length
from intentlab.vision import hub
from intentlab.vision.protocol import unit

REPOSITORY, WEIGHTS_FILE = "sentence-transformers/all-MiniLM-L6-v2", "model.safetensors"
SHA256 = "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"
DEPTH, HEADS, MAX_TOKENS = 6, 12, 128


@once
def _model() -> tuple[Tokenizer, Layers]:
    tokenizer = Tokenizer.from_file(str(hub.fetch(REPOSITORY, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if cache.large_file_sha256(path := hub.fetch(REPOSITORY, WEIGHTS_FILE)) != SHA256:
        raise InputError(f"{path.resolve()} does not have the SHA-256 {SHA256}; delete it, and it will download again")
    return tokenizer, Layers(path, epsilon=1e-12)


def _encode(layers: Layers, tokens: Array) -> Array:
    """The mean of the last layer over `tokens` (n, t), which are all of one length and so need no mask."""
    x = layers.lookup("embeddings.word_embeddings.weight", tokens)
    x += layers["embeddings.position_embeddings.weight"][: tokens.shape[1]]
    x = layers.norm("embeddings.LayerNorm.", x + layers["embeddings.token_type_embeddings.weight"][0])
    for block in (f"encoder.layer.{depth}." for depth in range(DEPTH)):
        query, key, value = (layers.linear(f"{block}attention.self.{part}.", x) for part in ("query", "key", "value"))
        attended = layers.linear(f"{block}attention.output.dense.", attention(query, key, value, HEADS))
        x = layers.norm(f"{block}attention.output.LayerNorm.", x + attended)
        hidden = layers.linear(f"{block}intermediate.dense.", x)
        hidden *= (1 + erf(hidden * 0.5**0.5)) / 2
        x = layers.norm(f"{block}output.LayerNorm.", x + layers.linear(f"{block}output.dense.", hidden))
    return unit(x.mean(axis=1))


def embed(sentences: Sequence[str]) -> Array:
    """Unit embeddings (n, d)."""
    tokenizer, layers = _model()
    tokens = {text: tokenizer.encode(text.encode(errors="replace").decode()).ids for text in sentences}
    for text, ids in tokens.items():
        check_length(text, len(ids), MAX_TOKENS)
    found: dict[str, Array] = {}
    for length in set(map(len, tokens.values())):
        alike = [text for text, ids in tokens.items() if len(ids) == length]
        found.update(zip(alike, _encode(layers, np.array([tokens[text] for text in alike])), strict=True))
    return np.array([found[text] for text in sentences])
