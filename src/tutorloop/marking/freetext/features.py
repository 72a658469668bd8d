"""Describes a reply by how it stands to the question and to the right answers."""

from collections.abc import Sequence, Set
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.polarity import opposed
from tutorloop.marking.freetext.reading import Reading, hashed

PROFILE = 32  # its length
_HASHES = 1024
_SHORTLIST = 8  # of the right answers, which are compared in full
_COVERED = 512  # pieces of the right answers


class Features(NamedTuple):
    """The features of several replies, with a row for each."""

    meaning: Array
    terms: Array
    pairs: Array
    profile: Array  # overlaps with the nearest right answer, which mean the same in any subject
    edits: Array  # the words that it keeps, adds and leaves out
    coverage: Array  # how well it covers each piece of the right answers
    length: Array

    def rows(self, chosen: Array) -> "Features":
        return Features(*(part[chosen] for part in self))

    @property
    def wording(self) -> Array:
        return np.hstack([self.meaning, self.edits, self.profile])


def joined(many: Sequence[Features]) -> Features:
    return Features(*(np.concatenate(parts) for parts in zip(*many, strict=True)))


def share(found: Set[object], wanted: Set[object]) -> float:
    return len(found & wanted) / max(len(wanted), 1)


class References:
    """Describes replies by comparing them with a question and its right answers."""

    def __init__(self, prompt: Reading, references: Sequence[Reading]) -> None:
        self.prompt, self.answers = prompt, references
        self.terms = prompt.terms.union(*(reference.terms for reference in references))
        self.pieces = np.concatenate([reference.pieces for reference in references])[:_COVERED]
        self.novelty = [self._novelty(reference) for reference in references]

    def _novelty(self, text: Reading) -> Array:
        """Weighs a text's pieces, so that what the question already says counts for little."""
        weights = np.clip(1 - (text.pieces @ self.prompt.pieces.T).max(1), 0.02, 1) ** 2
        novelty: Array = weights / weights.sum()
        return novelty

    def _overlaps(self, reply: Reading, novelty: Array, at: int) -> list[float]:
        right, asked = self.answers[at], self.prompt.terms
        alike = reply.pieces @ right.pieces.T
        recall, precision = alike.max(0), alike.max(1)
        return [
            float(reply.meaning @ right.meaning),
            recall @ self.novelty[at],
            share(reply.terms, right.terms - asked or right.terms),
            share(set(reply.signed), set(right.signed)),
            recall.mean(),
            np.sort(recall)[len(recall) * 15 // 100],
            precision.mean(),
            precision @ novelty,
            np.sort(precision)[len(precision) // 10],
            share(reply.terms, right.terms),
            share(right.terms | asked, reply.terms),
            share(reply.pairs, right.pairs),
            np.clip(np.log((len(reply.stems) + 1) / (len(right.stems) + 1)) / 2, -1, 0.5),
            any(term[0].isdigit() or len(term) == 1 for term in reply.terms - right.terms - asked),
            reply.denies != right.denies,
            opposed(reply.passage, right.passage),
        ]

    def nearest(self, reply: Reading, count: int) -> list[int]:
        def closeness(at: int) -> float:
            right = self.answers[at]
            return float(reply.meaning @ right.meaning) + share(reply.terms, right.terms)

        return sorted(range(len(self.answers)), key=closeness, reverse=True)[:count]

    def describe(self, reply: Reading) -> Features:
        """Returns a reply's features. A right answer is compared with the others, not itself."""
        shortlist, novelty = self.nearest(reply, _SHORTLIST), self._novelty(reply)
        shortlist = [at for at in shortlist if self.answers[at] is not reply] or shortlist
        table = np.array([self._overlaps(reply, novelty, at) for at in shortlist], np.float32)
        likeness, against = table[:, [0, 3, 4]].mean(1), table[:, -1]
        best = int((likeness - against / 6).argmax())
        right = self.answers[shortlist[best]]
        # A paragraph is rarely matched as closely as a phrase, so its overlaps read differently.
        long = min(np.log1p(len(right.stems)) / 3, 1.5) - 0.7
        profile = [
            *table[best],
            *table[:, :4].max(0),
            *table[:, :2].mean(0),
            against[likeness.argmax()] * likeness.max(),
            (likeness * (1 - against)).max(),
            reply.meaning @ self.prompt.meaning,
            share(reply.terms, self.prompt.terms),
            share(self.prompt.terms, reply.terms),
            share(self.terms, reply.terms),
            reply.denies,
            long,
            long * likeness[best],
            2,  # the intercept
        ]
        said, wanted = set(reply.signed), set(right.signed)
        edits = (f"{term in said}{term in wanted}{term}" for term in said | wanted)
        runs = (pairwise(["^", *terms, "$"]) for terms in (reply.stems, reply.signed))
        parts = (
            reply.meaning,
            hashed([*reply.stems, *reply.signed], _HASHES),
            hashed((" ".join(pair) for run in runs for pair in run), _HASHES),
            profile,
            hashed(edits, _HASHES),
            (reply.pieces @ self.pieces.T).max(0),
            [np.log1p(len(reply.stems))],
        )
        return Features(*(np.array([part], np.float32) for part in parts))


def _distances(one: Array, other: Array) -> Array:
    squares: Array = (one**2).sum(1)[:, None] + (other**2).sum(1) - 2 * one @ other.T
    return squares


def likeness(one: Features, other: Features) -> Array:
    """Returns the kernel between replies to one question: how alike they are, from 0 to 1."""
    total: Array = (
        1.5 * np.exp(3 * (one.meaning @ other.meaning.T - 1))
        + (one.terms @ other.terms.T) ** 2
        + one.pairs @ other.pairs.T
        + np.exp(-0.6 * _distances(one.profile, other.profile))
        + 1.5 * np.exp(-20 * _distances(one.coverage, other.coverage) / one.coverage.shape[1])
        + 0.5 * np.exp(-2 * _distances(one.length, other.length))
    )
    return total / 6.5
