"""A question whose numbered items the student matches with lettered ones."""

import re
from collections.abc import Callable
from functools import cached_property

from tutorloop.course.findings import Mistake
from tutorloop.course.model import Choice, Question, Text
from tutorloop.course.question_type import EditorForm, QuestionType
from tutorloop.question_types.ordering import PosedOrdering

_PAIR = re.compile(r"(.*?)(?<!\S)(?:->|→|–>)\s+(.+)", re.S)
_FIX = "Write it like “- match: Peru -> Lima”."


class PosedMatching(PosedOrdering):
    part_marks = True

    @cached_property
    def right_places(self) -> list[int]:
        return [self.order.index(at) for _, at in self.question.pairs]


def _read_pair(question: Question, source: str, as_text: Callable[[str], Text]) -> Question:
    if not (found := _PAIR.fullmatch(source)):
        raise Mistake("This pair has no arrow.", _FIX)
    left, right, choices, pairs = found[1].strip(), found[2], question.choices, question.pairs
    known = [choice.text.source for choice in choices]
    choices += () if right in known else (Choice(as_text(right), True),)
    pairs += ((as_text(left), [*known, right].index(right)),) if left else ()
    return question._replace(choices=choices, pairs=pairs, shuffle=True)


def _finish(question: Question) -> Question:
    if not question.pairs:
        raise Mistake("Dead end: this question has no right answer.", _FIX)
    return question


TYPE = QuestionType(
    posed=PosedMatching,
    example="Match them.\n- match: Peru -> Lima\n- match: Chile -> Santiago\n- match: -> Quito",
    word="match",
    read_line=_read_pair,
    finish=_finish,
    form=EditorForm("matching pairs, which you write like: Peru = Lima", "pairs", position=2),
    instruction="*Give a letter for each number, in order, like* B, A, …",
)
