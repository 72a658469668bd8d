"""Measures how an expression is written, rather than what it is worth."""

import math
from fractions import Fraction

from tutorloop.maths.evaluate import EXACT_TYPES, constant
from tutorloop.maths.nodes import Budget, Node, Undefined, variables, walk
from tutorloop.maths.roots import as_rational, common_factor
from tutorloop.maths.systems import ordinary_point

_ROOTS = ("sqrt", "root")
_FLIPPED = {">": "<", ">=": "<="}


def unsigned(node: Node) -> Node:
    return node.args[0] if node.op in ("neg", "pm") else node


def signature(node: Node) -> str:
    """Returns text that is equal for expressions that differ only in order or a minus's place."""
    negative, text = _signed_signature(node)
    return "-" + text if negative else text


def _signed_signature(node: Node) -> tuple[bool, str]:
    if node.op == "num":
        return False, str(node.value)
    if node.op == "neg":
        negative, text = _signed_signature(node.args[0])
        return (False, f"--{text}") if negative else (True, text)
    if node.op in ("mul", "div"):
        signs, texts = zip(*map(_signed_signature, node.args), strict=True)
        ordered = sorted(texts) if node.op == "mul" else texts
        return sum(signs) % 2 == 1, f"{node.op}{sum(signs) // 2}({' '.join(ordered)})"
    parts, name = [signature(arg) for arg in node.args], node.text
    if node.op in ("add", "set", "and", "or") or name in ("=", "!="):
        parts.sort()
    elif node.op == "rel" and name in _FLIPPED:
        parts, name = parts[::-1], _FLIPPED[name]
    return False, f"{node.op}{name}({' '.join(parts)})"


def _factors(node: Node) -> list[Node]:
    node = unsigned(node)
    if node.op == "mul":
        return [factor for arg in node.args for factor in _factors(arg)]
    return [node]


def _is_number(node: Node) -> bool:
    """Whether it is a plain number or fraction."""
    node = unsigned(node)
    return node.op in ("num", "mixed") or (node.op == "div" and all(map(_is_number, node.args)))


def _base(factor: Node) -> Node:
    return factor.args[0] if factor.op == "pow" else factor


def _letters_of(term: Node) -> list[str]:
    """Returns what makes terms alike: everything but their coefficients."""
    term = unsigned(term)
    if term.op == "div" and not _is_number(term):
        return [*_letters_of(term.args[0]), *(f"/{part}" for part in _letters_of(term.args[1]))]
    if term.op == "mul":
        return sorted(part for factor in term.args for part in _letters_of(factor))
    return [] if _is_number(term) else [signature(term)]


def _content(node: Node) -> int:
    """Returns the largest whole number that visibly divides every term."""
    node = unsigned(node)
    if node.op in ("add", "mul"):
        parts = map(_content, node.args)
        return math.gcd(*parts) if node.op == "add" else math.prod(parts)
    return node.value if node.op == "num" and isinstance(node.value, int) else 1


def factor_count(node: Node) -> tuple[int, int]:
    """Ranks how fully it is factored: by its factors, then by the numbers left in brackets."""
    count = left_in = 0
    for factor in _factors(node):
        if factor.op == "div":
            top, bottom = map(factor_count, factor.args)
            count, left_in = count + top[0] + bottom[0], left_in + top[1] + bottom[1]
        elif variables(base := _base(factor)) or not variables(node):
            power = constant(factor.args[1]) if factor.op == "pow" else 1
            count += power if isinstance(power, int) else 1
            left_in -= base.op == "add" and _content(base) > 1
    return count, left_in


def is_expanded(node: Node) -> bool:
    return not any(
        unsigned(arg).op == "add"
        for part in walk(node)
        if part.op in ("mul", "neg", "add") or (part.op == "pow" and part.args[1].op == "num")
        for arg in part.args
    )


def is_lowest_terms(node: Node, budget: Budget) -> bool:
    """Whether it has only whole numbers and fractions that can't be cancelled, and no decimals."""
    decimal = any(part.op == "percent" or "." in part.text for part in walk(node))
    return not decimal and work_left(node, budget) == 0


def work_left(node: Node, budget: Budget) -> int:
    """Counts the things that a teacher would still expect done, such as 3+4, 2/4 or x·x."""
    total, scientific = 0, set()
    for part in walk(node):
        args = part.args
        if part.op == "add":
            kinds = [tuple(_letters_of(term)) for term in args]
            total += len(kinds) - len(set(kinds)) + sum(map(_is_loose_term, args))
            total += sum(not _letters_of(t) and constant(t) == 0 for t in args)
        elif part.op == "mul":
            scientific |= {arg for arg in args[1:] if arg.op == "pow" and arg.args[0].value == 10}
            total += _product_work(args)
        elif part.op == "div":
            total += _fraction_work(args[0], args[1], budget)
        elif part.op == "pow" and part not in scientific:
            total += _power_work(*args)
        elif part.op == "call":
            total += _call_work(part)
        elif part.op == "neg":
            total += signature(args[0]).startswith("-")
        elif part.op == "mixed":
            total += args[1].args[0].value >= args[1].args[1].value
    return total


def _is_loose_term(term: Node) -> bool:
    """Whether it has brackets that could be multiplied out and collected with the other terms."""
    return any(factor.op == "add" for factor in _factors(term))


def _product_work(args: tuple[Node, ...]) -> int:
    factors = [factor for arg in args for factor in _factors(arg)]
    numbers = [factor for factor in factors if _is_number(factor)]
    others = [factor for factor in factors if not _is_number(factor)]
    bases = [signature(_base(factor)) for factor in others if _base(factor).op != "add"]
    scientific = any(factor.op == "pow" and factor.args[0].value == 10 for factor in others)
    return (
        max(len(numbers) - 1, 0)
        + (not scientific and any(constant(factor) in (0, 1) for factor in numbers))
        + (len(bases) - len(set(bases)))
        + max(sum(factor.text == "sqrt" for factor in others) - 1, 0)
        + max(sum(factor.op == "div" for factor in factors) - 1, 0)
        + (sum(arg.op == "neg" for arg in args) > 1)
    )


def _fraction_work(top: Node, bottom: Node, budget: Budget) -> int:
    parts = [*_factors(top), *_factors(bottom)]
    terms = [unsigned(term) for part in parts for term in (part.args if part.op == "add" else ())]
    if any(part.op in ("div", "mixed") for part in (*parts, *terms)):
        return 1
    if constant(bottom) in (1, -1) or constant(top) == 0 or top.op == bottom.op == "neg":
        return 1
    if math.gcd(_content(top), _content(bottom)) > 1:
        return 1
    if _is_number(top) and _is_number(bottom):
        return any(type(unsigned(side).value) is Fraction for side in (top, bottom))
    above, below = ([_base(f) for f in _factors(side) if f.op != "num"] for side in (top, bottom))
    roots = all(any(factor.text == "sqrt" for factor in side) for side in (above, below))
    if roots or not set(above).isdisjoint(below):
        return 1
    point = ordinary_point(sorted(variables(top, bottom)), 0)
    for name in variables(top) & variables(bottom):
        try:
            a, b = (as_rational(side, name, point, budget) for side in (top, bottom))
        except Undefined:
            continue
        if a and b and len(common_factor(a.top, b.top, budget)) > 1:
            return 1
    return 0


def _power_work(base: Node, exponent: Node) -> int:
    if not _is_number(exponent):
        return 0
    power = constant(exponent)
    whole = type(power) is int
    if _is_number(base):
        return whole or type(constant(Node("pow", (base, exponent)))) in EXACT_TYPES
    nested = unsigned(base).op in ("mul", "div", "pow") or base.text in (*_ROOTS, "i")
    return power in (0, 1) or (whole and (nested or base.op == "neg"))


def _call_work(node: Node) -> int:
    if not variables(node):
        value = constant(node)
        if value is not None and (type(value) is not float or round(value * 12 % 1, 10) in (0, 1)):
            return 1  # sqrt(49), 3!, sin(pi/6), log(100)
    if node.text not in _ROOTS:
        return 0
    degree = constant(node.args[1]) if node.text == "root" else 2
    if not isinstance(degree, int) or not 2 <= degree <= 20:
        return 0
    factors = _factors(node.args[0])
    powers = (constant(factor.args[1]) or 0 for factor in factors if factor.op == "pow")
    whole = _content(node.args[0])
    return (
        any(power >= degree for power in powers)
        or any(factor.op == "div" for factor in factors)
        or any(whole % base**degree == 0 for base in range(2, 100) if base**degree <= whole)
    )
