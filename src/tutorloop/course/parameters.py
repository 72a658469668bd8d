"""Reads the `let:` line, draws its values, and does arithmetic with them."""

import math
import re
import zlib
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import NamedTuple

from tutorloop.course.findings import Mistake, suggest
from tutorloop.marking.keys import parse_key
from tutorloop.maths import MathsError, Node, Undefined, parse, to_text
from tutorloop.maths.evaluate import EXACT_TYPES, FLOATS, constant
from tutorloop.maths.nodes import STRUCTURES, Exact, number, substitute, variables, walk
from tutorloop.maths.structure import unsigned

# A draw: each name's value as text, so that it can be stored and logged as it is.
Values = Mapping[str, str]

_DEFINITION = re.compile(r"\s*([^\W\d_]+)\s*=\s*(\S.*?)\s*")
_RANGE = re.compile(r"(.+?)\s*(?:\.{2,3}|…)\s*(.+?)(?:\s+by\s+(.+))?")
_NOT_ONE_NUMBER = STRUCTURES | {"pm", "apply", "percent", "degree"}


class ValueRange(NamedTuple):
    low: str
    high: str | None = None  # nothing for a single value or formula
    step: str = "1"


class Parameter(NamedTuple):
    name: str
    options: tuple[ValueRange, ...]
    line: int

    @property
    def is_formula(self) -> bool:
        """Whether it is worked out, rather than drawn."""
        return len(self.options) == 1 and self.options[0].high is None


def fingerprint(values: Values) -> int:
    """Returns a number that tells draws apart. It is stored, so it must never change."""
    return zlib.crc32(repr(sorted(values.items())).encode())


def parse_parameters(text: str, line: int) -> tuple[Parameter, ...]:
    parameters = []
    for definition in re.split(r"[,;](?=\s*(?:[^\s=,()]+\s*=|$))", text):
        if not definition.strip():
            continue
        if not (found := _DEFINITION.fullmatch(definition)):
            fix = "Write a name made of letters, then a range or a formula, like “a = 1..9”."
            raise Mistake(f"I can't read the parameter “{definition.strip()}”.", fix)
        options = []
        for part in found[2].split(" or "):
            span = _RANGE.fullmatch(part.strip())
            options.append(ValueRange(*filter(None, span.groups())) if span else ValueRange(part))
        parameters.append(Parameter(found[1], tuple(options), line))
    return tuple(parameters)


def draw_value(parameter: Parameter, values: Values, source: Random) -> str:
    """Draws a value, with all equally likely. Raises `Undefined` for an unusable draw."""
    spans = [_span(option, values) for option in parameter.options]
    at = source.randrange(sum(count for *_, count in spans))
    for low, step, count in spans:
        if at < count:
            offset = Node("mul", (number(at), step))
            return to_text(_tidy_number(Node("add", (low, offset))) if count > 1 else low)
        at -= count
    raise AssertionError("the position is within the spans")


def _span(option: ValueRange, values: Values) -> tuple[Node, Node, int]:
    low, step = compute(option.low, values), compute(option.step, values)
    if option.high is None:
        return low, step, 1
    start, end, size = (constant(node) or 0 for node in (low, compute(option.high, values), step))
    if size <= 0 or end < start:
        raise Undefined(f"the range {option.low}..{option.high} is empty")
    return low, step, int((end - start) // size) + 1


def compute(formula: str, values: Values) -> Node:
    """Returns a formula's value for a draw. It stays a formula if it is irrational."""
    node = parse_formula(formula, values)
    if unknown := sorted(variables(node) - values.keys()):
        word = next((w for w in re.findall(r"[^\W\d_]+", formula) if unknown[0] in w), unknown[0])
        fix = suggest(word, values, "Give it a value on a let: line before this, like “a = 1..9”.")
        raise Mistake(f"“{word}” has no value here.", fix)
    node = _tidy_number(substitute(node, _nodes(values)))
    if (value := constant(node)) is None or not abs(value) < math.inf:
        raise Undefined(f"“{formula.strip()}” has no real value")
    return node


def parse_formula(formula: str, values: Values) -> Node:
    try:
        return parse_key(formula, frozenset(values))
    except MathsError as error:
        fix = "Write it as a student would type it, like 2x + 1."
        raise Mistake(f"I can't read the maths “{formula.strip()}”: {error}.", fix) from None


def _nodes(values: Values) -> dict[str, Node]:
    return {name: parse_key(text) for name, text in values.items()}


def _tidy_number(node: Node) -> Node:
    """Works out one number: a decimal if the formula had decimals and it ends, else a fraction."""
    try:
        value = FLOATS[False].at(node, {})
    except OverflowError:
        raise Undefined("a number in it is too large") from None
    if type(value) not in EXACT_TYPES:
        return node
    if 10**12 % value.denominator == 0 and any("." in part.text for part in walk(node)):
        return parse(_decimal(value))
    return number(value)


def _decimal(value: Exact) -> str:
    digits = Decimal(str(int(Fraction(value) * 10**12)) + "e-12")
    return f"{digits:f}".rstrip("0").removesuffix(".")


def fill_key(formula: str, values: Values) -> Node:
    """Returns a key with its parameters worked in, as neat as a teacher would write it."""
    node = parse_formula(formula, values)
    return _fill(node, _nodes(values)) if values else node


def _fill(node: Node, values: Mapping[str, Node]) -> Node:
    parts = walk(node)
    names = {part.text for part in parts if part.op == "var"}
    if names.isdisjoint(values):
        return node
    if names <= values.keys() and _NOT_ONE_NUMBER.isdisjoint(part.op for part in parts):
        worked = _tidy_number(substitute(node, values))
        if type(constant(worked)) in EXACT_TYPES or not node.args:
            return worked
    args = [_fill(arg, values) for arg in node.args]
    if node.op == "add":
        return _sum(args)
    if node.op == "mul":
        return _product(args)
    if node.op == "neg" and args[0].op == "neg":
        return args[0].args[0]
    return Node(node.op, tuple(args), node.text, node.value)


def _is_exact(node: Node) -> bool:
    return type(constant(node)) in EXACT_TYPES


def _sum(terms: list[Node]) -> Node:
    numbers = [at for at, term in enumerate(terms) if _is_exact(term)]
    kept = [term for at, term in enumerate(terms) if at not in numbers]
    if numbers:
        total = _tidy_number(Node("add", tuple(terms[at] for at in numbers)))
        if constant(total) != 0 or not kept:
            kept.insert(numbers[0], total)
    return kept[0] if len(kept) == 1 else Node("add", tuple(kept))


def _product(factors: list[Node]) -> Node:
    numbers = [factor for factor in factors if _is_exact(factor)]
    kept = [factor for factor in factors if factor not in numbers]
    total = _tidy_number(Node("mul", tuple(numbers))) if numbers else number(1)
    if constant(total) == 0 or not kept:
        return total
    if constant(unsigned(total)) != 1:
        kept.insert(0, unsigned(total))
    product = kept[0] if len(kept) == 1 else Node("mul", tuple(kept))
    return Node("neg", (product,)) if total.op == "neg" else product
