"""Reads a text once, into everything that it is later compared by."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import numpy as np

from tutorloop.files.model_files import Array, Pretrained, open_onnx
from tutorloop.marking.freetext.polarity import Claims
from tutorloop.marking.freetext.words import BREAK, STOP_WORDS, Vocabulary, stem

MINILM = Pretrained("Xenova/all-MiniLM-L6-v2", ("tokenizer.json", "onnx/model_quantized.onnx"), 24)
WITHOUT_MINILM = "Free text is marked by its wording alone, so more replies will be left unsure."
MAX_WORDS = 400  # about as many as a reply in a chat can have
WIDTH = 384


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def hashed(features: Iterable[str], size: int) -> Array:
    codes = np.array([zlib.crc32(feature.encode()) for feature in set(features)], np.int64)
    return unit(np.bincount(codes % size, (codes >> 31) * 2.0 - 1, size).astype(np.float32))


@cache
def _minilm() -> Callable[[Sequence[str]], Array]:
    from tokenizers import Tokenizer

    session = open_onnx(MINILM.folder / MINILM.files[1])
    tokenizer = Tokenizer.from_file(str(MINILM.folder / MINILM.files[0]))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)

    def embed(words: Sequence[str]) -> Array:
        # One at a time, since the 8-bit model's scale would depend on the rest of a batch.
        ids = np.array([tokenizer.encode(" ".join(words)).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        pieces: Array = session.run(None, inputs)[0][0]
        return pieces[1:-1] if len(pieces) > 2 else pieces

    return embed


@lru_cache(maxsize=8192)
def _spelling(word: str) -> Array:
    padded = f" {stem(word)} "
    return hashed((padded[at : at + 3] for at in range(len(padded) - 2)), WIDTH)


def embed(embedder: str, words: Sequence[str]) -> Array:
    """Returns a vector for each piece of a text: by meaning with "minilm", else by "letters"."""
    if embedder == "minilm":
        return _minilm()(words)
    vectors = [_spelling(word) for word in words if word not in STOP_WORDS]
    return np.array(vectors or [_spelling("")])


def best_embedder() -> str:
    return "minilm" if MINILM.present else "letters"


class Reading:
    """A text's words, stems and claims, and its embedding, which is computed on first use."""

    def __init__(self, text: str, vocabulary: Vocabulary, embedder: str) -> None:
        self.text, self.embedder = text, embedder
        self.words = vocabulary.words(text)[:MAX_WORDS]
        self.key = " ".join(word for word in self.words if word not in (BREAK, "a", "an", "the"))
        self.stems = [stem(word) for word in self.words if word not in STOP_WORDS]
        self.terms = frozenset(self.stems)
        self.pairs = frozenset(pairwise(self.stems))
        self.passage = Claims(self.words)
        self.signed = [claim.concept + "-" * claim.against for claim in self.passage.claims]
        self.denies = any(claim.denied for claim in self.passage.claims)

    @cached_property
    def clauses(self) -> list[Claims]:
        return [Claims(clause.split()) for clause in " ".join(self.words).split(BREAK)]

    @cached_property
    def _embedded(self) -> tuple[Array, Array]:
        pieces = embed(self.embedder, self.words)
        return unit(pieces), unit(pieces.mean(0))

    @property
    def pieces(self) -> Array:
        return self._embedded[0]

    @property
    def meaning(self) -> Array:
        return self._embedded[1]
