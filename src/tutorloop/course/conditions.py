"""Reads and tests the `when:` line, which plays a section only for some scores or histories."""

import operator
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from tutorloop.course.findings import Mistake

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SCORE = re.compile(r"score *(<=|>=|<|>) *(\d{1,3}(?:\.\d+)?) *%")
_FACT = re.compile(r"(solved|missed|seen|finished|made) +(\S+)")


class Test(NamedTuple):
    verb: str  # a comparison for the score, or else what must have happened
    subject: str  # a percentage, an address or a misconception tag
    negated: bool

    @property
    def is_score(self) -> bool:
        return self.verb in _COMPARISONS

    def passes(self, score: float | None, history: Collection[str] = ()) -> bool:
        if not self.is_score:
            return (f"{self.verb} {self.subject}" in history) != self.negated
        met = score is not None and _COMPARISONS[self.verb](score, float(self.subject))
        return met != self.negated


class WhenCondition(NamedTuple):
    options: tuple[tuple[Test, ...], ...]  # any one of these, in which every test passes
    line: int

    @property
    def tells_results(self) -> bool:
        """Whether a student could learn how they are doing from seeing it hold."""
        return any(t.verb not in ("seen", "finished") for option in self.options for t in option)

    def holds(self, score: float | None, history: Collection[str]) -> bool:
        return any(all(test.passes(score, history) for test in option) for option in self.options)


def parse_condition(text: str, line: int, address: Callable[[str], str]) -> WhenCondition:
    """Reads a `when:` line. `address` completes a section's id with its lesson."""
    text = text.lower().replace("≤", "<=").replace("≥", ">=")
    options = (option.split(" and ") for option in text.split(" or "))
    tests = tuple(tuple(_test(part, address) for part in option) for option in options)
    return WhenCondition(tests, line)


def _test(text: str, address: Callable[[str], str]) -> Test:
    text = text.strip()
    negated, text = text.startswith("not "), text.removeprefix("not ").strip()
    if found := _SCORE.fullmatch(text):
        return Test(found[1], found[2], negated)
    if found := _FACT.fullmatch(text):
        verb, subject = found.groups()
        if verb not in ("made", "finished"):
            subject = address(subject if "#" in subject else f"#{subject}")
        return Test(verb, subject.removesuffix(".md"), negated)
    fix = "Write one like “score < 60%”, “missed find-d”, “made sign-flip” or “finished terms”."
    raise Mistake(f"I can't read the condition “{text}”.", fix)
