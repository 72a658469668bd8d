"""Decides whether two expressions have the same value wherever both are defined."""

import random
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from tutorloop.maths.evaluate import (
    EXACT,
    EXACT_TYPES,
    FLOATS,
    PRECISE,
    VERY_PRECISE,
    Inexact,
    Number,
    Point,
)
from tutorloop.maths.nodes import (
    IMAGINARY_UNIT,
    Budget,
    Node,
    TooLarge,
    Undefined,
    long_arithmetic,
    walk,
)
from tutorloop.maths.roots import landmarks


@lru_cache(maxsize=1024)
def generic_value(name: str, which: int = 0) -> int:
    """Returns a large whole number for a letter, where unequal polynomials hardly ever agree."""
    return random.Random(f"{name}:{which}").randrange(2**30, 2**31)


@lru_cache(maxsize=64)
def _probes(count: int) -> list[list[Number]]:
    """Returns values for `count` letters: every mix of signs, small and large, and whole ones."""
    source = random.Random(count)
    rows: list[list[Number]] = [
        [source.uniform(0.2, 3) * (-1) ** (row >> column % 3) for column in range(count)]
        for row in range(8)
    ]
    for low, high in ((0.05, 0.9), (3, 12), (-12, -3), (20, 90), (-90, -20), (-0.9, -0.05)):
        rows.append([source.uniform(low, high) for _ in range(count)])
    # (-1)^n and n! exist only at whole numbers, of either parity and in either order.
    for first, stride in ((2, 3), (3, 4), (23, -3), (30, -7), (5, 1), (-3, 5), (-4, -1)):
        rows.append([first + stride * column for column in range(count)])
    return rows


def probe_points(names: list[str]) -> Iterator[Point]:
    for row in _probes(len(names)):
        yield dict(zip(names, row, strict=True))


def same_value(left: Node, right: Node, budget: Budget, nodes: list[Node] | None = None) -> bool:
    """Whether two expressions have the same value. `nodes` is all of theirs, if already walked."""
    nodes = nodes or walk(left, right)
    budget.spend(len(nodes))
    point = {node.text: generic_value(node.text) for node in nodes if node.op == "var"}
    try:
        return bool(EXACT.at(left, point) == EXACT.at(right, point))
    except Undefined:
        return False
    except Inexact:
        pass
    except TooLarge:
        if not point:
            raise
    pair = _Pair(left, right, nodes, budget)
    # Imaginary values count if an answer has i in it, or if no real value could be compared.
    for imaginary in (True,) if IMAGINARY_UNIT in nodes else (False, True):
        verdict = pair.agree_everywhere(sorted(point), imaginary)
        if verdict is not None:
            return verdict
    if pair.refusal:
        raise pair.refusal
    return False


class _Pair:
    def __init__(self, left: Node, right: Node, nodes: list[Node], budget: Budget) -> None:
        self.left, self.right, self.budget = left, right, budget
        self.size = len(nodes) + 8 * sum(node.op in ("call", "pow") for node in nodes)
        self.size += long_arithmetic(nodes)
        self.refusal: TooLarge | None = None

    def agree_everywhere(self, names: list[str], imaginary: bool) -> bool | None:
        """Whether they agree at every point tried. None if too few could be compared."""
        agreed = 0
        for point in self._points(names):
            try:
                if not self._agree(point, imaginary):
                    return False
                agreed += 1
            except Undefined:
                continue
            except (TooLarge, OverflowError) as error:
                self.budget.spend(0)
                large = TooLarge("a number in it is too large")
                self.refusal = error if isinstance(error, TooLarge) else large
        return True if agreed >= (2 if names else 1) else None

    def _points(self, names: list[str]) -> Iterator[Point]:
        if not names:
            yield {}
            return
        yield from probe_points(names)
        # Corners and narrow domains, such as those of |x - 500|, lie where no fixed probe does.
        base = next(probe_points(names))
        for name in names[:3]:
            marks = landmarks(Node("list", (self.left, self.right)), name, base, self.budget)
            if any(marks):
                edges = [marks[0] - 1.7, *marks, marks[-1] + 1.7]
                for low, high in pairwise(map(float, edges)):
                    for share in (0.31, 0.73):
                        yield {**base, name: low + share * (high - low)}

    def _agree(self, point: Point, imaginary: bool) -> bool:
        self.budget.spend(self.size)
        try:
            a, b = (FLOATS[imaginary].at(side, point) for side in (self.left, self.right))
            if type(a) in EXACT_TYPES and type(b) in EXACT_TYPES:
                return bool(a == b)
            if not point and float("inf") in (abs(a), abs(b)):
                return bool(a == b)
            if point and abs(a - b) < 1e-12 * abs(a):
                return True
        except OverflowError:
            pass
        return self._agree_precisely(point, imaginary)

    def _agree_precisely(self, point: Point, imaginary: bool) -> bool:
        """Whether any gap is only rounding, which shrinks when the precision doubles."""
        gaps = []
        for arithmetic in (PRECISE[imaginary], VERY_PRECISE[imaginary]):
            self.budget.spend(8 * self.size)
            convert = arithmetic.library.convert
            at = {name: x if type(x) is int else convert(x) for name, x in point.items()}
            a, b = (convert(arithmetic.at(side, at)) for side in (self.left, self.right))
            gaps.append(abs(a - b))
            if gaps[-1] <= abs(a) * 1e-40:
                return True
        return bool(gaps[1] < gaps[0] * 1e-10)
