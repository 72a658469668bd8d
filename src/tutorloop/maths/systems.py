"""Finds solutions of simultaneous equations, by elimination."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations, product

from tutorloop.maths.evaluate import EXACT_TYPES, FLOATS, Number, Point, divide
from tutorloop.maths.nodes import (
    Budget,
    Node,
    TooLarge,
    Undefined,
    minus,
    number,
    substitute,
    variables,
    walk,
)
from tutorloop.maths.roots import as_rational, crossings, landmarks, polynomial_roots, real_value

_ORDINARY: tuple[list[Number], ...] = (
    [37, 53, 71, 29, 83, 47],
    [Fraction(top, 23) for top in (11, -14, 8, 19, -5, 16)],
    [-41, -59, 67, -31, -79, 43],
)


def ordinary_point(names: list[str], which: int) -> dict[str, Number]:
    """Returns values that no question is likely to treat as special."""
    values = _ORDINARY[which]
    return {name: values[at % 6] + at // 6 for at, name in enumerate(names)}


def solutions(statement: Node, names: list[str], budget: Budget, imaginary: bool) -> list[Point]:
    """Returns each isolated solution of the statement's equations, and a sample of any others."""
    solver = _Solver(names, budget, imaginary)
    systems = (gaps for gaps in _systems(statement, budget) if len(gaps) > 1)
    return [{**solver.ordinary, **found} for gaps in systems for found in solver.solve(gaps, {})]


def _systems(statement: Node, budget: Budget) -> list[list[Node]]:
    """Returns the alternatives that `or` offers, each as expressions that must be zero."""
    if statement.op == "rel":
        return [[minus(*statement.args)] if statement.text == "=" else []]
    parts = [_systems(part, budget) for part in statement.args]
    if statement.op == "or":
        return [system for part in parts for system in part]
    systems = []
    for choice in product(*parts):
        budget.spend(100)
        systems.append([gap for system in choice for gap in system])
    return systems


class _Solver:
    def __init__(self, names: list[str], budget: Budget, imaginary: bool) -> None:
        self.ordinary = ordinary_point(names, 0)
        self.budget, self.imaginary = budget, imaginary

    def solve(self, gaps: list[Node], known: Point, *, reduced: bool = False) -> Iterator[Point]:
        """Yields candidates for the points where every gap is zero. The caller tests them."""
        self.budget.spend(10 * len(walk(*gaps)))
        free = {gap: sorted(variables(gap) - known.keys()) for gap in gaps}
        gaps = sorted((gap for gap in gaps if free[gap]), key=lambda gap: len(free[gap]))
        if not gaps:
            yield known
        elif len(free[gaps[0]]) == 1 or len(gaps) == 1:
            name, *others = free[gaps[0]]
            known = {**known, **{other: self.ordinary[other] for other in others}}
            for root in self._roots(gaps[0], name, known):
                yield from self.solve(gaps[1:], {**known, name: root})
        elif linear := self._linear(gaps, free, known):
            yield from self._substitute(*linear, gaps, known)
        elif not reduced and (simpler := self._reduce(gaps, free, known)):
            yield from self.solve(simpler, known, reduced=True)
        else:
            raise TooLarge("I can't solve those equations to check them")

    def _polynomial(self, gap: Node, name: str, known: Point) -> list[Number] | None:
        """Returns the numerator's coefficients in `name`, with other letters' values ordinary."""
        self.budget.spend(10 * len(walk(gap)))
        try:
            point = {**self.ordinary, **known}
            ratio = as_rational(gap, name, point, self.budget, self.imaginary)
        except Undefined:
            return [1]
        return ratio.top if ratio else None

    def _roots(self, gap: Node, name: str, known: Point) -> list[Number]:
        coefficients = self._polynomial(gap, name, known)
        if coefficients is None:
            self.budget.spend(150 * len(walk(gap)))
            marks = landmarks(gap, name, known, self.budget)
            return [*marks, *crossings(lambda x: real_value(gap, {**known, name: x}), marks)]
        if not coefficients:
            return [self.ordinary[name]]
        found = polynomial_roots(coefficients, self.budget)
        return [root for root in found if self.imaginary or not root.imag]

    def _linear(
        self, gaps: list[Node], free: dict[Node, list[str]], known: Point
    ) -> tuple[Node, str] | None:
        for gap in gaps:
            below = variables(*(node.args[1] for node in walk(gap) if node.op == "div"))
            for name in free[gap]:
                if name not in below and len(self._polynomial(gap, name, known) or ()) == 2:
                    return gap, name
        return None

    def _substitute(self, gap: Node, name: str, gaps: list[Node], known: Point) -> Iterator[Point]:
        at_zero, at_one = (substitute(gap, {name: number(x)}) for x in (0, 1))
        slope = minus(at_zero, at_one)
        others = [other for other in gaps if other is not gap]
        value = Node("div", (at_zero, slope))
        if (steady := self._steady(slope, known)) is not None:
            value = Node("div", (at_zero, number(steady)))  # keeps the tree small
        for found in self.solve([substitute(other, {name: value}) for other in others], known):
            point = {**self.ordinary, **found}
            try:
                yield {**point, name: FLOATS[self.imaginary].at(value, point)}
            except Undefined:
                continue
        if steady is None:  # where the slope is zero, the letter is not tied down
            yield from self.solve([slope, at_zero, *others], known, reduced=True)

    def _steady(self, node: Node, known: Point) -> Number | None:
        """Returns the exact value of an expression in which the letters cancel."""
        points = ({**ordinary_point(list(self.ordinary), which), **known} for which in (0, 2))
        try:
            a, b = (FLOATS[self.imaginary].at(node, point) for point in points)
        except Undefined:
            return None
        return a if a == b and type(a) in EXACT_TYPES else None

    def _reduce(
        self, gaps: list[Node], free: dict[Node, list[str]], known: Point
    ) -> list[Node] | None:
        """Cancels the highest power of a letter between two equations."""
        for first, second in combinations(gaps, 2):
            for name, other in permutations(free[first], 2):
                a, b = (self._polynomial(gap, name, known) for gap in (first, second))
                if a and b and len(a) == len(b) and type(k := divide(b[-1], a[-1])) in EXACT_TYPES:
                    rest = minus(second, Node("mul", (number(k), first)))
                    moved = {**known, other: self.ordinary[other] + 1}
                    if len(self._polynomial(rest, name, moved) or a) < len(a):
                        if len(self._polynomial(rest, name, known) or ()) < 2:
                            rest = substitute(rest, {name: number(1)})
                        return [rest, *(gap for gap in gaps if gap is not second)]
        return None
