"""A log of answers as arrays, and the order in which models walk it."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tutorloop.files.model_files import Array

MAX_SKILLS = 8  # of one answer. Any more are passed over
SPARE = 64  # places for skills that a model was not fitted on
_CELLS = 4_000_000  # students times skills, held at once


@dataclass(frozen=True)
class Log:
    """Answers as columns, each student's together and in order. Rows point to names kept once."""

    student: Array
    item: Array
    tagging: Array
    correct: Array  # 0 or 1, or NaN for an answer that is only to be predicted
    students: Sequence[str]
    items: Sequence[str]
    taggings: Sequence[tuple[str, ...]]  # the sets of skills that occur

    @classmethod
    def of(cls, answers: Iterable[tuple[str, str, Sequence[str], bool]]) -> "Log":
        """Builds one from (student, item, skills, correct) in time order, sorted by student."""
        students: dict[str, int] = {}
        items: dict[str, int] = {}
        taggings: dict[tuple[str, ...], int] = {}
        rows = [
            (
                students.setdefault(student, len(students)),
                items.setdefault(item, len(items)),
                taggings.setdefault(tagging_of(skills, item), len(taggings)),
                correct,
            )
            for student, item, skills, correct in answers
        ]
        table = np.array(rows, np.int32).reshape(-1, 4)
        a, b, c, correct = table[np.argsort(table[:, 0], kind="stable")].T
        return cls(a, b, c, correct.astype(np.float32), [*students], [*items], [*taggings])

    def __len__(self) -> int:
        return len(self.student)

    def rows(self, chosen: Array) -> "Log":
        columns = ("student", "item", "tagging", "correct")
        return replace(self, **{name: getattr(self, name)[chosen] for name in columns})

    def answered(self) -> "Log":
        known = ~np.isnan(self.correct)
        return self if known.all() else self.rows(known)

    @cached_property
    def skills(self) -> list[str]:
        """Lists the skills that occur, the commonest first."""
        counts: dict[str, int] = {}
        for at, count in enumerate(np.bincount(self.tagging).tolist()):
            for skill in self.taggings[at] if count else ():
                counts[skill] = counts.get(skill, 0) + count
        return sorted(counts, key=lambda skill: (-counts[skill], skill))

    @cached_property
    def item_codes(self) -> Array:
        codes = np.zeros(len(self.items), np.int64)
        used = np.flatnonzero(np.bincount(self.item))
        codes[used] = [code_of(self.items[at]) for at in used.tolist()]
        return codes

    def places(self, known: Mapping[str, int]) -> tuple[Array, Array]:
        """Returns, for each tagging, its skills' places among those `known`, and their weights."""
        width = max(map(len, self.taggings), default=1)
        places = np.zeros((len(self.taggings), width), np.int32)
        weights = np.zeros(places.shape, np.float32)
        for at, tagging in enumerate(self.taggings):
            found = [place_of(skill, known) for skill in tagging]
            # Padding repeats the first, so that writing to every place is harmless.
            places[at] = found + found[:1] * (width - len(found))
            weights[at, : len(found)] = 1 / len(found)
        return places, weights

    def walk(self, width: int) -> Iterator[tuple[Array, list[int]]]:
        """Yields groups of students, with their rows in order: all the first, then second, and on.

        The longest go first, so those still answering at any step are the first so many.
        """
        starts = np.flatnonzero(np.diff(self.student, prepend=-1))
        lengths = np.diff(starts, append=len(self))
        order, at = np.argsort(-lengths, kind="stable"), 0
        while at < len(order):
            group = order[at : at + min(max(_CELLS // width, 1), 2048)]
            group = group[: max(int(np.searchsorted(lengths[group].cumsum(), 1_000_000)), 1)]
            active = np.bincount(lengths[group])[::-1].cumsum()[::-1][1:].tolist()
            rows = np.concatenate([starts[group[:n]] + step for step, n in enumerate(active)])
            yield rows, active
            at += len(group)


def tagging_of(skills: Sequence[str], item: str) -> tuple[str, ...]:
    """Returns an answer's sorted skills. An item with none is its own skill."""
    named = [skills] if isinstance(skills, str) else skills
    return tuple(sorted({skill for skill in named if skill}))[:MAX_SKILLS] or (item,)


def code_of(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest()) + 1


def place_of(skill: str, known: Mapping[str, int]) -> int:
    return known.get(skill, len(known) + zlib.crc32(skill.encode()) % SPARE)
