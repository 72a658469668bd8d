"""A Pratt parser from tokens to an expression tree."""

import re
from fractions import Fraction
from itertools import pairwise

from tutorloop.maths.nodes import STRUCTURES, SUBSCRIPT, MathsError, Node, TooLarge, number, rewrite
from tutorloop.maths.notation import plain
from tutorloop.maths.tokens import END, TRIG, ParseContext, Token, resolve_spellings, tokenize

MAX_DEPTH = 60
MAX_DIGITS = 400

_LIST, _OR, _AND, _RELATION, _UNION, _SUM, _PRODUCT, _POWER = range(1, 9)
_STARTS = frozenset({"num", "mixed", "var", "const", "function", "frac", "(", "[", "{", "|"})
_POWERS = (
    {",": _LIST, "or": _OR, "and": _AND, "∪": _UNION}
    | dict.fromkeys(("=", "<", "<=", ">", ">=", "!=", "∈"), _RELATION)
    | dict.fromkeys("+-±∓", _SUM)
    | dict.fromkeys(("*", "/", *_STARTS), _PRODUCT)
    | dict.fromkeys("^!%°", _POWER)
)
_JOINS = {_LIST: "list", _OR: "or", _AND: "and", _UNION: "union"}
_AROUND_A_SET = frozenset({"end", ",", "(", ")", "{", "}", "∪", "∈", "="})
_ARGUMENTS = {"log": (1, 2), "root": (2,), "binomial": (2,), "max": range(2, 9), "min": range(2, 9)}
_USUAL_FUNCTION = re.compile(r"(?<![a-zA-Z])([fg])(?=\()")
_TERM = r"\((?:[a-z]|\d+|[nk] ?[-+] ?\d)\)"
_USUAL_TERM = re.compile(rf"(?<![a-zA-Z])([ahu])(?={_TERM})")
_DEFINED = re.compile(rf"(?:^|,|;|and )\s*([a-zA-Z])(?={_TERM}\s*=)")
_NO_CONTEXT = ParseContext()


def parse(text: str, context: ParseContext = _NO_CONTEXT) -> Node:
    """Reads plain text, Unicode or LaTeX. Raises `MathsError`, saying what could not be read."""
    text = resolve_spellings(plain(text), context)
    tokens = tokenize(text, context)
    parser = _Parser(tokens, _functions(text, tokens, context))
    node = parser.expression(0)
    if parser.kind != "end":
        raise parser.unexpected()
    return node


def _functions(text: str, tokens: list[Token], context: ParseContext) -> frozenset[str]:
    """Returns the letters that name a function or sequence: `f(x)` applies, `x(x+1)` multiplies."""
    if "(" not in text or context.units:
        return context.functions
    defined = set(_DEFINED.findall(text)) if "=" in text else set()
    likely = {*_USUAL_FUNCTION.findall(text), *_USUAL_TERM.findall(text)} - context.parameters
    if not (defined or likely):
        return context.functions
    bare = {a[1] for a, b in pairwise(tokens) if a[0] == "var" and b[0] not in ("(", "_")}
    letters = context.variables | (bare - context.parameters)
    return context.functions | ((defined | likely) - letters)


class _Parser:
    def __init__(self, tokens: list[Token], functions: frozenset[str]) -> None:
        self.tokens = tokens
        self.functions = functions
        self.at = 0
        self.kind = tokens[0][0]
        self.depth = 0
        self.in_bars = False

    def take(self) -> str:
        if self.kind == "end":
            raise self.unexpected()
        text = self.tokens[self.at][1]
        self.at += 1
        self.kind = self.tokens[self.at][0]
        return text

    def peek(self, offset: int) -> Token:
        at = self.at + offset
        return self.tokens[at] if 0 <= at < len(self.tokens) else END

    def close(self, *brackets: str) -> str:
        if self.kind not in brackets:
            if self.kind == "end":
                raise MathsError(f"a closing “{brackets[0]}” is missing")
            raise self.unexpected()
        return self.take()

    def unexpected(self) -> MathsError:
        if self.kind != "end":
            return MathsError(f"I didn't expect the “{self.peek(0)[1]}”")
        if self.at == 0:
            return MathsError("there is nothing to read")
        return MathsError(f"something is missing after the “{self.peek(-1)[1]}”")

    def expression(self, floor: int) -> Node:
        """Reads as far as the operators bind tighter than `floor`."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLarge("it is nested too deeply")
        left = self.operand()
        while (power := _POWERS.get(self.kind, 0)) > floor:
            if power == _PRODUCT:
                if self.kind == "|" and self.in_bars:
                    break
                left = self.product(left)
            elif power == _SUM:
                left = self.sum(left)
            elif power == _POWER:
                left = self.postfix(left)
            elif power == _RELATION:
                left = self.relation(left)
            else:
                left = self.joined(left, power)
        self.depth -= 1
        return left

    def value(self, floor: int) -> Node:
        return _value(self.expression(floor))

    def sum(self, first: Node) -> Node:
        terms = [_value(first)]
        while _POWERS.get(self.kind) == _SUM:
            sign = self.take()
            terms.append(_signed(sign, self.value(_SUM)))
        return Node("add", tuple(terms))

    def product(self, first: Node) -> Node:
        factors = [_value(first)]
        while _POWERS.get(kind := self.kind) == _PRODUCT and not (kind == "|" and self.in_bars):
            if kind in ("*", "/"):
                self.take()
            elif kind in ("num", "mixed") and self.peek(-1)[0] in ("num", "mixed"):
                raise MathsError(f"there is no sign between {self.peek(-1)[1]} and {self.take()}")
            factor = self.value(_PRODUCT)
            if kind == "/":
                factors = [Node("div", (_product(factors), factor))]
            else:
                factors.append(factor)
        return _product(factors)

    def postfix(self, left: Node) -> Node:
        sign = self.take()
        if sign == "^":
            return Node("pow", (_value(left), self.value(_PRODUCT)))
        if sign == "!":
            if self.kind == "!":
                raise self.unexpected()
            return Node("call", (_value(left),), "factorial")
        return Node("percent" if sign == "%" else "degree", (_value(left),))

    def relation(self, first: Node) -> Node:
        sides, signs = [first], []
        while _POWERS.get(self.kind) == _RELATION:
            signs.append(self.take())
            sides.append(self.expression(_RELATION))
        if any(side.op in ("rel", "and", "or") for side in sides):
            raise MathsError("an equation is inside another one")
        return Node("rel", tuple(sides), " ".join(signs))

    def joined(self, first: Node, power: int) -> Node:
        items, op = [first], _JOINS[power]
        while _POWERS.get(self.kind) == power:
            self.take()
            if power == _LIST and self.kind in ("and", "or"):  # "1, 2, and 3"
                op = "or" if self.take() == "or" else op
            items.append(self.expression(power))
        if op == "list" and items[-1].op in ("and", "or") and items[-1].args[0].op != "rel":
            last = items.pop()  # "1, 2 or 3"
            return Node("or" if last.op == "or" else op, (*items, *last.args))
        return Node(op, tuple(items))

    def operand(self) -> Node:
        kind = self.kind
        if kind == "num":
            whole = _number(self.take())
            return self.after_whole_number(whole) if self.kind == "frac" else whole
        if kind == "var":
            return self.name(self.take())
        if kind in ("(", "["):
            return self.brackets()
        if kind in ("-", "+", "±", "∓"):
            self.take()
            return _signed(kind, self.value(_PRODUCT))
        if kind == "const":
            return Node("const", (), self.take())
        if kind == "function":
            return self.call(self.take())
        if kind == "mixed":
            whole, top, bottom = map(_number, re.findall(r"\d+", self.take()))
            return Node("mixed", (whole, Node("div", (top, bottom))))
        if kind == "frac":
            self.take()
            return Node("div", (self.atom(), self.atom()))
        if kind == "{":
            return self.braces()
        if kind == "|":
            return Node("call", (_value(self.enclosed("|")[0]),), "abs")
        raise self.unexpected()

    def after_whole_number(self, whole: Node) -> Node:
        """Reads `2\\frac{1}{2}` as mixed, but not `4\\frac{x}{4}` or `4\\frac{3}{2}`."""
        top, bottom = self.peek(2)[1], self.peek(5)[1]
        proper = top.isdecimal() and bottom.isdecimal() and int(top) < int(bottom)
        if proper and whole.text.isdecimal() and self.peek(3)[0] == self.peek(6)[0] == "}":
            return Node("mixed", (whole, self.operand()))
        return whole

    def atom(self) -> Node:
        """Reads one subscript or LaTeX argument: a group, a number or a letter."""
        if self.kind in ("{", "("):
            return _value(self.enclosed("}" if self.kind == "{" else ")")[0])
        if self.kind in ("var", "const"):
            return Node(self.kind, (), self.take())
        if self.kind == "num":
            return _number(self.take())
        raise self.unexpected()

    def enclosed(self, *closers: str) -> tuple[Node, str]:
        outside, self.in_bars = self.in_bars, self.take() == "|"
        inner = self.expression(0)
        self.in_bars = outside
        return inner, self.close(*closers)

    def name(self, name: str) -> Node:
        if self.kind == "_":
            self.take()
            return Node("apply", (self.atom(),), name, SUBSCRIPT)
        if self.kind == "(" and name in self.functions:
            return Node("apply", self.arguments(), name)
        return Node("var", (), name)

    def arguments(self) -> tuple[Node, ...]:
        inner, _ = self.enclosed(")")
        return tuple(map(_value, inner.args if inner.op == "list" else (inner,)))

    def brackets(self) -> Node:
        opener = self.kind
        inner, closer = self.enclosed(*(")]" if opener == "(" else "])"))
        pair = opener + closer
        if pair in ("(]", "[)") and (inner.op != "list" or len(inner.args) != 2):
            raise MathsError(f"the “{opener}” is closed by a “{closer}”")
        return Node("brackets", inner.args, pair) if inner.op == "list" else inner

    def braces(self) -> Node:
        before = self.peek(-1)[0]
        if self.peek(1)[0] == "}":
            self.take()
            self.take()
            return Node("set")
        if self.peek(1)[0] == "var" and self.peek(2)[0] in ("|", ":") and before != "frac":
            self.take()  # set-builder notation stands for its condition
            self.take()
            self.kind = "{"
            self.tokens[self.at] = ("{", "{")
            return self.enclosed("}")[0]
        inner, _ = self.enclosed("}")
        if inner.op == "list":
            return Node("set", inner.args)
        # LaTeX also groups with braces, as in {(-1)}^n.
        is_set = before in _AROUND_A_SET and self.kind in _AROUND_A_SET and before != "="
        return Node("set", (inner,)) if is_set else inner

    def call(self, name: str) -> Node:
        extra = self.base(name)
        exponent = None
        if self.kind == "^":
            self.take()
            negative = self.kind == "-" and self.take()
            exponent = _signed("-" if negative else "+", self.atom())
            if exponent == number(-1) and name[:3] in TRIG:
                name, exponent = f"a{name}", None
        args = self.arguments() if self.kind == "(" else (self.bare_argument(name),)
        args += extra
        if name == "cbrt":
            name, args = "root", (*args, number(3))
        elif name == "sqrt" and extra:
            name = "root"
        elif name in TRIG:
            args = tuple(rewrite(arg, _radians) for arg in args)
        if len(args) not in _ARGUMENTS.get(name, (1,)):
            raise MathsError(f"{name} has the wrong number of things in its brackets")
        node = Node("call", args, name)
        return Node("pow", (node, exponent)) if exponent else node

    def base(self, name: str) -> tuple[Node, ...]:
        """Reads the 3 of `sqrt[3]{x}`, `log_3(x)` or `log3(x)`."""
        if name == "sqrt" and self.kind == "[":
            return (_value(self.enclosed("]")[0]),)
        if name == "log" and self.kind == "_":
            self.take()
            return (self.atom(),)
        if name == "log" and self.kind == "num" and self.peek(1)[0] == "(":
            return (self.atom(),)
        return ()

    def bare_argument(self, name: str) -> Node:
        """Reads an argument without brackets: all of `2x` in `sin 2x`, but only the 2 in `√2x`."""
        if self.kind == "{":
            return self.atom()
        factors = [self.value(_PRODUCT)]
        while name not in ("sqrt", "cbrt") and self.kind in ("var", "const"):
            factors.append(self.value(_PRODUCT))
        return _product(factors)


def _value(node: Node) -> Node:
    if node.op in STRUCTURES:
        if node.op == "set" and len(node.args) == 1:
            return _value(node.args[0])
        raise MathsError("a list or an equation stands where a number should be")
    return node


def _signed(sign: str, node: Node) -> Node:
    if sign == "+":
        return node
    return Node("neg", (node,)) if sign == "-" else Node("pm", (node,), sign)


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Node("mul", tuple(factors))


def _radians(node: Node) -> Node | None:
    if node.op != "degree":
        return None
    return Node("div", (Node("mul", (node.args[0], Node("const", (), "pi"))), number(180)))


def _number(text: str) -> Node:
    if len(text) > MAX_DIGITS:
        raise TooLarge("a number in it is too long")
    if text.isdecimal():
        return Node("num", (), text, int(text))
    digits, _, exponent = text.lower().partition("e")
    whole, _, decimals = digits.partition(".")
    shift = int(exponent or 0) - len(decimals)
    if abs(shift) > MAX_DIGITS:
        raise TooLarge("a number in it is too large")
    top = int(whole + decimals)
    value = Fraction(top * 10 ** max(shift, 0), 10 ** max(-shift, 0))
    return Node("num", (), text, value.numerator if value.denominator == 1 else value)
