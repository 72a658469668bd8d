"""Judges how an answer is written, apart from its value."""

import re

from tutorloop.marking.keys import Key, Rules
from tutorloop.marking.slips import is_endless
from tutorloop.maths import MathsError, Node, same
from tutorloop.maths.evaluate import constant
from tutorloop.maths.nodes import Budget, variables, walk
from tutorloop.maths.sequences import as_sequence
from tutorloop.maths.shapes import is_statement, items, solved, solved_value
from tutorloop.maths.structure import (
    factor_count,
    is_expanded,
    is_lowest_terms,
    signature,
    unsigned,
    work_left,
)


def form_fault(key: Key, reply: Node, givens: list[Node], budget: Budget) -> str:
    """Names what is wrong with the form, or returns "". `givens` is the question's maths."""
    rules = key.rules
    if fault := _rounding_fault(rules, reply):
        return fault
    if rules.form == "any form":
        return ""
    written = signature(reply)
    if written == signature(key.node) and not rules.form:
        return ""
    if written != signature(key.node) and any(written == signature(given) for given in givens):
        return "repeats"
    if fault := _layout_fault(key.node, reply):
        return fault
    wanted, given = _values(key.node), _values(reply)
    form = rules.form or _implied_form(key.node, givens, budget)
    if form == "factored":
        short = unsigned(given).op == "add" or factor_count(given) < factor_count(wanted)
        return "factored" if short else ""
    if form == "expanded" and not is_expanded(given):
        return "expanded"
    if form == "lowest terms":
        return "" if is_lowest_terms(given, budget) else "lowest terms"
    allowed = 0 if form == "simplified" or rules.approximate else work_left(wanted, budget)
    if work_left(given, budget) <= allowed:
        return ""
    if unsigned(given).op == "div" and all(part.op == "num" for part in unsigned(given).args):
        return "lowest terms"
    return "simplified"


def looks_unfinished(key: Key, reply: Node, givens: list[Node], budget: Budget) -> bool:
    """Whether a reply is not written as this kind of key is. Their values are never compared."""
    if form_fault(key, reply, [], budget):
        return True
    wanted, given = solved_value(key.node), solved_value(reply)
    if is_statement(given) and not is_statement(wanted):
        return True
    if unsigned(given).args and any(signature(given) == signature(other) for other in givens):
        return True
    if len(variables(given)) == len(variables(wanted)) == 1:
        return str(variables(given)).lower() != str(variables(wanted)).lower()
    given = unsigned(given)
    if (given.op == "percent") != (unsigned(wanted).op == "percent"):
        return True
    rounded = given.op == "num" and len(given.text.partition(".")[2]) > 1
    return rounded and not key.rules.approximate and is_endless(constant(wanted))


def _values(node: Node) -> Node:
    values = items(solved_value(node))
    return values[0] if len(values) == 1 else Node("list", tuple(values))


def _layout_fault(key: Node, reply: Node) -> str:
    wanted, given = as_sequence(key), as_sequence(reply)
    if wanted and given:
        if wanted.recursive == given.recursive:
            return ""
        return "recursive" if wanted.recursive else "explicit"
    if is_statement(reply) and _is_isolated(key) and not _is_isolated(reply):
        return "unsolved"
    left, right = solved(key), solved(reply)
    other_subject = left and right and left[1].args and signature(left[0]) != signature(right[0])
    return "unsolved" if other_subject else ""


def _is_isolated(node: Node) -> bool:
    """Whether each relation has a letter alone on one side, and nowhere else."""
    if node.op != "rel":
        return all(_is_isolated(part) for part in node.args) if is_statement(node) else True
    if solved(node):
        return True
    parts = walk(node)
    return any(side.op in ("var", "apply") and parts.count(side) == 1 for side in node.args)


def _implied_form(key: Node, givens: list[Node], budget: Budget) -> str:
    """Returns the key's form, if the question shows its value in another. That is then the task."""
    if is_statement(key) or not variables(key):
        return ""
    factored, expanded = factor_count(key)[0] > 1 or unsigned(key).op == "mul", is_expanded(key)
    if not any(part.op == "add" for part in walk(key)) or factored == expanded:
        return ""
    try:
        others = (given for given in givens if given.args and signature(given) != signature(key))
        rewriting = any(same(key, given, budget=budget) for given in others)
    except MathsError:
        return ""
    return "" if not rewriting else "factored" if factored else "expanded"


def _rounding_fault(rules: Rules, reply: Node) -> str:
    if rules.places is None and rules.figures is None:
        return ""
    values = _values(reply)
    for value in values.args if values.op in ("list", "brackets") else (values,):
        value = unsigned(value)
        if value.op in ("mul", "percent", "degree"):  # 1.20 × 10^3
            value = unsigned(value.args[0])
        digits = re.split("[eE]", value.text)[0] if value.op == "num" else ""
        if rules.places is not None:
            if not digits or len(digits.partition(".")[2]) != rules.places:
                return "places"
            continue
        most = digits.replace(".", "").lstrip("0")
        least = most if "." in digits else most.rstrip("0")  # 1200 has two, three or four
        if not digits or (most and not len(least) <= (rules.figures or 0) <= len(most)):
            return "figures"
    return ""
