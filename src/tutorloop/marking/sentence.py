"""Finds the answer in a sentence: "not 6, it's 8" gives 8."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tutorloop.marking.prose import LONE_UNITS, Expecting, Piece, is_bare, split
from tutorloop.marking.verdicts import NotMarkable, Verdict
from tutorloop.maths import MathsError, Node, TooLarge, parse, same
from tutorloop.maths.evaluate import MAX_FACTORIAL
from tutorloop.maths.notation import plain
from tutorloop.maths.shapes import solved_value
from tutorloop.maths.units import parse_quantity


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CUES = _words("is its itis are get got gets gives give answer ans be makes thats was say")
_FILLERS = _words("just about around roughly approximately approx like probably a then : exactly")
_DENIALS = _words("not nto isnt arent cant cannot dont doesnt didnt wont wasnt never except nor")
_CORRECTIONS = _words("wait actually meant mean sorry oops no nope nah nvm correction instead")
_REASONS = _words("because since cause coz cos cuz bc becuase becasue as when if")
_EARLIER = _words("thought said put typed wrote")
_CONDITIONS = _words("where with for when if given")
_RESULTS = _words("so therefore thus hence")
_HEDGES = _words("or maybe perhaps either possibly between")
_LABELS = _words("hint question step term lesson part problem line page example q attempt try")
_COUNTED = _words("more hint hints term terms tries minute minutes sec secs second seconds")
_ASKING = _words("why how what whats where explain")
_LOWERING = _words("subtract subtracting down decrease decreases decreasing less lose loses")
_BREAKS = _words(", . ? : but") | _RESULTS | _REASONS
_DOUBT = re.compile(
    r"\b(?:i'?m )?not (?:too |really |\d+% )?(?:sure|certain)\b|\b(?:do not|don'?t) know\b"
    r"|\bno (?:idea|clue)\b|\b(?:what|how) about\b|\bwhy not\b|\bisn'?t it\b|,? no\?$",
    re.I,
)
_EXCEPTION = re.compile(r"\b(?:anything|everything) but\b|\b(?:rather than|instead of)\b", re.I)
_LONE_FACTORIAL = re.compile(r"(\d+)!")
_MAX_CANDIDATES = 12


@dataclass
class _PossibleAnswer:
    text: str
    before: list[str]  # the words since the last stretch of maths
    after: list[str]  # the words up to the next one

    @property
    def clause(self) -> list[str]:
        breaks = [at for at, word in enumerate(self.before) if word in _BREAKS | _CORRECTIONS]
        return self.before[breaks[-1] + 1 :] if breaks else self.before

    @property
    def cued(self) -> bool:
        words = [word for word in self.before if word not in _FILLERS]
        return bool(words) and words[-1] in _CUES

    @property
    def denied(self) -> bool:
        following = " ".join(self.after[:3])
        withdrawn = re.match(r"(is|was) (not|wrong|incorrect)|isnt|wasnt|doesnt|didnt", following)
        return bool(withdrawn or _DENIALS.intersection(self.clause))

    @property
    def aside(self) -> bool:
        """Whether it is in a label, a request or a question, as in "hint 2" or "why is it 6"."""
        last, first = "".join(self.before[-1:]), "".join(self.after[:1])
        if last in _LABELS - {"try"} or not _ASKING.isdisjoint(self.clause):
            return True
        counts = first in _COUNTED and last in ("first", "next", "last", "have", "need")
        if counts or last == "me":
            return True
        if first == "but" and not _EARLIER.isdisjoint(self.clause):
            return True
        return len(self.text) == 1 and self.text.isalpha() and first.isalpha() and not self.cued


def find_answer(reply: str, expecting: Expecting) -> Node:
    """Returns a reply's one answer. Raises `NotMarkable` if none, or `MathsError` if unreadable."""
    return _find_answer(plain(reply).strip(), expecting)


@lru_cache(maxsize=4096)  # a class sends the same few replies again and again
def _find_answer(text: str, expecting: Expecting) -> Node:
    if found := _LONE_FACTORIAL.fullmatch(text):
        if len(found[1]) > 9 or int(found[1]) > 2 * MAX_FACTORIAL:
            raise TooLarge("a factorial in it is too large")
        if expecting.factorial is None and int(found[1]) not in (1, 2):
            raise NotMarkable(Verdict.AMBIGUOUS, "factorial", found[1])
    if not text or (expecting.numeric and text.lower() in ("k", "y", "n")):
        raise NotMarkable(Verdict.NO_ANSWER)
    if not is_bare(text, expecting):
        text = _EXCEPTION.sub("not", _DOUBT.sub(" . ", text))
        node = _choose(_candidates(split(text, expecting)), expecting)
    else:
        node = _read(text, expecting)
    if expecting.numeric and not expecting.context.units:
        if node.op == "mul" and text.isalpha() and node.args[0].op == "var":
            raise NotMarkable(Verdict.NO_ANSWER)
        if re.fullmatch(rf"-?[\d.]+[{LONE_UNITS}]", text):
            raise NotMarkable(Verdict.AMBIGUOUS, "just-the-number")
    if expecting.single and node.op in ("list", "or", "and"):
        return _only([solved_value(part) for part in node.args])
    return node


def _read(text: str, expecting: Expecting) -> Node:
    if expecting.context.units:
        return parse_quantity(re.sub(r"^[^\W\d]\w* *= *", "", text))
    return parse(text, expecting.context)


def _candidates(pieces: list[Piece]) -> list[_PossibleAnswer]:
    found: list[_PossibleAnswer] = []
    words: list[str] = []
    for piece in pieces:
        if piece.maths:
            found.append(_PossibleAnswer(piece.text, words, words := []))
        else:
            words.append(piece.text)
    if len(found) > _MAX_CANDIDATES * 4:
        raise TooLarge("it has too many numbers")
    return found


def _choose(found: list[_PossibleAnswer], expecting: Expecting) -> Node:
    kept: list[_PossibleAnswer] = []
    explaining = False
    for at, candidate in enumerate(found):
        before = set(candidate.before)
        if at and candidate.before == ["or"] and found[at - 1].denied:
            candidate.before = ["nor"]
        if expecting.context.functions and kept and before & _CONDITIONS:
            candidate.before, before = [","], set()  # "…, where a(1) = 3"
        # A letter by itself in a sentence is usually a word, as in "I don't know".
        letter = len(candidate.text) == 1 and candidate.text.isalpha()
        stray = letter and candidate.text not in expecting.context.variables | set("eπ")
        if candidate.denied or candidate.aside or (stray and not candidate.cued):
            continue
        if before & _CORRECTIONS or (before & _RESULTS and not explaining):
            kept, explaining = [], False
        explaining = explaining or bool(kept and before & _REASONS)
        if not explaining:
            kept.append(candidate)
    if not kept or (kept[-1] is found[-1] and {"no", "nope", "nvm"} & set(kept[-1].after[:3])):
        raise NotMarkable(Verdict.NO_ANSWER)
    if len(kept) > 1 and not expecting.single and all(_joint(other) for other in kept[1:]):
        joint = " or " if "or" in kept[-1].before else ", "
        return _read(joint.join(candidate.text for candidate in kept), expecting)
    cued = [candidate for candidate in kept if candidate.cued]
    hedged = any(_HEDGES.intersection(c.before) or c.before in ([","], ["and"]) for c in kept[1:])
    if cued and not hedged:
        kept = cued
    if len(kept) > _MAX_CANDIDATES:
        raise NotMarkable(Verdict.AMBIGUOUS, "several")
    if _LOWERING.intersection([*kept[0].clause[-2:], *kept[0].after[:1]]):
        raise NotMarkable(Verdict.AMBIGUOUS, "direction")  # is "down by 3" 3, or -3?
    return _only([_read(candidate.text, expecting) for candidate in kept])


def _joint(candidate: _PossibleAnswer) -> bool:
    another_equation = candidate.before == ["."] and "=" in candidate.text
    return another_equation or not {",", "and", "or", "then"}.isdisjoint(candidate.before)


def _only(nodes: list[Node]) -> Node:
    """Returns the answer, if all that were offered are one and the same, as in "1/2 or 0.5"."""
    if len(nodes) == 1:
        return nodes[0]
    try:
        if len(nodes) <= 3 and all(same(nodes[0], other) for other in nodes[1:]):
            return min(nodes, key=lambda node: len(repr(node)))
    except MathsError:
        pass
    raise NotMarkable(Verdict.AMBIGUOUS, "several")
