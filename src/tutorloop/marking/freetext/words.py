"""Turns text into words: contractions opened, numbers as digits and typos mended."""

import re
import threading
import unicodedata
from collections.abc import Container, Iterable
from functools import cache, lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

BREAK = ","  # stands for any punctuation that ends a clause
# Words that make a sentence of a list. "and" and "or" are not among them.
FUNCTION_WORDS = frozenset(
    """a an the is are was were be been being am it its this that these those they them their
    there he she his her him we our us you your i my me of to in on at by for from with as
    into than then so because since if when while which who what how why where will would
    can could should may might must do does did has have had get gets got""".split()
)
STOP_WORDS = FUNCTION_WORDS | {"and", "or", "but", "also", "just", "very", "still", "think", BREAK}
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
_NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS)}
_CONTRACTION = re.compile(
    r"\b(?:(is|are|was|were|do|does|did|has|have|had|would|could|should)n|(ca)n|(wo)n)['’\"]?t\b"
    r"|\b(can)not\b"
)
_WORD = re.compile(
    r"(?<![\w.])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+|[-+*/×=<>](?![^\W\d])|[,.;:!?\n]"
)
_SIGNS = {"×": "times", "*": "times", "+": "plus", "/": "divided", "=": "equals", "-": "minus"}
_SIGNS |= {"<": "less", ">": "greater"} | dict.fromkeys(",.;:!?\n", BREAK)
_STEMMING = threading.Lock()  # a stemmer keeps the word that it is working on


def split(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).casefold()
    text = _CONTRACTION.sub(lambda m: f"{m[1] or ('will' if m[3] else 'can')} not", text)
    text = re.sub(r"['’\"](?:s|re|ll|ve|d|m)\b|(?<=[^\W\d])-", " ", text)
    return [_SIGNS.get(word) or str(_NUMBERS.get(word, word)) for word in _WORD.findall(text)]


@cache
def _stemmer() -> Any:
    import snowballstemmer  # which loads thirty languages, and would slow every start

    return snowballstemmer.stemmer("porter")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _STEMMING:
        return str(_stemmer().stemWord(word)) if 2 < len(word) < 40 else word


def terms_in(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in split(text) if word not in STOP_WORDS)


@cache
def _english() -> Container[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)


class Vocabulary:
    """Mends typos into a course's own words, and never changes a real word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.known = frozenset(word for text in set(texts) for word in split(text)) | STOP_WORDS
        self._targets = sorted(word for word in self.known if len(word) > 2 and word.isalpha())
        self.mend = lru_cache(maxsize=20_000)(self._mend)

    def _mend(self, word: str) -> str:
        if word in self.known or len(word) < 4 or not word.isalpha() or word in _english():
            return word
        limit = 1 if len(word) < 8 else 2
        near = process.extract(word, self._targets, scorer=OSA.distance, score_cutoff=limit)
        nearest = [target for target, distance, _ in near if distance == near[0][1]]
        if len({stem(target) for target in nearest}) != 1:  # as near to one term as to another
            return word
        return nearest[0] if _is_typo(word, nearest[0]) else word

    def words(self, text: str) -> tuple[str, ...]:
        return tuple(map(self.mend, split(text)))


def _is_typo(word: str, term: str) -> bool:
    """Tells a typo from another rare term, which mostly differs in a prefix or in two letters."""
    changed = sum(a != b for a, b in zip(word, term, strict=False))
    swapped = sorted(word) == sorted(term)
    return swapped or (word[0] == term[0] and (len(word) != len(term) or changed == 1))
