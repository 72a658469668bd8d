"""Gives the formulas in a question's own text their subscripts."""

import re
from collections.abc import Sequence
from contextlib import suppress

from tutorloop.course.model import Question, Text
from tutorloop.display.render import escape
from tutorloop.marking.verdicts import NotMarkable
from tutorloop.question_types.chemical_equation.notation import (
    ARROW,
    MAX_LENGTH,
    read_equation,
    term_readings,
    to_ascii,
)

_SHOWN = re.compile(r"`([^`\n]+)`|(?<=\*\*)([^*\n]+)(?=\*\*)")


def _with_subscripts(text: Text) -> Text:
    """Typesets formulas and equations in backticks, and equations in bold."""

    def typeset(found: re.Match[str]) -> str:
        written = found[1] or found[2].replace("\\", "")
        with suppress(NotMarkable):
            if ARROW.search(written):
                return escape(str(read_equation(written)))
            if found[1] and len(written) <= MAX_LENGTH:
                return escape(str(term_readings(to_ascii(written))[0]))
        return found[0]

    return text._replace(source=_SHOWN.sub(typeset, text.source))


def typeset_question(question: Question) -> Question:
    def each(texts: Sequence[Text]) -> tuple[Text, ...]:
        return tuple(map(_with_subscripts, texts))

    return question._replace(
        prompt=_with_subscripts(question.prompt),
        branches=tuple(b._replace(feedback=each(b.feedback)) for b in question.branches),
        hints=each(question.hints),
        otherwise=each(question.otherwise),
        tell=question.tell and _with_subscripts(question.tell),
    )
