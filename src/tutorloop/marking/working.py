"""Reads a reply of several lines: its final answer, and the first line that does not follow."""

import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from tutorloop.marking.prose import Expecting
from tutorloop.marking.sentence import find_answer
from tutorloop.marking.verdicts import NotMarkable, Verdict
from tutorloop.maths import MathsError, Node, TooLarge, same
from tutorloop.maths.compare import conclusion, rounds_to
from tutorloop.maths.evaluate import constant
from tutorloop.maths.nodes import Budget, variables, walk
from tutorloop.maths.shapes import as_logic, is_several, is_statement, solved, solved_value
from tutorloop.maths.statements import implies
from tutorloop.maths.structure import unsigned
from tutorloop.maths.units import in_units, quantity

MAX_LINES = 30
LINE_BREAK = re.compile(r"\n|=>|⇒|⟹|→|->|\\implies|\\Rightarrow")


class WorkingLine(NamedTuple):
    number: int
    node: Node
    continues: bool  # it starts with "=", so it claims to equal the line before


def read_lines(reply: str, expecting: Expecting) -> list[WorkingLine]:
    texts = [text.strip() for text in LINE_BREAK.split(reply) if text.strip()]
    if len(texts) > MAX_LINES:
        raise TooLarge(f"it has more than {MAX_LINES} lines")
    lines = []
    for number, text in enumerate(texts, 1):
        try:
            lines.append(WorkingLine(number, find_answer(text, expecting), text.startswith("=")))
        except (NotMarkable, MathsError) as error:
            # Remarks between lines, such as "-3 -3", are no reason to refuse the final answer.
            remark = isinstance(error, NotMarkable) and error.mark.verdict == Verdict.NO_ANSWER
            if number == len(texts) and not remark:
                raise
    if not lines:
        raise NotMarkable(Verdict.NO_ANSWER)
    return lines


def final_answer(lines: list[WorkingLine], expecting: Expecting, budget: Budget) -> Node:
    nodes = [line.node for line in lines]
    if expecting.context.several and not is_several(nodes[-1]):
        # The parts of one answer, each on its own line. A later line may tidy an earlier one.
        parts = [node for node in nodes if node.op == "rel" and node.args[0].op in ("var", "apply")]
        parts = parts or [node for node in nodes if not is_statement(node)]
        if any(map(is_statement, parts)):
            parts = [a for a, b in pairwise(parts) if not same(a, b, budget=budget)] + parts[-1:]
        return Node("list", tuple(parts)) if len(parts) > 1 else nodes[-1]
    if len(set(nodes)) > 1 and all(unsigned(node).op == "num" for node in nodes):
        raise NotMarkable(Verdict.AMBIGUOUS, "several")
    return nodes[-1]


def without_units(lines: list[WorkingLine], units: str) -> list[WorkingLine]:
    """Makes each quantity a number: of `units` if it is of that kind. Formulas are left out."""

    def plain_number(node: Node) -> Node:
        measured = quantity(node)
        fits = measured.has_units and measured.fits(units)
        converted = in_units(measured, units) if fits else measured.digits
        # As written where that is the same, so that its rounding can still be seen.
        return measured.digits if constant(converted) == constant(measured.digits) else converted

    kept = []
    for line in lines:
        with suppress(MathsError):
            node = line.node
            sides = tuple(map(plain_number, node.args if node.op == "rel" else (node,)))
            node = Node("rel", sides, node.text) if sides[1:] else sides[0]
            kept.append(line._replace(node=node))
    return kept


def first_break(
    lines: list[WorkingLine], start: Node | None, key: Node, budget: Budget
) -> int | None:
    """Returns the first line that doesn't follow, from the question's own `start` if it has one."""
    earlier = [start] if start else []
    cases = is_several(key) and sum(bool(solved(line.node)) for line in lines) > 1
    for line in lines:
        try:
            if not _follows(line, earlier, key, cases, budget):
                return line.number
        except MathsError:
            pass
        earlier.append(line.node)
    return None


def _follows(
    line: WorkingLine, earlier: list[Node], key: Node, cases: bool, budget: Budget
) -> bool:
    node = line.node
    if node.op == "rel" and "=" in node.text.split() and not variables(node):
        sums = all(part.op != "apply" for part in walk(node))
        return not sums or conclusion(node, budget) != node
    if not earlier:
        return True
    previous = earlier[-1]
    if not is_statement(node):
        if is_statement(previous):
            value = solved_value(conclusion(previous, budget))
            return not line.continues or _equals(value, node, budget)
        # Separate sums may stand on separate lines, but a lone number is the last one's result.
        result = unsigned(node).op == "num" and unsigned(previous).op != "num"
        claimed = line.continues or variables(previous) or result
        return not claimed or key.op == "list" or _equals(previous, node, budget)
    names = variables(node)
    related = [other for other in earlier if is_statement(other) and variables(other) == names]
    if not related or (len(names) > 1 and is_several(key)):
        return True  # substitutions, and the separate equations of a system, are not traced
    previous = related[-1]
    if same(previous, node, budget=budget):
        return True
    before, after = as_logic(previous), as_logic(node)
    # Squaring, or clearing fractions, may bring in roots that are ruled out later.
    risky = [other for other in related if any(_may_gain_roots(part) for part in walk(other))]
    if previous in risky and node.text == "=" and implies(before, after, budget):
        return True
    if any(same(other, node, budget=budget) for other in risky):
        return True
    # With several solutions, each may be followed up on its own lines.
    return cases and any(implies(after, as_logic(other), budget) for other in related)


def _equals(earlier: Node, later: Node, budget: Budget) -> bool:
    return same(earlier, later, budget=budget) or rounds_to(earlier, later)


def _may_gain_roots(node: Node) -> bool:
    risky = node.args if node.op == "call" else node.args[1:] if node.op == "div" else ()
    return bool(variables(*risky))
