"""Decides whether a reply has the same value or the same solutions as a key, of any kind."""

from collections.abc import Callable

from tutorloop.maths.evaluate import Number, constant
from tutorloop.maths.nodes import STRUCTURES, Budget, Node, relation, variable, variables, walk
from tutorloop.maths.sequences import as_sequence, same_sequence, terms_as_letters
from tutorloop.maths.shapes import as_logic, is_region, is_statement, items, membership, solved
from tutorloop.maths.statements import same_solutions
from tutorloop.maths.values import same_value

# Says whether a reply's number (second) is near enough to the key's (first).
Tolerance = Callable[[Number, Number], bool]

_NOT_PLAIN = STRUCTURES | {"pm", "apply"}
_MEMBER = variable("member")


def same(
    key: Node, reply: Node, near: Tolerance | None = None, budget: Budget | None = None
) -> bool:
    """Whether a reply equals a key. Raises `MathsError` if comparing them takes too much work."""
    if key == reply:
        return True
    comparison = _Comparison(near, budget or Budget())
    nodes = walk(key, reply)
    ops = {node.op for node in nodes}
    if ops.isdisjoint(_NOT_PLAIN) and not near:
        return same_value(key, reply, comparison.budget, nodes)
    if "apply" in ops:
        left, right = as_sequence(key), as_sequence(reply)
        if left and right:
            return same_sequence(left, right, comparison.budget)
        if (left and left.recursive and left.starts) or (right and right.starts):
            return False
        key, reply = terms_as_letters(key), terms_as_letters(reply)
    return comparison.answers(key, reply)


def conclusion(node: Node, budget: Budget) -> Node:
    """Returns what equals signs arrive at: 7 for `3+4 = 7`, and `x = 7` for `x = 3+4 = 7`."""
    if node.op != "rel" or set(node.text) - {"=", " "}:
        return node
    first, before, last = node.args[0], node.args[-2], node.args[-1]
    named = first.op in ("var", "apply")
    if (named and len(node.args) == 2) or not (
        same(before, last, budget=budget) or rounds_to(before, last)
    ):
        return node
    return relation(first, "=", last) if named else last


def rounds_to(exact: Node, rounded: Node) -> bool:
    digits = rounded.args[0] if rounded.op == "neg" else rounded
    a, b = constant(exact), constant(rounded)
    if a is None or b is None or "." not in digits.text:
        return False
    return bool(abs(a - b) * 10 ** len(digits.text.partition(".")[2]) <= 0.5)


class _Comparison:
    def __init__(self, near: Tolerance | None, budget: Budget) -> None:
        self.near, self.budget = near, budget

    def values(self, key: Node, reply: Node) -> bool:
        if self.near and (a := constant(key)) is not None and (b := constant(reply)) is not None:
            return a == b or self.near(a, b)
        return same_value(key, reply, self.budget)

    def answers(self, key: Node, reply: Node) -> bool:
        self.budget.spend(20)
        key_states, reply_states = is_statement(key), is_statement(reply)
        if key_states and reply_states:
            return self.statements(key, reply)
        if not (key_states or reply_states):
            return self.collections(key, reply)
        statement, other = (key, reply) if key_states else (reply, key)
        if pair := solved(statement):
            return self.answers(pair[1], reply) if key_states else self.answers(key, pair[1])
        if is_region(other) and len(names := variables(statement)) == 1:
            inside = membership(variable(names.pop()), other)
            return same_solutions(as_logic(statement), inside, self.budget)
        return False

    def statements(self, key: Node, reply: Node) -> bool:
        if self.near or key.op != "rel" or reply.op != "rel" or key.args[0] == reply.args[0]:
            left, right = solved(key), solved(reply)
            if left and right and left[0] == right[0]:
                return self.answers(left[1], right[1])
        return same_solutions(as_logic(key), as_logic(reply), self.budget)

    def collections(self, key: Node, reply: Node) -> bool:
        ops = (key.op, reply.op)
        if "union" in ops or ("brackets" in ops and "or" in ops and "list" not in ops):
            if is_region(key) and is_region(reply):
                left, right = (membership(_MEMBER, region) for region in (key, reply))
                return same_solutions(left, right, self.budget)
            return False
        if key.op == "brackets":
            fits = reply.op == "brackets" and reply.text == key.text
            # Without its brackets, a pair is a point rather than an interval.
            bare = reply.op == "list" and (key.text == "()" or len(key.args) > 2)
            return (fits or bare) and self.in_order(key.args, reply.args)
        if key.op in ("list", "and"):
            fits = reply.op in ("list", "and", "or") or reply.text in ("()", "[]")
            return fits and self.in_order(key.args, reply.args)
        wanted, given = items(key), items(reply)
        if wanted == [key] and given == [reply]:
            return reply.op != "brackets" and self.values(key, reply)
        if wanted == [key] and reply.op == "set" and len(given) != 1:
            return False
        matches = [[self.answers(a, b) for b in given] for a in wanted]
        all_used = all(any(row[at] for row in matches) for at in range(len(given)))
        return all(map(any, matches)) and all_used

    def in_order(self, wanted: tuple[Node, ...], given: tuple[Node, ...]) -> bool:
        return len(wanted) == len(given) and all(map(self.answers, wanted, given))
