"""The expression tree, and the errors of reading and evaluating one."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from msgspec import Struct

Exact = int | Fraction


class MathsError(ValueError):
    """Maths that cannot be used. The message is a clause that a student can read."""


class TooLarge(MathsError):
    """Maths that is past a limit on size or work."""


class Undefined(MathsError):
    """Maths that has no value, such as 1/0."""


class Node(Struct, frozen=True, gc=False):
    """One node of an expression.

    | op | text | args |
    | --- | --- | --- |
    | num | the digits as typed | |
    | var, const | the name | |
    | add, mul | | two or more; `a - b` is `add(a, neg(b))` |
    | div, pow | | two |
    | neg, percent, degree | | one |
    | pm | `±` or `∓` | one |
    | mixed | | the whole part and the fraction |
    | call | a built-in function | its arguments |
    | apply | any other function or sequence: `f(x)`, `a_n` | its arguments |
    | rel | the signs between the args, joined by spaces | two or more |
    | brackets | the two brackets, such as `(]` | the items of a tuple, interval or matrix |
    | and, or, list, set, union | | the items |
    """

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""
    value: Exact = 0


COLLECTIONS = frozenset({"and", "or", "list", "set", "union", "brackets"})
SUBSCRIPT = 1  # the `value` of an `apply` that was written `a_n` rather than `a(n)`
STRUCTURES = COLLECTIONS | {"rel"}
IMAGINARY_UNIT = Node("const", (), "i")


def number(value: Exact) -> Node:
    """Returns a rational as people write it: a whole number or a fraction, with its sign."""
    if value < 0:
        return Node("neg", (number(-value),))
    if value.denominator != 1:
        return Node("div", (number(value.numerator), number(value.denominator)))
    return Node("num", (), str(value), int(value))


def variable(name: str) -> Node:
    return Node("var", (), name)


def minus(left: Node, right: Node) -> Node:
    return Node("add", (left, Node("neg", (right,))))


def relation(left: Node, sign: str, right: Node) -> Node:
    return Node("rel", (left, right), sign)


def walk(*roots: Node) -> list[Node]:
    nodes = list(roots)
    for node in nodes:
        if node.args:
            nodes += node.args
    return nodes


def variables(*roots: Node) -> set[str]:
    return {node.text for node in walk(*roots) if node.op == "var"}


def rewrite(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """Replaces each outermost node for which `change` returns something."""
    changed = change(node)
    if changed is not None:
        return changed
    if not node.args:
        return node
    return Node(node.op, tuple([rewrite(arg, change) for arg in node.args]), node.text, node.value)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    return rewrite(node, lambda part: values.get(part.text) if part.op == "var" else None)


def long_arithmetic(nodes: list[Node]) -> int:
    """Returns the extra work, in a budget's units, of nodes that may make very long numbers."""
    costs = {"factorial": 40, "binomial": 250}
    return sum(
        costs.get(node.text, 0) if node.op == "call" else 60 * (not 0 < node.args[1].value < 20)
        for node in nodes
        if node.op == "call" or (node.op == "pow" and not variables(node))
    )


class Budget:
    """Bounds the work of one comparison by counting, so a verdict never depends on the clock."""

    def __init__(self) -> None:
        self.left = 90_000  # in visits to a node, each about a quarter of a microsecond

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise TooLarge("it is too complicated for me to check")
