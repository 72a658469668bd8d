"""A maths key, with what its author requires of a reply."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from tutorloop.marking.prose import Expecting
from tutorloop.maths import Node, ParseContext, parse, same, to_latex, to_text
from tutorloop.maths.evaluate import Number, constant
from tutorloop.maths.nodes import COLLECTIONS, Budget, rewrite, walk
from tutorloop.maths.shapes import items, solved

FORMS = ("any form", "simplified", "factored", "expanded", "lowest terms")
_ONE_NUMBER = re.compile(r"\s*-?(?:\d+,\d+|\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?)\s*")
_NUMBERED_LETTER = re.compile(r"(?<![\w\\.])([a-zA-Z])(\d)(?![\w.])")  # x1
_WIDE = Context(prec=1200, rounding=ROUND_HALF_UP)


class Rules(Struct, frozen=True):
    form: str = ""  # one of FORMS, or nothing for "as finished as the key"
    units: str = ""
    within: Fraction | None = None
    relative: bool = False  # `within` is a share of the key
    places: int | None = None
    figures: int | None = None

    @property
    def approximate(self) -> bool:
        return (self.within, self.places, self.figures) != (None, None, None)

    def rounded(self, value: Number) -> Decimal:
        """Rounds as schools do: halves go away from zero."""
        exact = Fraction(value) if type(value) is not float else Fraction(f"{value:.15g}")
        decimal = _WIDE.divide(exact.numerator, exact.denominator)
        if self.places is not None:
            return _WIDE.quantize(decimal, Decimal(1).scaleb(-self.places)) + 0
        figures = self.figures or 4
        decimal = Context(prec=figures, rounding=ROUND_HALF_UP).plus(decimal)
        return _WIDE.quantize(decimal, Decimal(1).scaleb(decimal.adjusted() - figures + 1))

    def near(self, key: Number, reply: Number) -> bool:
        if math.inf in (abs(key), abs(reply)):
            return False
        if self.within is None:
            return self.rounded(key) == self.rounded(reply)
        gap = abs(Fraction(reply) - Fraction(key))
        return gap <= self.within * (abs(Fraction(key)) if self.relative else 1)


class Key(Struct, frozen=True):
    node: Node
    rules: Rules = Rules()

    def matches(self, reply: Node, budget: Budget) -> bool:
        return same(self.node, reply, self.rules.near if self.rules.approximate else None, budget)

    def shown(self) -> Node:
        """Returns the key as a student should give it."""
        return rewrite(self.node, self._round) if self.rules.approximate else self.node

    def _round(self, node: Node) -> Node | None:
        value = constant(node)
        if value is None or abs(value) == math.inf:
            return None
        if self.rules.within is None:
            return parse(f"{self.rules.rounded(value):f}")
        options = (Rules(figures=figures).rounded(value) for figures in range(4, 16))
        near = (digits for digits in options if self.rules.near(value, Fraction(digits)))
        return next((parse(f"{digits.normalize():f}") for digits in near), node)

    def text(self) -> str:
        return f"{to_text(self.shown())} {self.rules.units}".strip()

    def markdown(self) -> str:
        return f"${to_latex(self.shown())}$ {self.rules.units}".strip()


@lru_cache(maxsize=16384)
def parse_key(text: str, parameters: frozenset[str] = frozenset()) -> Node:
    """Parses a key. Its commas part a list unless it is all one number, such as `1,234`."""
    several = ("," in text or "\\" in text) and not _ONE_NUMBER.fullmatch(text)
    text = _NUMBERED_LETTER.sub(r"\1_\2", text)
    return parse(text, ParseContext(several=several, parameters=parameters))


def expecting(key: Key, factorial: bool | None = None, *, units: bool = False) -> Expecting:
    nodes = walk(key.node)
    ops = {node.op for node in nodes}
    letters = frozenset(node.text for node in nodes if node.op == "var")
    functions = frozenset(node.text for node in nodes if node.op == "apply")
    several = "pm" in ops or not ops.isdisjoint(COLLECTIONS)
    single, numeric = not several, not (letters or functions)
    if "rel" in ops:
        single = False
        pair = solved(key.node)
        numeric = bool(pair and all(constant(value) is not None for value in items(pair[1])))
    if "call" in ops and any(node.text == "factorial" for node in nodes):
        factorial = True
    units = units or bool(key.rules.units)
    context = ParseContext(several, letters, functions - letters, units=units)
    return Expecting(context, single, numeric, factorial)
