"""Writes an expression tree as plain text or LaTeX, with only the brackets that it needs."""

from tutorloop.maths.nodes import SUBSCRIPT, Node

_LIST, _OR, _AND, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_LEVELS = (
    {"list": _LIST, "or": _OR, "and": _AND, "rel": _RELATION}
    | dict.fromkeys(("add", "union", "mixed"), _SUM)
    | dict.fromkeys(("mul", "div", "neg", "pm"), _PRODUCT)
    | dict.fromkeys(("pow", "percent", "degree"), _POWER)
)
_TEXT = {"pi": "π", "inf": "∞", "<=": "≤", ">=": "≥", "!=": "≠"}
_LATEX = {
    "pi": r"\pi ", "inf": r"\infty ", "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "∈": r"\in",
    "±": r"\pm ", "∓": r"\mp ", "×": r"\times", "∪": r"\cup", "%": r"\%", "°": r"^\circ ",
    "{": r"\{", "}": r"\}", "and": r"\text{ and }", "or": r"\text{ or }",
}  # fmt: skip


def to_text(node: Node) -> str:
    """Writes text that `parse` reads back to the same value."""
    return _Printer(latex=False).write(node)


def to_latex(node: Node) -> str:
    return _Printer(latex=True).write(node).strip()


class _Printer:
    def __init__(self, *, latex: bool) -> None:
        self.latex = latex

    def sign(self, name: str) -> str:
        return (_LATEX if self.latex else _TEXT).get(name, name)

    def around(self, opener: str, inner: str, closer: str) -> str:
        opener, closer = self.sign(opener), self.sign(closer)
        if self.latex and r"\frac" in inner:
            return rf"\left{opener}{inner}\right{closer}"
        return opener + inner + closer

    def part(self, node: Node, level: int, *, signed: bool = True) -> str:
        """Writes the node as an operand that must bind at least as tightly as `level`."""
        text = self.write(node)
        if _LEVELS.get(node.op, _ATOM) < level or not (signed or _is_unsigned(node)):
            return self.around("(", text, ")")
        return text

    def commas(self, node: Node) -> str:
        return ", ".join(self.part(arg, _OR) for arg in node.args)

    def write(self, node: Node) -> str:
        op, args = node.op, node.args
        if op == "num":
            digits, _, exponent = node.text.lower().partition("e")
            return rf"{digits} \times 10^{{{exponent}}}" if exponent and self.latex else node.text
        if op == "var":
            return rf"\,\text{{{node.text}}}" if self.latex and node.text[1:] else node.text
        if op == "const":
            return self.sign(node.text)
        if op in ("neg", "pm"):
            return self.sign(node.text or "-") + self.part(args[0], _PRODUCT, signed=False)
        if op == "add":
            return self.part(args[0], _PRODUCT) + "".join(map(self.term, args[1:]))
        if op == "mul":
            return self.product(args)
        if op == "div":
            if self.latex:
                return rf"\frac{{{self.write(args[0])}}}{{{self.write(args[1])}}}"
            return f"{self.part(args[0], _PRODUCT)}/{self.part(args[1], _POWER)}"
        if op == "pow":
            exponent = f"{{{self.write(args[1])}}}" if self.latex else self.part(args[1], _ATOM)
            return f"{self.part(args[0], _ATOM)}^{exponent}"
        if op in ("percent", "degree"):
            return self.part(args[0], _ATOM) + self.sign("%" if op == "percent" else "°")
        if op == "mixed":
            return " ".join(map(self.write, args))
        if op in ("call", "apply"):
            return self.call(node)
        if op == "rel":
            signs = ["", *(f" {self.sign(sign)} " for sign in node.text.split())]
            return "".join(s + self.part(arg, _SUM) for s, arg in zip(signs, args, strict=True))
        if op in ("set", "brackets"):
            pair = node.text or "{}"
            return self.around(pair[0], self.commas(node), pair[1])
        if op == "list":
            return self.commas(node)
        joint = f" {self.sign('∪' if op == 'union' else op)} "
        return joint.join(self.part(arg, _LEVELS[op] + 1) for arg in args)

    def term(self, node: Node) -> str:
        sign = "+"
        if node.op in ("neg", "pm"):
            sign, node = node.text or "-", node.args[0]
        return f" {self.sign(sign)} {self.part(node, _PRODUCT, signed=False)}"

    def product(self, factors: tuple[Node, ...]) -> str:
        text = self.part(factors[0], _PRODUCT)
        if not self.latex and "/" in text and text[0] != "(":
            text = f"({text})"
        for factor in factors[1:]:
            right = self.part(factor, _PRODUCT if self.latex else _POWER, signed=False)
            # Side by side, these would read as one number, one word, or a function's argument.
            clash = right[0] in "0123456789." or right.startswith(r"\frac")
            if not self.latex:
                clash |= right[0] == "e" and text[-1].isdecimal() and right[1:2] != "^"
                clash |= right[0] == "(" and text[-1] in "afghu"
                clash |= (text[-1] + right[0]).lower() in ("pi", "ln", "in", "or", "oo", "mu")
                clash |= factor.op == "call" and text[-1].isalpha()
                clash |= "|" in right and "|" in text
            text += f" {self.sign('×')} {right}" if clash else right
        return text

    def call(self, node: Node) -> str:
        """Writes a call, and each argument only once, or nesting would take exponential time."""
        name = node.text
        if name == "factorial":
            return self.part(node.args[0], _ATOM + (node.args[0].text == name)) + "!"
        first, *rest = (self.part(arg, _OR) for arg in node.args)
        if name == "abs" and (self.latex or "|" not in first):
            return self.around("|", first, "|")
        if self.latex and name in ("sqrt", "root"):
            degree = f"[{rest[0]}]" if name == "root" else ""
            return rf"\sqrt{degree}{{{first}}}"
        if name == "log" and len(node.args) == 2 and self.latex:
            return rf"\log_{{{rest[0]}}}" + self.around("(", first, ")")
        if node.op == "apply" and node.value == SUBSCRIPT:
            return f"{name}_{{{first}}}" if self.latex or first[1:] else f"{name}_{first}"
        if self.latex and node.op == "call":
            name = rf"\operatorname{{{name}}}"
        return name + self.around("(", ", ".join([first, *rest]), ")")


def _is_unsigned(node: Node) -> bool:
    while node.op in ("mul", "div"):
        node = node.args[0]
    return node.op not in ("neg", "pm")
