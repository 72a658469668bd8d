"""Names the common slip behind a wrong answer, with no help from the author."""

import math
from fractions import Fraction

from tutorloop.marking.keys import Key
from tutorloop.maths import MathsError, Node
from tutorloop.maths.evaluate import Number, constant
from tutorloop.maths.nodes import (
    STRUCTURES,
    Budget,
    number,
    relation,
    rewrite,
    substitute,
    variable,
    variables,
)
from tutorloop.maths.sequences import as_sequence
from tutorloop.maths.shapes import as_logic, is_statement, items, solved, solved_value
from tutorloop.maths.statements import implies
from tutorloop.maths.structure import unsigned

# The student has done the maths, so a lesson asks again at no cost.
HARMLESS = frozenset({"percent", "exact", "missing-unit", "letter"})

_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def diagnose(key: Key, reply: Node, budget: Budget) -> str:
    try:
        return _slip(key, reply, budget)
    except (MathsError, OverflowError):
        return ""


def _slip(key: Key, reply: Node, budget: Budget) -> str:
    wanted, given = as_sequence(key.node), as_sequence(reply)
    if wanted and wanted.starts and given and given.recursive and not given.starts:
        return "first-term"
    key = Key(solved_value(key.node), key.rules)
    if is_statement(key.node):
        pair = solved(reply)
        return _statement_slip(key, relation(pair[0], "=", pair[1]) if pair else reply, budget)
    reply = solved_value(reply)
    if is_statement(reply):
        return ""
    if len(items(key.node)) > 1 or len(items(reply)) > 1 or key.node.op == "brackets":
        return _collection_slip(key, reply, budget)
    if reply.op in STRUCTURES or key.node.op in STRUCTURES:
        return ""
    return _value_slip(key, reply, budget)


def _value_slip(key: Key, reply: Node, budget: Budget) -> str:
    ours, theirs = variables(key.node), variables(reply)
    if len(ours) == len(theirs) == 1 and ours != theirs:
        renamed = substitute(reply, {theirs.pop(): variable(ours.pop())})
        return "letter" if key.matches(renamed, budget) else ""
    a, b = constant(key.node), constant(reply)
    exact = type(a) is not float and type(b) is not float and not key.rules.approximate
    if a is not None and b is not None and exact:  # the usual case needs no trees
        opposite, reciprocal = a == -b, a * b == 1
    else:
        opposite = key.matches(Node("neg", (reply,)), budget)
        reciprocal = not opposite and key.matches(Node("div", (number(1), reply)), budget)
    if opposite or reciprocal:
        return "sign" if opposite else "reciprocal"
    if not a or not b or math.inf in (abs(a), abs(b)):
        return ""
    signs = [unsigned(side).op == "percent" for side in (key.node, reply)]
    if signs[0] != signs[1] and (a == 100 * b if signs[1] else b == 100 * a):
        return "percent"
    if 1e-30 < a / b < 1e30 and (power := round(math.log10(a / b))):
        if key.matches(Node("mul", (reply, number(Fraction(10) ** power))), budget):
            return "power-of-ten"
    return _rounding_slip(key, a, b, unsigned(reply))


def _rounding_slip(key: Key, wanted: Number, given: Number, digits: Node) -> str:
    if digits.op != "num" or "e" in digits.text.lower():
        return ""
    places = len(digits.text.partition(".")[2])
    error = abs(wanted - given) * 10**places
    if error > 1 or (error == 1 and key.rules.places != places) or (not places and error > 0.5):
        return ""
    endless, asked = is_endless(wanted), key.rules.approximate
    return "exact" if endless and places >= 2 and error <= 0.5 and not asked else "rounding"


def is_endless(value: Number | None) -> bool:
    """Whether no decimal gives it exactly."""
    return value is not None and (isinstance(value, float) or bool(10**30 % value.denominator))


def _collection_slip(key: Key, reply: Node, budget: Budget) -> str:
    wanted, given = ([*n.args] if n.op == "brackets" else items(n) for n in (key.node, reply))
    if key.node.op == reply.op == "brackets" and key.node.text != reply.text:
        return "ends" if key.matches(Node(reply.op, reply.args, key.node.text), budget) else ""
    matches = [[Key(a, key.rules).matches(b, budget) for b in given] for a in wanted]
    complete = all(map(any, matches))
    clean = all(any(row[at] for row in matches) for at in range(len(given)))
    if key.node.op in ("list", "brackets"):
        if len(given) < len(wanted) and clean:
            return "missing-item"
        return "order" if complete and clean and len(given) == len(wanted) else ""
    return "missing-solution" if clean and given else "extra-solution" if complete else ""


def _statement_slip(key: Key, reply: Node, budget: Budget) -> str:
    if not is_statement(reply):
        return ""
    given = as_logic(reply)
    if key.node.op == "rel" and key.node.text == "=":
        lost = given.op != "and" and implies(given, as_logic(key.node), budget)
        return "missing-solution" if lost and solved(reply) else ""
    for name, signs in (("reversed", _REVERSED), ("ends", _STRICTNESS)):
        if key.matches(_with_signs(given, signs), budget):
            return name
    return ""


def _with_signs(statement: Node, signs: dict[str, str]) -> Node:
    def change(node: Node) -> Node | None:
        return Node("rel", node.args, signs.get(node.text, node.text)) if node.op == "rel" else None

    return rewrite(statement, change)
