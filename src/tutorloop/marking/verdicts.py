"""The verdicts that marking gives, and the mark that carries one."""

from enum import StrEnum

from msgspec import Struct

from tutorloop.maths import Node, to_text


class Verdict(StrEnum):
    CORRECT = "correct"
    INCORRECT = "incorrect"
    AMBIGUOUS = "ambiguous"
    NO_ANSWER = "no_answer"
    UNREADABLE = "unreadable"
    UNFINISHED = "unfinished"  # in lessons: nearly there, or the right value in the wrong form
    UNSURE = "unsure"  # in lessons: a student's own words, which only a person could judge


class Mark(Struct, frozen=True):
    verdict: Verdict
    note: str = ""  # a name for what was noticed, such as "sign" or "factored"
    detail: str = ""  # what the note is about, such as the part that could not be read
    found: Node | str = ""  # the answer that was found in the reply
    matched: int | None = None  # which of the keys or choices that was
    line: int | None = None  # the first line of working that does not follow, counted from 1
    facts: dict[str, str] = {}  # fill the note's other slots, besides `{detail}`

    @property
    def is_answer(self) -> bool:
        """Whether the reply was understood as an answer, even an unfinished one."""
        return self.verdict not in (Verdict.AMBIGUOUS, Verdict.NO_ANSWER, Verdict.UNREADABLE)

    @property
    def costs_attempt(self) -> bool:
        return self.is_answer and self.verdict != Verdict.UNFINISHED

    @property
    def reading(self) -> str:
        return self.found if isinstance(self.found, str) else to_text(self.found)


class NotMarkable(Exception):
    """Raised for a reply that holds no single answer. It costs no attempt."""

    def __init__(self, verdict: Verdict, note: str = "", detail: str = "") -> None:
        self.mark = Mark(verdict, note, detail)
