"""Compares explicit and recursive definitions of a sequence, by their terms."""

from msgspec import Struct

from tutorloop.maths.evaluate import constant
from tutorloop.maths.nodes import (
    Budget,
    Node,
    minus,
    number,
    rewrite,
    substitute,
    variable,
    variables,
    walk,
)
from tutorloop.maths.values import same_value

_TERMS_COMPARED = 7


class Sequence(Struct, frozen=True):
    """A definition `name(index + shift) = rule`, which holds after the starting terms."""

    name: str
    index: str
    shift: int
    rule: Node
    starts: dict[int, Node]

    @property
    def recursive(self) -> bool:
        return any(self.is_term(node) for node in walk(self.rule))

    def is_term(self, node: Node) -> bool:
        return node.op == "apply" and node.text == self.name and len(node.args) == 1

    def terms(self, first: int, last: int, budget: Budget) -> list[Node] | None:
        """Returns terms `first` to `last`, or None if the definition does not give them all."""
        known = dict(self.starts)
        begin = min(known, default=first) if self.recursive else first
        budget.spend(10 * max(last - begin, 0))
        for position in range(begin, last + 1):
            if position not in known:
                rule = substitute(self.rule, {self.index: number(position - self.shift)})
                term = rewrite(rule, lambda node: self._look_up(node, known))
                nodes = walk(term)
                budget.spend(3 * len(nodes))
                if any(map(self.is_term, nodes)):
                    return None
                value = constant(term)
                known[position] = term if value is None or type(value) is float else number(value)
        return [known[at] for at in range(first, last + 1)] if begin <= first else None

    def _look_up(self, node: Node, known: dict[int, Node]) -> Node | None:
        return known.get(_whole(node.args[0]) or 0) if self._is_placed(node) else None

    def _is_placed(self, node: Node) -> bool:
        return self.is_term(node) and _whole(node.args[0]) is not None


def _whole(node: Node) -> int | None:
    value = constant(node)
    return int(value) if value is not None and abs(value) < 1e6 and value % 1 == 0 else None


def as_sequence(node: Node) -> Sequence | None:
    """Returns the sequence that `node` defines, such as `a(1) = 3, a(n) = a(n-1) + 2`."""
    starts: dict[int, Node] = {}
    rules, names = [], set()
    for part in node.args if node.op in ("list", "and") else (node,):
        if part.op != "rel":
            return None
        if part.text in (">", ">=") and part.args[0].op == "var":
            continue  # "for n > 1"
        term, value = part.args[0], part.args[-1]
        if term.op != "apply":
            term, value = value, term
        if part.text != "=" or term.op != "apply" or len(term.args) != 1:
            return None
        names.add(term.text)
        if (position := _whole(term.args[0])) is None:
            rules.append((term.args[0], value))
        elif starts.setdefault(position, value) != value:
            return None
    if len(rules) != 1 or len(names) != 1 or len(letters := variables(rules[0][0])) != 1:
        return None
    (place, rule), index = rules[0], letters.pop()
    shift, following = (_whole(substitute(place, {index: number(x)})) for x in (0, 1))
    if shift is None or following != shift + 1:
        return None
    return Sequence(names.pop(), index, shift, rule, starts)


def same_sequence(key: Sequence, reply: Sequence, budget: Budget) -> bool:
    """Whether two definitions give the same terms, whatever letters they use."""
    if not (key.starts or reply.starts):
        return same_value(_general_term(key), _general_term(reply), budget)
    first = min(key.starts, default=1)
    last = max([first, *key.starts, *reply.starts]) + _TERMS_COMPARED
    left, right = key.terms(first, last, budget), reply.terms(first, last, budget)
    if left is None or right is None:
        return False
    pairs = zip(map(terms_as_letters, left), map(terms_as_letters, right), strict=True)
    return all(same_value(a, b, budget) for a, b in pairs)


def _general_term(sequence: Sequence) -> Node:
    index = minus(variable("n"), number(sequence.shift))
    rule = substitute(sequence.rule, {sequence.index: index})
    return terms_as_letters(
        rewrite(rule, lambda n: Node(n.op, n.args, "") if sequence.is_term(n) else None)
    )


def terms_as_letters(node: Node) -> Node:
    """Makes each `f(x)` or `a_n` a letter of its own, shared by those with equal arguments."""

    def letter(part: Node) -> Node | None:
        if part.op != "apply":
            return None
        marks = []
        for arg in map(terms_as_letters, part.args):
            point = {name: number(1009 + sum(map(ord, name)) ** 2) for name in variables(arg)}
            value = constant(substitute(arg, point))
            marks.append(repr(arg) if value is None else str(value))
        return variable(f"{part.text}({', '.join(marks)})")

    return rewrite(node, letter)
