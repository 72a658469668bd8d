"""Rewrites Unicode and LaTeX as the plain notation that the parser reads."""

import re
import unicodedata
from fractions import Fraction

from tutorloop.maths.nodes import MathsError, TooLarge

MAX_LENGTH = 2000

GREEK = {
    name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda').upper()}")
    for name in (
        "alpha", "beta", "gamma", "delta", "epsilon", "theta", "lambda", "mu", "rho", "sigma",
        "tau", "phi", "omega",
    )
}  # fmt: skip

_SYMBOLS = str.maketrans(
    dict.fromkeys("−–—‐‑‒", "-")
    | dict.fromkeys("×·⋅∙•∗✕", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("’‘′", "'")
    | dict.fromkeys("≤⩽≦", "<=")
    | dict.fromkeys("≥⩾≧", ">=")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\ufe0f", "")
    | {"≠": "!=", "≈": "=", "∞": "oo", "∅": "{}", "ℝ": "(-oo,oo)", "∧": " and ", "∨": " or "}
    | {"∛": "√[3]", "∜": "√[4]", "º": "°", "˚": "°", "ˆ": "^"}
)
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣ]+")
_SUBSCRIPT = re.compile("[₀-₉₊₋ₙₖᵢ]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")

_COMMANDS = (
    dict.fromkeys(("left", "right", "big", "Big", "bigl", "bigr", "displaystyle", "boxed"), "")
    | dict.fromkeys(("!", "(", ")", "[", "]"), "")
    | dict.fromkeys((",", ";", ":", " ", "quad", "qquad"), " ")
    | dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), "\\frac")
    | dict.fromkeys(("cdot", "times", "ast"), "*")
    | dict.fromkeys(("le", "leq", "leqslant"), "<=")
    | dict.fromkeys(("ge", "geq", "geqslant"), ">=")
    | dict.fromkeys(("ne", "neq"), "!=")
    | dict.fromkeys(("|", "vert", "lvert", "rvert", "mid"), "|")
    | dict.fromkeys(("dots", "ldots", "cdots"), "...")
    | dict.fromkeys(("emptyset", "varnothing"), "{}")
    | {"div": "/", "pm": "±", "mp": "∓", "lt": "<", "gt": ">", "approx": "=", "infty": "oo"}
    | {"cup": "∪", "in": "∈", "land": " and ", "lor": " or ", "sqrt": "√", "pi": "π"}
    | {"circ": "°", "degree": "°", "Omega": "Ω", "\\": ","}
    | {"lfloor": " floor(", "lceil": " ceil(", "rfloor": ")", "rceil": ")"}
    | {"{": "{", "}": "}", "%": "%", "$": "$"}
    | GREEK
)
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
_FUNCTION = re.compile(r"(arc)?(sin|cos|tan|sec|csc|cot)h?|ln|log|lg|exp|max|min")
_WRAPPER = re.compile(r"\\(?:text\w*|math(?:rm|it|bf)|mbox|operatorname)\s*\{([^{}]*)\}")
_MATRIX = re.compile(r"\\begin\{[bp]?matrix\}(.*?)\\end\{[bp]?matrix\}", re.S)
_BINOMIAL = re.compile(r"\\[dt]?binom\{([^{}]*)\}\{([^{}]*)\}")
_RECURRING = re.compile(r"(?<!\d)(\d{0,20})\.(\d{0,20})\\overline\{(\d{1,20})\}")
_SHORT_FRACTION = re.compile(r"\\frac\s*(\w|\{[^{}]*\})\s*(\w|(?=\{))")


def refuse_if_long(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"it is longer than {MAX_LENGTH:,} characters")


def plain(text: str) -> str:
    """Replaces LaTeX commands and look-alike characters. It is safe to apply twice."""
    refuse_if_long(text)
    if not text.isascii():
        text = _SUPERSCRIPT.sub(lambda found: f"^({found[0]})", text)
        text = _SUBSCRIPT.sub(lambda found: f"_({found[0]})", text)
        text = _VULGAR.sub(_vulgar_fraction, text)
        # Before folding for signs that it would destroy, and after for those that it makes.
        text = unicodedata.normalize("NFKC", text.translate(_SYMBOLS)).translate(_SYMBOLS)
    if "\\" in text:
        text = _MATRIX.sub(_matrix, text.replace("\\mathbb{R}", "(-oo,oo)"))
        text = _RECURRING.sub(_recurring, _BINOMIAL.sub(r" binomial(\1, \2)", text))
        text = _COMMAND.sub(_command, _WRAPPER.sub(r" \1 ", text))
        text = _SHORT_FRACTION.sub(_braced_fraction, text)
        text = text.replace("^{°}", "°").replace("^°", "°")
    return text.replace("{,}", ",").replace("$", "")


def _vulgar_fraction(found: re.Match[str]) -> str:
    top, bottom = unicodedata.normalize("NFKC", found[0]).split("⁄")
    return f"\\frac{{{top}}}{{{bottom}}}"


def _recurring(found: re.Match[str]) -> str:
    whole, fixed, block = found.groups()
    below = int("9" * len(block) + "0" * len(fixed))
    return f"({Fraction(f'{whole or 0}.{fixed}0') + Fraction(int(block), below)})"


def _matrix(found: re.Match[str]) -> str:
    rows = (row.replace("&", ", ") for row in found[1].split("\\\\") if row.strip())
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"


def _command(found: re.Match[str]) -> str:
    name = found[1]
    if name in _COMMANDS:
        return _COMMANDS[name]
    if _FUNCTION.fullmatch(name):
        return f" {name}"
    raise MathsError(f"I don't know the command \\{name}")


def _braced_fraction(found: re.Match[str]) -> str:
    parts = (part if part[:1] in ("{", "") else f"{{{part}}}" for part in found.groups())
    return "\\frac" + "".join(parts)
