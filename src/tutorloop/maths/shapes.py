"""Tells kinds of answer apart, and reads one as another: `x = 2 or 3` as `{2, 3}`, and so on."""

from itertools import product

from tutorloop.maths.nodes import (
    COLLECTIONS,
    STRUCTURES,
    MathsError,
    Node,
    TooLarge,
    number,
    relation,
    rewrite,
    walk,
)

_INFINITY = Node("const", (), "inf")
_JOINED = ("list", "and", "or")


def is_statement(node: Node) -> bool:
    """Whether it is true or false, rather than a value or a collection of values."""
    if node.op in _JOINED and node.args:
        rest = (is_statement(part) or part.op not in STRUCTURES for part in node.args[1:])
        return is_statement(node.args[0]) and all(rest)
    return node.op == "rel"


def is_several(node: Node) -> bool:
    return any(part.op in COLLECTIONS or part.op == "pm" for part in walk(node))


def signs_taken(node: Node) -> list[Node]:
    """Returns the values that ± stands for. The signs are independent, unless a ∓ pairs them."""
    signs = [part.text for part in walk(node) if part.op == "pm"]
    if not signs:
        return [node]
    if len(signs) > 4:
        raise TooLarge("it has too many ± signs")
    choices = list(product("±∓", repeat=len(signs)))
    return [_take(node, list(c)) for c in ([choices[0], choices[-1]] if "∓" in signs else choices)]


def _take(node: Node, choices: list[str]) -> Node:
    def choose(part: Node) -> Node | None:
        if part.op != "pm":
            return None
        positive = choices.pop() == part.text
        inner = rewrite(part.args[0], choose)
        return inner if positive else Node("neg", (inner,))

    return rewrite(node, choose)


def items(node: Node) -> list[Node]:
    """Returns the values of a finite collection, or the value itself."""
    parts = node.args if node.op in ("set", *_JOINED) else (node,)
    return [value for part in parts for value in signs_taken(part)]


def solved(node: Node) -> tuple[Node, Node] | None:
    """Returns the subject and its value, for `x = 3`, `x = 2 or 3`, `x = 1, y = 2` and the like."""
    if node.op == "rel":
        return _solved_relation(node)
    if node.op not in _JOINED or not (first := solved(node.args[0])):
        return None
    pairs = [solved(part) if is_statement(part) else (first[0], part) for part in node.args]
    found = [pair for pair in pairs if pair]
    if len(found) < len(pairs):
        return None
    subjects = {subject for subject, _ in found}
    if len(subjects) == 1:
        return first[0], Node("or", tuple(value for _, part in found for value in items(part)))
    values = walk(*(value for _, value in found))
    if node.op == "or" or len(subjects) < len(found) or not subjects.isdisjoint(values):
        return None
    if any(part.op in STRUCTURES or part.op == "pm" for part in (*subjects, *values)):
        return None
    names, parts = zip(*sorted(found, key=lambda pair: repr(pair[0])), strict=True)
    return Node("brackets", names, "()"), Node("brackets", parts, "()")


def solved_value(node: Node) -> Node:
    """Returns the 3 of `x = 3`. Anything that is not solved stays as it is."""
    pair = solved(node)
    return pair[1] if pair else node


def _solved_relation(node: Node) -> tuple[Node, Node] | None:
    if node.text not in ("=", "∈"):
        return None
    for subject, value in (node.args, node.args[::-1]):
        names = subject.args if subject.op == "brackets" else (subject,)
        named = all(name.op in ("var", "apply") for name in names)
        if named and set(names).isdisjoint(walk(value)):
            return subject, value
    return None


def as_logic(node: Node) -> Node:
    """Returns a statement as two-sided relations joined by `and` and `or`."""
    if node.op != "rel":
        pair = solved(node) if node.op != "and" or node.args[-1].op != "rel" else None
        if pair and pair[1].op == "or":
            return Node("or", tuple(as_logic(relation(pair[0], "=", x)) for x in pair[1].args))
        if node.op not in _JOINED:
            raise MathsError("part of it is not an equation or inequality")
        return Node("or" if node.op == "or" else "and", tuple(map(as_logic, node.args)))
    if len(node.args) > 2:
        links = zip(node.args, node.text.split(), node.args[1:], strict=False)
        return Node("and", tuple(as_logic(relation(*link)) for link in links))
    left, right = node.args
    if left.op == right.op == "brackets" and len(left.args) == len(right.args):
        pairs = zip(left.args, right.args, strict=True)
        return Node("and", tuple(as_logic(relation(a, node.text, b)) for a, b in pairs))
    if node.text == "∈" or (node.text == "=" and right.op in STRUCTURES):
        return membership(left, right)
    if left.op in STRUCTURES or right.op in STRUCTURES:
        raise MathsError("a list stands where a number should be")
    if node.text not in ("=", "!=") and _INFINITY in walk(node):
        low, high = node.args if "<" in node.text else node.args[::-1]
        holds = high == _INFINITY or low == Node("neg", (_INFINITY,))
        return relation(number(0), "=" if holds else "!=", number(0))
    options = signs_taken(node)
    return node if len(options) == 1 else Node("and" if node.text == "!=" else "or", tuple(options))


def is_region(node: Node) -> bool:
    """Whether it can be read as a set of numbers."""
    if node.op in ("union", "or"):
        return all(is_region(part) or part.op not in STRUCTURES for part in node.args)
    fits = node.op == "set" or (node.op == "brackets" and len(node.args) == 2)
    return fits and not any(part.op in STRUCTURES for part in node.args)


def membership(subject: Node, region: Node) -> Node:
    """Returns the statement that `subject` lies in a set, an interval or a union of them."""
    if subject.op in STRUCTURES or (region.op in STRUCTURES and not is_region(region)):
        raise MathsError("I expected a set or an interval")
    if region.op == "brackets":
        signs = ("<" if bracket in "()" else "<=" for bracket in region.text)
        return as_logic(Node("rel", (region.args[0], subject, region.args[1]), " ".join(signs)))
    if region.op in STRUCTURES:
        return Node("or", tuple(membership(subject, part) for part in region.args))
    return as_logic(relation(subject, "=", region))
