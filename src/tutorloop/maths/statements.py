"""Compares equations, inequalities and systems by their solutions.

Along a line on which one letter varies, a statement can change from true to false only where one
of its relations is zero or undefined. So both statements are tried at those places and between
them, on lines through a few ordinary points and through the solutions of each system.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise, product

from tutorloop.maths.evaluate import EXACT, EXACT_TYPES, SNAPPED, Inexact, Number, Point
from tutorloop.maths.nodes import (
    IMAGINARY_UNIT,
    Budget,
    Node,
    TooLarge,
    Undefined,
    long_arithmetic,
    minus,
    variables,
    walk,
)
from tutorloop.maths.roots import as_rational, crossings, landmarks, polynomial_roots, real_value
from tutorloop.maths.systems import ordinary_point, solutions
from tutorloop.maths.values import generic_value, probe_points

_ALLOWED = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


def same_solutions(left: Node, right: Node, budget: Budget) -> bool:
    """Whether two statements, each of two-sided relations joined by `and` and `or`, agree."""
    if _alike(left, right, budget):
        return True
    trial = _Trial(left, right, budget)
    if not trial.imaginary:
        verdict = trial.agree()
        if verdict is not None:
            return verdict
        if not (variables(left) and variables(right)):
            return True
        # Neither has a real solution, but x² = -4 is still not x² = -9.
        trial.imaginary = True
    verdict = trial.agree()
    return not trial.scanned if verdict is None else verdict


def implies(left: Node, right: Node, budget: Budget) -> bool:
    """Whether every solution of `left` is one of `right`."""
    return all(b for a, b in _Trial(left, right, budget).truths() if a)


def _alike(left: Node, right: Node, budget: Budget) -> bool:
    """Whether they are the same relations, in any order and times any number. It is quick."""
    if left.op != right.op:
        return False
    if left.op == "rel":
        return left == right or _proportional(left, right, budget)
    rest = list(right.args)
    for part in left.args:
        twin = next((other for other in rest if _alike(part, other, budget)), None)
        if twin is None:
            return False
        rest.remove(twin)
    return not rest


def _proportional(left: Node, right: Node, budget: Budget) -> bool:
    nodes = walk(left, right)
    budget.spend(3 * len(nodes))
    names = sorted({node.text for node in nodes if node.op == "var"})
    if len(names) == 1 and any(n.op == "div" and n.args[1].op != "num" for n in nodes):
        return False  # the one solution might be a hole
    try:
        pairs = []
        for which in (0, 1):
            point = {name: generic_value(name, which) for name in names}
            sides = (left.args, right.args)
            pairs.append([EXACT.at(a, point) - EXACT.at(b, point) for a, b in sides])
        tolerance: Number = 0
    except Undefined:
        return False
    except (Inexact, TooLarge):
        if len(names) < 2:
            return False
        budget.spend(12 * len(nodes))
        gaps = minus(*left.args), minus(*right.args)
        probed = ([real_value(gap, point) for gap in gaps] for point in probe_points(names))
        pairs, tolerance = [pair for pair in probed if None not in pair], 1e-11
    if len(pairs) < (4 if tolerance else 2):
        return False
    a, b = pairs[0]
    if min(abs(a), abs(b)) <= tolerance:
        return False
    if left.text != (right.text if (a > 0) == (b > 0) else _FLIPPED[right.text]):
        return False
    return all(abs(c * b - d * a) <= tolerance * abs(c * b) for c, d in pairs[1:])


def _coincide(a: Number, b: Number) -> bool:
    if type(a) in EXACT_TYPES and type(b) in EXACT_TYPES:
        return bool(a == b)
    return bool(abs(a - b) <= 1e-11 * abs(a) or abs(a) + abs(b) < 1e-14)


class _Line:
    """One relation, seen along the line on which only `unknown` varies."""

    def __init__(self, relation: Node, unknown: str, base: Point, trial: "_Trial") -> None:
        self.gap = minus(*relation.args)
        self.unknown, self.base, self.trial = unknown, base, trial
        self.size = 3 * len(nodes := walk(relation)) + 4 * long_arithmetic(nodes)
        self.zeros: list[Number] = []
        self.poles: list[Number] = []
        self.marks: list[Number] = []
        self.ratio = None
        trial.budget.spend(4 * self.size)
        try:
            self.ratio = as_rational(self.gap, unknown, base, trial.budget, trial.imaginary)
        except Undefined:
            return
        if self.ratio:
            self.zeros = polynomial_roots(self.ratio.top, trial.budget)
            self.poles = polynomial_roots(self.ratio.bottom, trial.budget)
        else:
            trial.scanned = True
            self.marks = landmarks(self.gap, unknown, base, trial.budget)
            self.zeros = crossings(self._gap_at, self.marks)

    def _gap_at(self, x: float) -> float | None:
        self.trial.budget.spend(self.size // 2)
        return real_value(self.gap, {**self.base, self.unknown: x})

    def sign(self, x: Number) -> int | None:
        """Returns the sign of the left side less the right: None if undefined, 2 if not real."""
        self.trial.budget.spend(self.size + 4 * len(self.zeros))
        if any(_coincide(x, pole) for pole in self.poles):
            return None
        if any(_coincide(x, zero) for zero in self.zeros) or (self.ratio and not self.ratio.top):
            return 0
        try:
            gap = self._gap(x)
            if not self.ratio and gap and type(gap) not in EXACT_TYPES and self._is_noise(gap, x):
                return 0
        except (Undefined, OverflowError):
            return None
        if gap.imag:
            return 2
        return int(gap.real > 0) - int(gap.real < 0)

    def _gap(self, x: Number) -> Number:
        return SNAPPED[self.trial.imaginary].at(self.gap, {**self.base, self.unknown: x})

    def _is_noise(self, gap: Number, x: Number) -> bool:
        """Whether a float is zero but for rounding, being tiny beside the gap close by."""
        nearby = [self._gap_at(float(x.real) * step + 1e-9) or 0 for step in (0.9999, 1.0001)]
        return bool(abs(gap) <= 1e-7 * max(map(abs, nearby)))


class _Trial:
    def __init__(self, left: Node, right: Node, budget: Budget) -> None:
        self.left, self.right, self.budget = left, right, budget
        nodes = walk(left, right)
        self.relations = list(dict.fromkeys(node for node in nodes if node.op == "rel"))
        self.positions = {id(n): self.relations.index(n) for n in nodes if n.op == "rel"}
        self.names = sorted(variables(left, right)) or ["x"]
        self.imaginary = IMAGINARY_UNIT in nodes
        self.scanned = False

    def agree(self) -> bool | None:
        """Whether the statements agree at every place tried. None if neither was ever true."""
        seen = None
        for a, b in self.truths():
            if a != b:
                return False
            seen = seen or a or None
        return seen

    def truths(self) -> Iterator[tuple[bool, bool]]:
        """Yields what the two statements say at each place tried."""
        try:
            for base, unknown in self._directions():
                lines = [_Line(relation, unknown, base, self) for relation in self.relations]
                for x in self._places(lines):
                    signs = [line.sign(x) for line in lines]
                    yield self._holds(self.left, signs), self._holds(self.right, signs)
        except ArithmeticError:  # an overflow, or a division by what has underflowed
            raise TooLarge("a number in it is too large") from None

    def _places(self, lines: list[_Line]) -> list[Number]:
        found = [x for line in lines for x in (*line.zeros, *line.poles, *line.marks)]
        # Exact numbers come first, so that they stand for floats that coincide with them.
        found.sort(key=lambda x: type(x) not in EXACT_TYPES)
        self.budget.spend(2 * len(found) ** 2)
        places: list[Number] = []
        for x in found:
            if (self.imaginary or not x.imag) and not any(_coincide(x, y) for y in places):
                places.append(x)
        real = sorted(x for x in places if not x.imag) or [Fraction(3, 7)]
        between = [Fraction(3, 7) * low + Fraction(4, 7) * high for low, high in pairwise(real)]
        return [*places, *between, real[0] - abs(real[0]) - 1, real[-1] + abs(real[-1]) + 1]

    def _holds(self, statement: Node, signs: list[int | None]) -> bool:
        if statement.op == "rel":
            sign = signs[self.positions[id(statement)]]
            return sign in _ALLOWED[statement.text] or (sign == 2 and statement.text == "!=")
        parts = (self._holds(part, signs) for part in statement.args)
        return all(parts) if statement.op == "and" else any(parts)

    def _directions(self) -> Iterator[tuple[Point, str]]:
        """Yields the lines to look along: a point on each, and the letter that varies."""
        first = ordinary_point(self.names, 0)
        yield from product([first], self.names)
        if len(self.names) == 1:
            return
        yield from product([ordinary_point(self.names, 1)], self.names)
        if not self.scanned:
            yield from product([ordinary_point(self.names, 2), *self._centres(first)], self.names)
        if any(node.op == "and" for node in walk(self.left, self.right)):
            yield from product(self._corners(first), self.names)
            tried = []
            for statement in (self.left, self.right):
                for point in solutions(statement, self.names, self.budget, self.imaginary):
                    if point not in tried:
                        tried.append(point)
                        yield point, self.names[0]

    def _centres(self, base: Point) -> Iterator[Point]:
        """Yields the centres of circles too small to meet a line, from their imaginary roots."""
        for relation in self.relations:
            centre = dict(base)
            for name in self.names:
                zeros = _Line(relation, name, centre, self).zeros
                if middle := next((x for x in zeros if x.imag), None):
                    centre[name] = Fraction(round(middle.real * 100), 100) + Fraction(1, 97)
            if centre != base and not self.imaginary:
                yield centre

    def _corners(self, base: Point) -> Iterator[Point]:
        """Yields points of the boxes marked out by inequalities in a single letter."""
        options = []
        for name in self.names:
            own = [r for r in self.relations if r.text != "=" and variables(r) == {name}]
            lines = [_Line(relation, name, base, self) for relation in own]
            options.append(self._places(lines) if lines else [base[name]])
        for values in islice(product(*options), 64):
            if (corner := dict(zip(self.names, values, strict=True))) != base:
                yield corner
