"""Works out an expression: exactly where it can, else in floats or at high precision."""

import cmath
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import mpmath

from tutorloop.maths.nodes import Exact, Node, TooLarge, Undefined

# An int, Fraction, float, complex, mpmath number or `Rational`: whatever has the four operations.
Number = Any
Point = Mapping[str, Number]

MAX_BITS = 4096
MAX_FACTORIAL = 500
EXACT_TYPES = (int, Fraction)
_MAX_LOG = 1e7  # of a result at high precision, where nothing overflows but time does
_RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan"}


class Inexact(Exception):
    """The expression needs more than the four operations and whole powers."""


class Arithmetic:
    """A number system. `library` supplies sin, exp and the rest; without one they are refused."""

    def __init__(self, library: Any, *, imaginary: bool = False, snap: bool = False) -> None:
        self.library = library
        self.imaginary = imaginary
        self.plus = snapped_sum if snap else operator.add
        self.precise = isinstance(library, mpmath.MPContext)

    def at(self, node: Node, point: Point) -> Number:
        """Evaluates `node`. Raises `Undefined`, `TooLarge`, `Inexact` or `OverflowError`."""
        try:
            return self._value(node, point)
        except ZeroDivisionError:
            raise Undefined("it divides by zero") from None

    def _value(self, node: Node, point: Point) -> Number:
        op = node.op
        if op == "num":
            return node.value
        if op == "var":
            return point[node.text]
        args = node.args
        if op == "mul":
            total = self._value(args[0], point)
            for arg in args[1:]:
                total = _bounded(total * self._value(arg, point))
            return total
        if op in ("add", "mixed"):
            total = self._value(args[0], point)
            for arg in args[1:]:
                total = _bounded(self.plus(total, self._value(arg, point)))
            return total
        if op == "neg":
            return -self._value(args[0], point)
        if op == "div":
            return divide(self._value(args[0], point), self._value(args[1], point))
        if op == "pow":
            return self.power(self._value(args[0], point), self._value(args[1], point))
        if op == "call":
            return self._call(node.text, [self._value(arg, point) for arg in args])
        if op == "const":
            return self._constant(node.text)
        if op in ("percent", "degree"):
            return divide(self._value(args[0], point), 100 if op == "percent" else 1)
        raise Undefined("it is not a single number")

    def _constant(self, name: str) -> Number:
        if self.library is None:
            raise Inexact
        if name == "i":
            return self.library.j if self.precise else 1j
        return math.inf if name == "inf" else +getattr(self.library, name)

    def power(self, base: Number, exponent: Number) -> Number:
        if type(exponent) is Fraction and exponent.denominator == 1:
            exponent = exponent.numerator
        if type(exponent) is int and type(base) in EXACT_TYPES:
            size = max(base.numerator.bit_length(), base.denominator.bit_length())
            if (size - 1) * abs(exponent) > MAX_BITS or abs(exponent) > MAX_BITS:
                raise TooLarge("a power in it is too large")
            return base**exponent if exponent >= 0 else divide(1, base**-exponent)
        if _is_symbolic(exponent) or (self.library is None and type(exponent) is not int):
            raise Inexact
        if _is_symbolic(base):
            return base**exponent
        if self.precise:
            if base and abs(exponent) * (abs(self.library.mag(base)) + 1) > _MAX_LOG:
                raise OverflowError
            base = self.library.convert(base) if type(base) not in EXACT_TYPES else base
        if type(exponent) is int:
            return base**exponent
        return self._fractional_power(base, exponent)

    def _fractional_power(self, base: Number, exponent: Number) -> Number:
        negative = not base.imag and base.real < 0
        if type(exponent) is Fraction:
            if negative and exponent.denominator % 2:  # odd roots are real
                return (-1) ** (exponent.numerator % 2) * self.power(-base, exponent)
            if type(base) in EXACT_TYPES and (root := exact_root(base, exponent.denominator)):
                return self.power(root, exponent.numerator)
        if negative and not self.imaginary and (exponent.imag or exponent.real % 1):
            raise Undefined("it takes a root of a negative number")
        if self.precise:
            return self.library.convert(base) ** self.library.convert(exponent)
        return (base * 1.0) ** (exponent * 1.0)

    def _call(self, name: str, args: list[Number]) -> Number:
        if self.library is None or any(map(_is_symbolic, args)):
            raise Inexact
        first = args[0]
        if name in ("sqrt", "root"):
            return self.power(first, divide(1, args[1] if name == "root" else 2))
        if name == "log":
            return divide(self._apply("log", first), self._apply("log", [*args, 10][1]))
        if name == "factorial":
            return self._factorial(first)
        if name == "binomial":
            below = self._factorial(args[1]) * self._factorial(first - args[1])
            return divide(self._factorial(first), below)
        if name in _PLAIN:
            if name not in ("abs", "conj") and any(arg.imag for arg in args):
                raise Undefined(f"{name} needs a real number")
            if not abs(first) < 1e300:
                raise OverflowError
            if self.precise and len(args) > 1:  # mpmath's numbers can't be ordered with fractions
                args = [self.library.convert(arg) for arg in args]
            return _PLAIN[name](*(arg if arg.imag else arg.real for arg in args))
        if name[:3] in _RECIPROCALS:
            return divide(1, self._apply(_RECIPROCALS[name[:3]] + name[3:], first))
        if name[1:4] in _RECIPROCALS:
            return self._apply(f"a{_RECIPROCALS[name[1:4]]}{name[4:]}", divide(1, first))
        return self._apply("log" if name == "ln" else name, first)

    def _apply(self, name: str, argument: Number) -> Number:
        if self.precise and name != "log" and abs(argument) > _MAX_LOG:
            raise OverflowError
        if name == "log" and not argument:
            raise Undefined("it takes the log of zero")
        try:
            result = getattr(self.library, name)(argument)
        except (ValueError, TypeError):
            result = None
        if result is None or (result.imag and not self.imaginary):
            raise Undefined(f"{name} is not defined there")
        return result if result.imag else result.real

    def _factorial(self, value: Number) -> Number:
        if value.imag or (value := value.real) < 0:
            raise Undefined("it takes the factorial of a negative number")
        if not value <= MAX_FACTORIAL:
            raise TooLarge("a factorial in it is too large")
        if value % 1:
            raise Undefined("it takes the factorial of a fraction")
        return math.factorial(int(value))


_PLAIN: dict[str, Callable[..., Number]] = {
    "abs": abs,
    "conj": lambda value: value.conjugate(),
    "floor": lambda value: int(value) - (value < int(value)),
    "ceil": lambda value: int(value) + (value > int(value)),
    "sign": lambda value: (value > 0) - (value < 0),
    "max": max,
    "min": min,
}


def _is_symbolic(value: Number) -> bool:
    return not hasattr(value, "imag")


def _bounded(value: Number) -> Number:
    kind = type(value)
    if kind is int:
        if value.bit_length() <= 2 * MAX_BITS:
            return value
    elif kind is not Fraction or (abs(value.numerator) | value.denominator) >> 2 * MAX_BITS == 0:
        return value
    raise TooLarge("a number in it is too large")


def snapped_sum(a: Number, b: Number) -> Number:
    """Adds, giving zero where floats cancel but for rounding, which would pass for a value."""
    total = a + b
    return 0 if type(total) in (float, complex) and abs(total) < 1e-12 * abs(a) else total


def divide(top: Number, bottom: Number) -> Number:
    if type(top) is int and type(bottom) is int:
        return Fraction(top, bottom) if top % bottom else top // bottom
    if type(top) is Fraction and type(bottom) not in EXACT_TYPES:
        return top * (1 / bottom)  # mpmath's numbers can't divide a fraction
    return _bounded(top / bottom)


def exact_root(value: Exact, degree: int) -> Exact | None:
    """Returns the positive rational whose `degree`-th power is `value`, if there is one."""
    if value <= 0 or degree > 64 or max(value.numerator, value.denominator) > 1e30:
        return None
    top, bottom = (round(part ** (1 / degree)) for part in (value.numerator, value.denominator))
    if top**degree == value.numerator and bottom**degree == value.denominator:
        root: Exact = divide(top, bottom)
        return root
    return None


def _precise(digits: int) -> Any:
    context = mpmath.MPContext()
    context.dps = digits
    return context


EXACT = Arithmetic(None)
# Each of these is indexed by whether imaginary results are allowed.
FLOATS = (Arithmetic(math), Arithmetic(cmath, imaginary=True))
SNAPPED = (Arithmetic(math, snap=True), Arithmetic(cmath, imaginary=True, snap=True))
PRECISE, VERY_PRECISE = (
    (Arithmetic(library), Arithmetic(library, imaginary=True))
    for library in (_precise(50), _precise(100))
)


def constant(node: Node) -> Number | None:
    """Returns the real value of an expression without letters: exact if it can be, else a float."""
    try:
        value = FLOATS[False].at(node, {})
    except (KeyError, Undefined, OverflowError):
        return None
    return None if isinstance(value, complex) or value != value else value
