"""Runs the slow stage, which reads a reply beside a right answer. `finetuning` makes its file."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tutorloop.files.model_files import Array, Pretrained, has_ml, open_onnx
from tutorloop.marking.freetext.features import References
from tutorloop.marking.freetext.reading import Reading

DEBERTA = Pretrained(
    "cross-encoder/nli-deberta-v3-xsmall",
    ("config.json", "tokenizer.json", "model.safetensors"),
    292,
)
UNTUNED = "untuned.onnx"  # beside it
UNTUNED_BLEND = (0.8, 0.5)
MAX_PIECES = 256


def pair_reader() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(DEBERTA.folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_PIECES)
    return tokenizer


def pair_of(reply: Reading, references: References) -> tuple[str, str]:
    """Returns the reply, with its typos mended, and the right answer nearest to it."""
    right = references.answers[references.nearest(reply, 1)[0]]
    return " ".join(reply.words).replace(" ,", ","), right.text


class Entailment:
    def __init__(self, file: Path, blend: tuple[float, float], patience: float = -1) -> None:
        """Opens it. `blend` weighs the quick model against this one. `patience` is in seconds."""
        self.session, self.tokenizer = open_onnx(file), pair_reader()
        self.blend, self.patience, self._slot = blend, patience, threading.Lock()

    def chances(self, reply: Reading, references: References) -> Array | None:
        """Returns the chance of each kind of label, or None if it stays busy for too long."""
        if not self._slot.acquire(timeout=self.patience):
            return None
        try:
            ids = np.array([self.tokenizer.encode(*pair_of(reply, references)).ids], np.int64)
            chances: Array = self.session.run(None, {"ids": ids})[0]
            return chances
        finally:
            self._slot.release()


_open, _OPENING = lru_cache(maxsize=2)(Entailment), threading.Lock()


def live(file: Path, blend: tuple[float, float]) -> Entailment:
    """Opens a shared model for a class, where a reply must not wait long behind another."""
    with _OPENING:  # or two replies at once would each load it, at 260 MB
        return _open(file, blend, patience=0.1)


def untuned() -> Entailment | None:
    file = DEBERTA.folder / UNTUNED
    return live(file, UNTUNED_BLEND) if file.is_file() and has_ml() else None
