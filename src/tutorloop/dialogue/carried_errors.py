"""Recognises an error that was carried forward from an earlier step of a problem."""

from collections.abc import Mapping

from msgspec.structs import replace

from tutorloop.course import Section
from tutorloop.course.parameters import Values, parse_formula
from tutorloop.course.posing import Posed
from tutorloop.marking import Verdict
from tutorloop.marking.keys import Key, parse_key
from tutorloop.marking.maths import mark_maths
from tutorloop.maths import MathsError, Node, to_text
from tutorloop.maths.evaluate import constant
from tutorloop.maths.nodes import rewrite, substitute
from tutorloop.maths.shapes import solved_value
from tutorloop.maths.units import in_units, quantity


def wrong_value(posed: Posed, reading: str) -> str | None:
    """Returns a wrong answer as a plain number in the key's units, if it is one."""
    if not posed.keys:
        return None
    units = posed.keys[0].rules.units
    try:
        given = quantity(reading) if units else None
        node = in_units(given, units) if given and given.has_units else parse_key(reading)
        node = solved_value(node)
        return to_text(node) if constant(node) is not None else None
    except MathsError:
        return None


def is_carried(problem: Section, posed: Posed, errors: Mapping[str, str], reply: str) -> bool:
    """Whether the reply would be right if the student's earlier wrong answers had been."""
    earlier = [step for step in problem.steps if step.id in errors and step is not posed.section]
    if not (earlier and posed.keys):
        return False
    key = _formula(problem, posed.section, posed.values)
    theirs = {_formula(problem, step, posed.values): parse_key(errors[step.id]) for step in earlier}
    followed = rewrite(key, theirs.get)
    if followed == key:
        return False
    followed = substitute(followed, {name: parse_key(v) for name, v in posed.values.items()})
    loose = replace(posed.keys[0].rules, form="any form")
    return mark_maths([Key(followed, loose)], [], reply, "").verdict == Verdict.CORRECT


def _formula(problem: Section, step: Section, values: Values) -> Node:
    """Returns a step's key in the drawn numbers alone, so one key can be found inside another."""
    assert step.question
    named: dict[str, Node] = {}
    for parameter in problem.parameters:
        if parameter.is_formula:
            formula = substitute(parse_formula(parameter.options[0].low, values), named)
            if formula.args:
                named[parameter.name] = formula
    key = substitute(parse_formula(step.question.branches[0].keys[0], values), named)
    return solved_value(key)
