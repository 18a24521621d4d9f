"""The text tower of OpenAI's CLIP in NumPy. It embeds a sentence in less time than torch takes to import."""

import gzip
import html
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

import numpy as np
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from intentlab import cores
from intentlab.arrays import Array
from intentlab.transformer import Layers, attention, check_length
from intentlab.vision.protocol import unit

DEPTH, HEAD_WIDTH, GELU_SLOPE = 12, 64, 1.702
CONTEXT, MERGES, START, END = 77, 48_894, 49_406, 49_407
WORD = r"(?i)'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


@cache
def _tokenizer() -> Tokenizer:
    """Build the tokenizer from the vocabulary file in open_clip's package, without importing that."""
    path = distribution("open_clip_torch").locate_file("open_clip/bpe_simple_vocab_16e6.txt.gz")
    with gzip.open(str(path), "rt", encoding="utf-8") as lines:
        merges = [(left, right) for left, right in map(str.split, islice(lines, 1, MERGES + 1))]
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pieces = [*letters, *(f"{letter}</w>" for letter in letters), *map("".join, merges)]
    numbers = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.BPE(numbers, merges, end_of_word_suffix="</w>"))
    words = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.ByteLevel(False, use_regex=False)])
    return tokenizer


def tokenize(text: str) -> list[int]:
    """Return the tokens of a sentence, with the marks of its start and end. One that is too long is refused."""
    import ftfy

    plain = " ".join(html.unescape(html.unescape(ftfy.fix_text(text))).split()).lower()
    tokens = [START, *_tokenizer().encode(plain).ids, END]
    check_length(text, len(tokens), CONTEXT)
    return tokens


def _block(layers: Layers, block: str, x: Array) -> Array:
    query, key, value = np.split(layers.linear(f"{block}attn.in_proj_", layers.norm(f"{block}ln_1.", x)), 3, axis=-1)
    mixed = attention(query, key, value, x.shape[-1] // HEAD_WIDTH, causal=True)
    x = x + layers.linear(f"{block}attn.out_proj.", mixed)
    hidden = layers.linear(f"{block}mlp.c_fc.", layers.norm(f"{block}ln_2.", x))
    return x + layers.linear(f"{block}mlp.c_proj.", hidden * (1 + np.tanh(GELU_SLOPE / 2 * hidden)) / 2)


def embed(weights: Path, texts: Sequence[str]) -> Array:
    """Return unit embeddings (n, d). No token sees a later one, so the padding to 77 tokens is left out."""
    layers, tokens = Layers(weights, epsilon=1e-5), list(map(tokenize, texts))
    embeddings: dict[int, Array] = {}
    for length in set(map(len, tokens)):
        alike = [at for at, one in enumerate(tokens) if len(one) == length]
        x = layers.lookup("token_embedding.weight", np.array([tokens[at] for at in alike]))
        x += layers["positional_embedding"][:length]
        with cores.one_blas_thread():
            for number in range(DEPTH):
                x = _block(layers, f"transformer.resblocks.{number}.", x)
            summaries = layers.norm("ln_final.", x[:, -1:]) @ layers["text_projection"]
        embeddings |= zip(alike, summaries[:, 0], strict=True)
    return unit(np.array([embeddings[at] for at in range(len(texts))]))
