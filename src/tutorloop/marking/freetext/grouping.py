"""Gathers replies that say the same thing, so that one label can serve them all."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.polarity import Claims, opposed
from tutorloop.marking.freetext.reading import Reading, hashed
from tutorloop.marking.freetext.words import Vocabulary

MAX_WORDINGS = 12  # in a group, since the teacher must be able to read them all
_ALIKE = 0.74


@lru_cache(maxsize=4096)
def _read(text: str, vocabulary: Vocabulary, embedder: str) -> tuple[Array, Claims]:
    reading = Reading(text, vocabulary, embedder)
    return np.append(reading.meaning, hashed(reading.signed, 512)) / np.sqrt(2), reading.passage


def group(counts: Mapping[str, int], vocabulary: Vocabulary, embedder: str) -> list[list[str]]:
    """Groups replies, starting with those that the most students gave, or gave something like."""
    texts, sizes = list(counts), np.array(list(counts.values()))
    vectors, passages = zip(*(_read(text, vocabulary, embedder) for text in texts), strict=True)
    alike = np.array(vectors) @ np.array(vectors).T
    reach = np.clip(alike, 0, 1) ** 4 @ sizes
    free, groups = np.ones(len(texts), bool), []
    for leader in np.argsort(-reach, kind="stable"):
        if not free[leader]:
            continue
        free[leader] = False
        near = np.flatnonzero(free & (alike[leader] >= _ALIKE))
        near = near[np.argsort(-alike[leader, near], kind="stable")]
        members = [leader]
        for at in near[: 5 * MAX_WORDINGS]:
            others = [passages[member] for member in members]
            if len(members) < MAX_WORDINGS and _agrees(passages[at], others):
                members.append(at)
        free[members] = False
        groups.append(members)
    groups.sort(key=lambda members: -sizes[members].sum())
    return [[texts[at] for at in members] for members in groups]


def _agrees(passage: Claims, members: list[Claims]) -> bool:
    """Says whether a reply leans as a group's first does, and contradicts none of the group."""
    ours, theirs = (
        {(c.concept, c.against) for c in p.claims if c.concept[0] == "~" or c.denied}
        for p in (passage, members[0])
    )
    return ours == theirs and not any(opposed(passage, member) for member in members)
