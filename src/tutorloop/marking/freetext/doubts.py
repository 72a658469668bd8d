"""Finds reasons not to confirm a reply that has all the right words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from tutorloop.marking.freetext.features import share
from tutorloop.marking.freetext.polarity import DEGREES, Claims, opposed
from tutorloop.marking.freetext.reading import Reading
from tutorloop.marking.freetext.words import BREAK, FUNCTION_WORDS

T = TypeVar("T")
_MARGIN = 0.12  # how much less alike than the nearest an example may be, and still vouch for it
_PARAGRAPH = 15  # content words. Two texts this long always hold some "not" or "less" that differs
_SAME_POINT = 0.6


def doubt_about(reply: Reading, prompt: Reading, rights: Sequence[Reading]) -> str:
    """Names a reason to doubt a reply, if any. `rights` are the answers known to be right."""
    if not reply.terms:
        return "empty"
    if _echoes(reply, prompt):
        return "echo"
    ranked = _ranked(reply.passage, [(right.passage, right) for right in rights])
    near = _nearest(ranked, 0)
    if all(_is_a_list(reply, right) for right in near):
        return "keywords"
    if len(reply.stems) + len(near[0].stems) >= 2 * _PARAGRAPH:
        return "opposite" if _a_clause_opposes(reply, [right for _, right in ranked[:25]]) else ""
    if all(opposed(reply.passage, right.passage) for right in near):
        return "opposite"
    # "Stronger" is a claim of its own, where no right answer speaks of strength.
    vouched = prompt.passage.concepts.union(*(right.passage.concepts for right in rights))
    return "new-claim" if (DEGREES & reply.passage.concepts) - vouched else ""


def _a_clause_opposes(reply: Reading, rights: Sequence[Reading]) -> bool:
    theirs = [(clause, clause) for right in rights for clause in right.clauses]
    for clause in (clause for clause in reply.clauses if len(clause.concepts) > 2):
        same = _nearest(_ranked(clause, theirs), _SAME_POINT)
        if same and all(opposed(clause, other) for other in same):
            return True
    return False


def _ranked(said: Claims, others: Sequence[tuple[Claims, T]]) -> list[tuple[float, T]]:
    """Ranks texts by the concepts that they share with `said`, whichever way they point."""
    scored = ((_dice(said.concepts, passage.concepts), item) for passage, item in others)
    return sorted(scored, key=lambda pair: -pair[0])


def _nearest(ranked: Sequence[tuple[float, T]], floor: float) -> list[T]:
    return [item for score, item in ranked[:5] if score >= max(ranked[0][0] - _MARGIN, floor)]


def _dice(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _echoes(reply: Reading, prompt: Reading) -> bool:
    """Says whether a reply is the question or a sentence of it, with next to nothing added."""
    if len(reply.terms) < 3 or share(prompt.terms, reply.terms) < 0.9:
        return False
    whole = share(reply.terms, prompt.terms) >= 0.85
    return whole or any(
        len(clause.words) > 4 and set(clause.words) <= set(reply.words) for clause in prompt.clauses
    )


def _is_a_list(reply: Reading, right: Reading) -> bool:
    """Says whether a reply is unrelated or jumbled terms, where the right answer is a sentence."""
    function_words = sum(word in FUNCTION_WORDS for word in right.words)
    if len(reply.stems) < 3 or function_words < len(right.words) / 8:
        return False
    ours, theirs = ([word for word in text.words if word != BREAK] for text in (reply, right))
    if not FUNCTION_WORDS.intersection(ours):
        return not (reply.denies and reply.pairs & right.pairs)
    borrowed = len(ours) >= 6 and share(set(theirs), set(ours)) >= 0.9
    return borrowed and share(set(pairwise(theirs)), set(pairwise(ours))) < 0.35
