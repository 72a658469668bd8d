"""A question with blanks to fill, each of which is a small question of another type."""

import re
from functools import cached_property
from random import Random

from tutorloop.course.model import Text
from tutorloop.course.posing import Marked, Posed
from tutorloop.course.question_type import EditorForm, QuestionType, question_types
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import WANTS_HELP, Intent
from tutorloop.marking.parts import split_parts


class PosedBlanks(Posed):
    def prepare(self) -> None:
        posed = ((question_types()[blank.type].posed, blank) for blank in self.question.blanks)
        self.blanks = [kind(self.section, blank, self.values, ()) for kind, blank in posed]
        self.wants_term = any(blank.wants_term for blank in self.blanks)

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        return next((blank.clash for blank in self.blanks if blank.clash), None)

    @property
    def has_instruction(self) -> bool:
        return len(self.blanks) > 1

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        parts = split_parts(reply, len(self.blanks), lettered=False)
        marked = [b.mark(part, quiz=quiz) for b, part in zip(self.blanks, parts, strict=True)]
        for mark, _ in marked:
            if not mark.costs_attempt:
                return Mark(mark.verdict, mark.note, mark.detail, facts=mark.facts), None
        mark, branch = self.in_parts(parts, [mark.verdict == Verdict.CORRECT for mark, _ in marked])
        # Each blank's own feedback is heard too: on those that are wrong, unless all are right.
        right, taken = mark.verdict == Verdict.CORRECT, [*(b for _, b in marked), branch]
        if not (heard := [b for b in taken if b and b.feedback and (b.kind == "right") == right]):
            return mark, branch
        texts = [b.feedback[0] for b in heard]
        detours = tuple(address for text in texts for address in text.detours)
        joined = Text("\n\n".join(text.source for text in texts), texts[0].line, detours)
        return mark, heard[0]._replace(feedback=(joined,), worth=branch.worth if branch else 0)

    def form_query(self, reply: str, context: str = "") -> str:
        parts = zip(self.blanks, split_parts(reply, len(self.blanks), lettered=False), strict=True)
        return next(filter(None, (blank.form_query(part) for blank, part in parts)), "")

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        answers = ";" in reply or reply.casefold() == self.right_reply.casefold()
        return not mark.is_answer or (intent in WANTS_HELP and not answers)

    @cached_property
    def answer(self) -> str:
        return "; ".join(blank.answer for blank in self.blanks)

    @cached_property
    def right_reply(self) -> str:
        return "\n".join(blank.right_reply for blank in self.blanks)

    def guesses(self, source: Random) -> list[str]:
        return ["\n".join(reversed(re.split(r", |\n", self.right_reply)))]


TYPE = QuestionType(
    posed=PosedBlanks,
    example="Water freezes at ___ °C, and boils at ___ °C.\n- blank `0`\n- blank `100` within 1",
    word="blank",
    has_parts=True,
    form=EditorForm("filling several blanks, which you give in order", "parts", position=4),
    instruction="*Give your answers in order, with a semicolon between them.*",
)
