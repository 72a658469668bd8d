"""Finds where an expression in one unknown is zero, undefined or has a corner."""

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise, zip_longest

import numpy as np

from tutorloop.maths.evaluate import (
    EXACT_TYPES,
    SNAPPED,
    Inexact,
    Number,
    Point,
    divide,
    snapped_sum,
)
from tutorloop.maths.nodes import Budget, Node, TooLarge, Undefined, walk

MAX_DEGREE = 24

Polynomial = list[Number]  # lowest power first; zero is the empty list

_HALF_GRID = [1e-6, *(0.013 * 1.32**step for step in range(34)), 500.3, 2e3, 1e4, 1e6, 1e9]
_GRID = [*(-x for x in reversed(_HALF_GRID)), *_HALF_GRID]


class Rational:
    """A ratio of polynomials. Evaluating an expression at the unknown gives its coefficients."""

    def __init__(self, top: Polynomial, bottom: Polynomial, budget: Budget) -> None:
        if max(len(top), len(bottom)) > MAX_DEGREE + 1:
            raise Inexact
        self.top, self.bottom, self.budget = top, bottom, budget

    def _lift(self, other: Number) -> "Rational":
        if isinstance(other, Rational):
            return other
        return Rational([other] if other else [], [1], self.budget)

    def _times(self, left: Polynomial, right: Polynomial) -> Polynomial:
        if right == [1]:
            return left
        self.budget.spend(len(left) * len(right) * _weight(left + right))
        total: Polynomial = []
        for shift, factor in enumerate(right):
            total = _plus(total, [0] * shift + [factor * term for term in left])
        return total

    def __add__(self, other: Number) -> "Rational":
        other = self._lift(other)
        if self.bottom == other.bottom:
            return Rational(_plus(self.top, other.top), self.bottom, self.budget)
        top = _plus(self._times(self.top, other.bottom), self._times(other.top, self.bottom))
        return Rational(top, self._times(self.bottom, other.bottom), self.budget)

    def __mul__(self, other: Number) -> "Rational":
        other = self._lift(other)
        top, bottom = self._times(self.top, other.top), self._times(self.bottom, other.bottom)
        return Rational(top, bottom, self.budget)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Rational":
        return Rational([-term for term in self.top], self.bottom, self.budget)

    def __truediv__(self, other: Number) -> "Rational":
        return self * self._lift(other) ** -1

    def __rtruediv__(self, other: Number) -> "Rational":
        return self._lift(other) / self

    def __pow__(self, exponent: Number) -> "Rational":
        if type(exponent) is not int or abs(exponent) > MAX_DEGREE:
            raise Inexact
        if exponent < 0:
            if not self.top:
                raise ZeroDivisionError
            return Rational(self.bottom, self.top, self.budget) ** -exponent
        result = self if exponent else self._lift(1)
        for _ in range(exponent - 1):
            result *= self
        return result


def _weight(coefficients: Polynomial) -> int:
    """Returns the cost of working with such coefficients: fractions are slow, long ones slower."""
    exact = [term for term in coefficients if type(term) in EXACT_TYPES]
    bits = max(((abs(x.numerator) | x.denominator).bit_length() for x in exact), default=0)
    return (16 if any(type(term) is Fraction for term in exact) else 3) * (1 + (bits // 400) ** 2)


def _plus(left: Polynomial, right: Polynomial) -> Polynomial:
    total = [snapped_sum(a, b) for a, b in zip_longest(left, right, fillvalue=0)]
    while total and not total[-1]:
        total.pop()
    return total


def as_rational(
    node: Node, unknown: str, point: Point, budget: Budget, imaginary: bool = False
) -> Rational | None:
    """Returns it as a ratio of polynomials in `unknown`, if it is one. May raise `Undefined`."""
    start = Rational([0, 1], [1], budget)
    try:
        return start._lift(SNAPPED[imaginary].at(node, {**point, unknown: start}))
    except (Inexact, OverflowError):
        return None


def _divided(top: Polynomial, bottom: Polynomial, budget: Budget) -> tuple[Polynomial, Polynomial]:
    quotient: Polynomial = [0] * len(top)
    while (shift := len(top) - len(bottom)) >= 0:
        budget.spend(len(bottom) * 4 * _weight(top))
        quotient[shift] = factor = divide(top[-1], bottom[-1])
        top = _plus(top, [0] * shift + [-factor * term for term in bottom])
    return _plus(quotient, []), top


def common_factor(left: Polynomial, right: Polynomial, budget: Budget) -> Polynomial:
    if not all(type(term) in EXACT_TYPES for term in left + right):
        return [1]
    while right:
        left, right = right, _divided(left, right, budget)[1]
    return left


def polynomial_roots(coefficients: Polynomial, budget: Budget) -> list[Number]:
    """Returns every root, with real ones as real numbers."""
    if len(coefficients) > 3:
        # A repeated root would come out as a cloud of near misses, so divide the repeats out.
        slope = [power * term for power, term in enumerate(coefficients)][1:]
        repeats = common_factor(coefficients, slope, budget)
        coefficients = _divided(coefficients, repeats, budget)[0] if repeats[1:] else coefficients
    if len(coefficients) < 2:
        return []
    if not all(type(term) in EXACT_TYPES or cmath.isfinite(term) for term in coefficients):
        raise OverflowError
    if len(coefficients) == 2:
        found = [divide(-coefficients[0], coefficients[1])]
    elif len(coefficients) == 3:
        found = _quadratic_roots(*coefficients)
    else:
        budget.spend(60 * len(coefficients))
        scaled = [complex(divide(term, coefficients[-1])) for term in reversed(coefficients)]
        if not all(map(cmath.isfinite, scaled)):
            raise OverflowError
        found = np.roots(scaled).tolist()
    return [x.real if abs(x.imag) <= 1e-9 * abs(x) else x for x in found]


def _quadratic_roots(c: Number, b: Number, a: Number) -> list[Number]:
    gap = _plus([b * b], [-4 * a * c])
    if not gap:
        return [divide(-b, 2 * a)]
    root = SNAPPED[True].power(gap[0], Fraction(1, 2))
    # Taking the larger root first avoids subtracting two nearly equal numbers.
    half = divide(max(-b + root, -b - root, key=abs), 2)
    return [divide(half, a), divide(c, half)]


def landmarks(node: Node, unknown: str, point: Point, budget: Budget) -> list[Number]:
    """Returns the real zeros of inner polynomials, where it may turn, touch zero or end."""
    inner = {arg for part in walk(node) if part.op not in ("add", "neg") for arg in part.args}
    found = []
    for part in inner:
        if part.op not in ("num", "const"):
            budget.spend(10 * len(walk(part)))
            try:
                if ratio := as_rational(part, unknown, point, budget):
                    found += polynomial_roots(ratio.top, budget)
            except (Undefined, ArithmeticError):
                continue
    return sorted({x for x in found if not x.imag and abs(x) < 1e100})


def crossings(function: Callable[[float], float | None], extra: list[Number]) -> list[float]:
    """Finds where a function of one real number changes sign, by scanning and then narrowing."""
    near = (x + side * (abs(x) + 1) * 1e-7 for x in map(float, extra) for side in (-1, 1))
    samples = [(x, function(x)) for x in sorted({*_GRID, *near})]
    brackets = [
        (low, high, at_low, at_high)
        for (low, at_low), (high, at_high) in pairwise(samples)
        if at_low and at_high and (at_low < 0) != (at_high < 0)
    ]
    # A periodic function has no end of zeros; those nearest the origin tell it apart.
    brackets.sort(key=lambda bracket: abs(bracket[0]))
    found = (_narrow(function, *bracket) for bracket in brackets[:8])
    return [x for x in found if x is not None]


def _narrow(
    function: Callable[[float], float | None], a: float, b: float, at_a: float, at_b: float
) -> float | None:
    """Finds a zero by the Illinois method. Returns None if the sign changes at a jump or pole."""
    start = min(abs(at_a), abs(at_b))
    for step in range(80):
        x = (a + b) / 2 if step % 3 == 2 else (a * at_b - b * at_a) / (at_b - at_a)
        at_x = function(x) if math.isfinite(x) else None
        if at_x is None:
            return None
        if at_x == 0 or (abs(x - b) <= 1e-15 * abs(x) and abs(at_x) < 1e-6 * start):
            return x
        if (at_x < 0) != (at_b < 0):
            a, at_a = b, at_b
        else:
            at_a /= 2
        b, at_b = x, at_x
    return b if abs(at_b) < 1e-6 * start else None


def real_value(node: Node, point: Point) -> float | None:
    """Returns the value as a finite float, or None where there is none."""
    try:
        value = float(SNAPPED[False].at(node, point))
    except (Undefined, OverflowError, TooLarge, TypeError):
        return None
    return value if math.isfinite(value) else None
