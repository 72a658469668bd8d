"""A question whose items the student puts in order. The lesson lists them in the right one."""

from collections.abc import Callable
from functools import cached_property
from operator import eq
from random import Random

from tutorloop.course.model import Choice, Question, Text
from tutorloop.course.posing import Marked
from tutorloop.course.question_type import EditorForm, QuestionType
from tutorloop.marking.choices import pick
from tutorloop.marking.parts import split_parts
from tutorloop.question_types.choice import PosedChoice


class PosedOrdering(PosedChoice):
    control, any_one = "sequence", False
    part_marks = False  # since one item out of place shifts all the others

    @classmethod
    def shuffled(cls, count: int, source: Random) -> list[int]:
        order = super().shuffled(count, source)
        return order[::-1] if order == sorted(order) else order  # or A, B, C would be the answer

    @cached_property
    def right_places(self) -> list[int]:
        return [self.order.index(at) for at in range(len(self.order))]

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        parts = split_parts(reply, len(self.right_places), lettered=True)
        places = [min(pick(self.plain_choices, part, several=False)) for part in parts]
        rights = list(map(eq, places, self.right_places))
        readings = [self.plain_choices[place] for place in places]
        return self.in_parts(readings, rights if self.part_marks else [all(rights)])

    def guesses(self, source: Random) -> list[str]:
        return ["\n".join(reversed(self.right_reply.split(", ")))]


def _read_item(question: Question, source: str, as_text: Callable[[str], Text]) -> Question:
    choices = (*question.choices, Choice(as_text(source), True))
    return question._replace(choices=choices, shuffle=True)


TYPE = QuestionType(
    posed=PosedOrdering,
    example="Put these in order.\n- order: egg\n- order: caterpillar\n- order: butterfly",
    word="order",
    read_line=_read_item,
    form=EditorForm("putting things in order, which you give in order", position=3),
    instruction="*Give the letters in order, like* B, A, …",
)
