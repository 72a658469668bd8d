"""The types of free-text marking: a question's classes of answer, labels and judgements."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from tutorloop.marking.freetext.words import split, stem

# Fixed on training rows. A verdict needs this much confidence, or else a person decides.
SURE = 0.85
# The columns of a table of labels.
ID = ("question_id", "qid", "id")
ANSWER = ("answer", "student answer", "reply", "response")
LABEL = ("label", "class", "verdict")


class AnswerClass(NamedTuple):
    name: str
    kind: int  # which of the labels that all questions share it falls under; 0 is right
    examples: tuple[str, ...] = ()
    must_say: tuple[tuple[str, ...], ...] = ()  # a reply needs one pattern from each
    if_it_says: tuple[str, ...] = ()  # any of these patterns is enough


class Rubric(NamedTuple):
    prompt: str
    classes: tuple[AnswerClass, ...]  # a right one first

    @property
    def references(self) -> list[str]:
        return [text for group in self.classes if group.kind == 0 for text in group.examples]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]


class LabelledReply(NamedTuple):
    reply: str
    answer_class: int  # its place in the rubric
    batch: int = 0  # labels that were given together share one, and are tested together


class Judgement(NamedTuple):
    chances: tuple[float, ...]  # of each class
    right: float  # of any right class
    doubt: str = ""  # why it can't be confirmed, however like a right answer it looks

    @property
    def best(self) -> int:
        return self.chances.index(max(self.chances))


def says(words: Sequence[str], pattern: str) -> bool:
    """Says whether the words hold a word or phrase, in any form. `*` ends a word in any way."""
    wanted = [
        word + "*" * (part.endswith("*") and at == len(split(part.strip("*"))))
        for part in pattern.split()
        for at, word in enumerate(split(part.strip("*")), 1)
    ]
    return any(
        all(
            fnmatchcase(word, form) or stem(word) == stem(form)
            for word, form in zip(words[start:], wanted, strict=False)
        )
        for start in range(len(words) - len(wanted) + 1)
    )
