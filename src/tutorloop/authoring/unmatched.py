"""Groups the wrong answers that no branch speaks to, so that each group could become one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, permutations
from typing import NamedTuple

from tutorloop.course import Section
from tutorloop.course.findings import Mistake
from tutorloop.course.parameters import Values, fill_key
from tutorloop.course.posing import pose
from tutorloop.marking import Verdict
from tutorloop.maths import MathsError, to_text
from tutorloop.socratic.numbers import value_of

MAX_ANSWERS, MAX_NAMES = 200, 5  # of one question


class WrongReply(NamedTuple):
    student: str
    reading: str
    values: Values


class Group(NamedTuple):
    key: str
    students: int
    example: str


def _formulas(names: list[str], key: str, gap: float) -> Iterator[str]:
    """Yields formulas that may be behind a slip in students' different numbers, simplest first."""
    yield from names
    yield from (f"{a} {sign} {b}" for sign in "+*" for a, b in combinations(names, 2))
    yield from (f"{a} {sign} {b}" for sign in "-/" for a, b in permutations(names, 2))
    key = key if key.isalnum() else f"({key})"
    yield f"-{key}"
    yield from (f"{key} {sign} {other}" for other in (*names, "2", "10") for sign in "+-*/")
    yield f"{key} {'+' if gap > 0 else '-'} {abs(gap):g}"


def _keys(section: Section, wrong: WrongReply) -> Iterator[str]:
    posed = pose(section, wrong.values)
    mark, branch = posed.mark(wrong.reading)
    in_parts = posed.blanks or "\n" in wrong.reading
    if branch or in_parts or mark.verdict not in (Verdict.INCORRECT, Verdict.UNSURE):
        return
    yield wrong.reading
    if posed.number is not None and wrong.values and (value := value_of(wrong.reading)) is not None:
        names, key = [*wrong.values][:MAX_NAMES], posed.options[0][1]
        for formula in _formulas(names, key, value - posed.number):
            with suppress(MathsError):
                if value_of(to_text(fill_key(formula, wrong.values))) == value:
                    yield formula


def common_mistakes(section: Section, answers: Iterable[WrongReply]) -> list[Group]:
    """Returns up to three groups, each of two students or more. A formula needs three draws."""
    members: dict[str, list[WrongReply]] = defaultdict(list)
    for wrong in [*answers][:MAX_ANSWERS]:
        with suppress(Mistake, MathsError):  # the question has changed since
            for key in dict.fromkeys(_keys(section, wrong)):
                members[key].append(wrong)
    groups: list[Group] = []
    while members and len(groups) < 3:
        key = max(members, key=lambda key: len({wrong.student for wrong in members[key]}))
        taken = members.pop(key)
        students, draws = len({wrong.student for wrong in taken}), {str(w.values) for w in taken}
        if students < 2:
            break
        if key == taken[0].reading or len(draws) > 2:
            groups.append(Group(key, students, taken[0].reading))
            members = {k: [w for w in rest if w not in taken] for k, rest in members.items()}
    return groups
