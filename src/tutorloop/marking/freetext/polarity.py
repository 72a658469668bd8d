"""Notices when a reply says the opposite of an example that it otherwise resembles.

Word counts and embeddings both put "rises" beside "falls" and "is" beside "is not".
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from tutorloop.marking.freetext.words import BREAK, STOP_WORDS, stem

_NEGATIONS = frozenset("not no never neither nor none nothing without lack lacks non".split())
_CLAUSE_ENDS = frozenset((BREAK, "but", "because", "so", "since", "and", "therefore", "if", "when"))
_SCOPE = 3  # words that a negation reaches
# What stands on either side of these can't change places.
_ONE_WAY = frozenset(
    map(stem, "to into than before after cause leads produces makes divided minus then".split())
)
_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "non", "anti", "de", "a", "para")
_PAIRED_PREFIXES = {"hypo": "hyper", "exo": "endo", "ex": "in", "hetero": "homo", "under": "over"}
_PAIRED_PREFIXES |= {"micro": "macro", "post": "pre", "extra": "intra", "out": "in", "down": "up"}


def _read_scales() -> dict[str, tuple[str, bool]]:
    lines = Path(__file__).with_name("opposites.txt").read_text(encoding="utf-8").splitlines()[1:]
    return {
        stem(word): (f"~{line.split()[0]}", bool(low))
        for line in lines
        for low, end in enumerate(line.split("/"))
        for word in end.split()
    }


SCALES = _read_scales()
DEGREES = frozenset(f"~{name}" for name in ("fast", "long", "wide", "strong", "hot", "heavy"))


class Claim(NamedTuple):
    """One content word, and which way it points."""

    concept: str  # a scale's name, which starts with ~, or else a stem
    low: bool  # it is at the scale's other end
    denial: int  # which negation reaches it, counting from 1
    denied: bool  # it is the word that the negation is about

    @property
    def against(self) -> bool:
        return self.low != self.denied


def _claims_in(words: Sequence[str]) -> tuple[Claim, ...]:
    claims: list[Claim] = []
    scopes: list[list[int]] = []
    reach = 0
    for word, following in zip(words, (*words[1:], BREAK), strict=False):
        if word in _NEGATIONS and following != "only":
            scopes.append([])
            reach = _SCOPE
        elif word in _CLAUSE_ENDS:
            reach = 0
        elif (word in ("longer", "really", "even", "actually") and reach == _SCOPE) or (
            word in ("much", "far") and stem(following) in SCALES
        ):
            continue
        # "on" is a state at the end of a clause, and a preposition anywhere else.
        elif word not in STOP_WORDS or (word == "on" and following in _CLAUSE_ENDS):
            if reach:
                scopes[-1].append(len(claims))
            concept, low = SCALES.get(stem(word), (stem(word), False))
            claims.append(Claim(concept, low, len(scopes) if reach else 0, False))
            reach = max(reach - 1, 0)
        if word in _NEGATIONS and following in _CLAUSE_ENDS and word != "no":  # "it does not"
            scopes[-1:] = [[len(claims)]]
            claims.append(Claim("~so", False, len(scopes), False))
    for scope in filter(None, scopes):
        about = next((at for at in scope[:2] if claims[at].concept[0] == "~"), scope[0])
        claims[about] = claims[about]._replace(denied=True)
    return tuple(claims)


class Claims:
    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.claims = words, _claims_in(words)
        self.concepts = frozenset(claim.concept for claim in self.claims)


def opposed(one: Claims, other: Claims) -> bool:
    return _contradicts(one.claims, other.claims) or _reverses(one.words, other.words)


def _contradicts(reply: Sequence[Claim], example: Sequence[Claim]) -> bool:
    blocks = LCSseq.opcodes([c.concept for c in reply], [c.concept for c in example])
    pairs = [
        (reply[block.src_start + at], example[block.dest_start + at])
        for block in blocks
        if block.tag == "equal"
        for at in range(block.src_end - block.src_start)
    ]
    flipped = [(a, b) for a, b in pairs if a.against != b.against]
    if any(not (a.denial and b.denial and a.low == b.low) for a, b in flipped):
        return True
    return _opposes(reply, example) or _opposes(example, reply)


def _opposes(one: Sequence[Claim], other: Sequence[Claim]) -> bool:
    """Says whether `one` denies, or takes the opposite of, what `other` says, in any order."""
    said = {(claim.concept, claim.against) for claim in other}
    unsaid = said - {(claim.concept, claim.against) for claim in one}
    plain = {claim.concept for claim in other if not claim.denial}
    concepts = {claim.concept for claim in one}
    for claim in one:
        if (claim.concept, claim.against) in said:
            continue
        if claim.concept[0] == "~" and (claim.concept, not claim.against) in unsaid:
            return True
        if claim.denied and not any(c.denial for c in other):
            if not any(c.low for c in other if c.concept not in concepts):
                return True
        elif claim.denied and claim.concept in plain:
            if not any(c.denial and c.concept == claim.concept for c in other):
                return True
        if not claim.denial and not (plain - concepts).isdisjoint(_opposite_forms(claim.concept)):
            return True
    return False


def _opposite_forms(word: str) -> list[str]:
    """Lists what a word might be the opposite of, such as "soluble" for "insoluble"."""
    forms = [word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix)]
    forms += [b + word.removeprefix(a) for a, b in _PAIRED_PREFIXES.items() if word.startswith(a)]
    return [form for form in forms if len(form) > 3]


def _reverses(reply: Sequence[str], example: Sequence[str]) -> bool:
    """Says whether two texts swap what stands either side of a word such as "to" or "than"."""
    ours, theirs = [stem(word) for word in reply], [stem(word) for word in example]
    for pivot in _ONE_WAY.intersection(ours, theirs):
        (a, b), (c, d) = _sides(ours, pivot), _sides(theirs, pivot)
        if a & d and b & c and len(a & d) + len(b & c) > len(b & d) + 1:
            return True
    return False


def _sides(stems: list[str], pivot: str) -> tuple[set[str], set[str]]:
    at = stems.index(pivot)
    before, after = set(stems[:at]), set(stems[at + 1 :])
    return before - after - _STOP_STEMS, after - before - _STOP_STEMS


_STOP_STEMS = frozenset(map(stem, STOP_WORDS))
