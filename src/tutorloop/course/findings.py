"""Faults in a course's files, each with a suggested fix."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA


class Finding(NamedTuple):
    """Something wrong in a course's files."""

    file: str
    line: int
    message: str
    fix: str
    level: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message} {self.fix}"


class Mistake(Exception):
    """A fault in a piece of lesson text, raised by code that does not know its file or line."""

    def __init__(self, message: str, fix: str) -> None:
        self.message, self.fix = message, fix


def closest(word: str, options: Iterable[str]) -> str | None:
    found = process.extractOne(
        word, list(options), scorer=OSA.normalized_similarity, processor=str.lower, score_cutoff=0.6
    )
    return found[0] if found else None


def suggest(word: str, options: Iterable[str], otherwise: str) -> str:
    guess = closest(word, options)
    return f"Did you mean “{guess}”?" if guess else otherwise
