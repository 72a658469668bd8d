"""Shows a question with the numbers that a student had, and its answer."""

from contextlib import suppress
from random import Random

from msgspec.structs import replace

from tutorloop import grading
from tutorloop.course import Course, Section
from tutorloop.course.findings import Mistake
from tutorloop.course.parameters import Values, draw_value
from tutorloop.course.posing import pose
from tutorloop.course.template import fill
from tutorloop.maths import MathsError
from tutorloop.web.courses import catalogue


def redraw(course: Course, section: Section, drawn: Values) -> dict[str, str]:
    """Fits a student's numbers to this version of a question, or raises `KeyError`."""
    values: dict[str, str] = {}
    for parameter in course.owner_of(section).parameters:
        # A formula is worked out again, since that may be what was fixed.
        name, formula = parameter.name, parameter.is_formula
        values[name] = draw_value(parameter, values, Random(0)) if formula else drawn[name]
    return values


def with_latest_key(
    latest: Course, own: Course, address: str, line: grading.Line
) -> dict[str, object]:
    """Shows a question as it was asked, but with the latest answer if only that has changed."""
    asked, now = own.sections[address], latest.sections.get(address)
    shown = as_asked(own, asked, line)
    if now and now.question and latest is not own:
        with suppress(KeyError, IndexError, Mistake, MathsError):  # it is another question now
            values = redraw(latest, now, line.values)
            fixed = as_asked(latest, now, replace(line, values=values))
            return fixed if fixed["prompt"] == shown["prompt"] else shown
    return shown


def as_asked(course: Course, question: Section, line: grading.Line) -> dict[str, object]:
    """Shows a question as the student last saw it, with its answer."""
    posed = pose(question, line.values, line.order)
    tell = question.question and question.question.tell
    opening = [fill(text.source, line.values) for text in course.owner_of(question).prose]
    return {
        "prompt": catalogue.with_media(course, "\n\n".join([*opening, posed.prompt])),
        "answer": catalogue.with_media(
            course, fill(tell.source, line.values) if tell else posed.answer
        ),
        "reply": line.reply,
        "credit": line.credit("first"),
        "waiting": line.waiting,
    }
