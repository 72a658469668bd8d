"""Splits plain notation into tokens, and settles what its commas, spaces and letters mean."""

import re
from functools import lru_cache

from msgspec import Struct

from tutorloop.maths.nodes import MathsError, TooLarge
from tutorloop.maths.notation import GREEK

MAX_TOKENS = 400


class ParseContext(Struct, frozen=True):
    """What a reader knows beforehand. It never holds a value, so a value never picks a reading."""

    several: bool = False  # a list or set is expected, so `1,5` is two numbers
    variables: frozenset[str] = frozenset()  # so `x(3)` multiplies
    functions: frozenset[str] = frozenset()  # so `b(n-1)` does not
    parameters: frozenset[str] = frozenset()  # an author's own names, such as `mass`
    units: bool = False  # a run of letters is one name, such as `kg`


TRIG = ("sin", "cos", "tan", "sec", "csc", "cot")
_CIRCULAR = (*TRIG, *(f"{name}h" for name in TRIG))
FUNCTIONS = (
    {name: name for name in (*_CIRCULAR, "sqrt", "cbrt", "ln", "log", "exp", "abs")}
    | {prefix + name: f"a{name}" for name in _CIRCULAR for prefix in ("a", "arc")}
    | {"cosec": "csc", "cosech": "csch", "arsinh": "asinh", "arcosh": "acosh", "artanh": "atanh"}
)
# These are also words or likely products, so they count only before a bracket.
BRACKETED = {
    name: name for name in ("floor", "ceil", "max", "min", "sign", "root", "binomial", "conj")
} | {"ceiling": "ceil", "sgn": "sign", "factorial": "factorial", "lg": "log", "comb": "binomial"}

# A token is its kind and its text. The kind of a sign is the sign.
Token = tuple[str, str]
END: Token = ("end", "")

_SIGNS = {sign: sign for sign in "+-*/^_()[]{}|,=<>!%°±∓∪∈:"} | {
    "**": "^", "<=": "<=", ">=": ">=", "=<": "<=", "!=": "!=", "<>": "!=", "=/=": "!=", "==": "=",
    "+/-": "±", ";": ",", "&": "and", "&&": "and", "\\frac": "frac", "and": "and", "or": "or",
}  # fmt: skip
_KNOWN: dict[str, Token] = (
    {text: (kind, kind) for text, kind in _SIGNS.items()}
    | {name: ("function", meaning) for name, meaning in (FUNCTIONS | BRACKETED).items()}
    | {name: ("var", letter) for name, letter in GREEK.items()}
    | dict.fromkeys(("oo", "inf", "infinity"), ("const", "inf"))
    | dict.fromkeys(("pi", "π"), ("const", "pi"))
    | {"√": ("function", "sqrt"), "in": ("∈", "∈")}
)

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+(?![.0-9]))?"
_MIXED = r"[0-9]+ +[0-9]+ ?/ ?[0-9]+(?![.0-9^])"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DOTTED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+,\d+")
_COMMA_RUN = re.compile(r"[(\[{]|[)\]}]|(?<![\d.])\d[\d.]*(?:,\d[\d.]*)+")
_SPACED = re.compile(r"(?<![\d.^_/])[1-9]\d{0,2}(?: \d{3})+(?![\d/])")
_BARE_LIST = re.compile(r"-?[\d.]+(?:/\d+)?(?: +-?[\d.]+(?:/\d+)?)+")
_TIMES = re.compile(r"(?<=\d) ?[xX] ?(?=\d)|(?<=[\d)]) [xX] (?=[\d(])")
_ROWS = re.compile(r"\[([^\[\];]+, [^\[\];]+(?:;[^\[\];]+)+)\]")  # [1, 2; 3, 4]
_NEXT_EQUATION = re.compile(
    r"(=[^=,;]*?[\d)]) +(?=[a-zA-Z](?:[\dn]|_\S+?|\([^()]*\))? *=)"
)  # x=1 y=2
_UNION = re.compile(r"(?<=[)\]}])\s*(?:[Uu]|union)\s*(?=[(\[{])")
_LEADING_PLUS_MINUS = re.compile(r"(^|=)\s*\+-")
_DIGIT_AFTER_LETTER = re.compile(r"(?<![^\W\d_])([a-df-zA-DF-Z])(\d+)")


def tokenize(text: str, context: ParseContext) -> list[Token]:
    if len(found := _pattern(context.parameters, context.units).findall(text)) > MAX_TOKENS:
        raise TooLarge("it is too long")
    tokens: list[Token] = []
    for item in found:
        if item in _SIGNS:
            tokens.append(_KNOWN[item])
        elif item[0] in "0123456789." and item != ".":
            tokens.append(("mixed" if "/" in item else "num", item))
        elif item in context.parameters:
            tokens.append(("var", item))
        elif item.isalpha() and (len(item) == 1 or context.units):
            tokens.append(_letters(item, context))
        elif token := _KNOWN.get(item.lower()):
            tokens.append(token)
        else:
            raise MathsError(f"I don't know what “{item}” means here")
    tokens.append(END)
    return tokens


def _letters(name: str, context: ParseContext) -> Token:
    if context.units:
        return _KNOWN[name] if name in ("pi", "π", "sqrt", "and", "or") else ("var", name)
    if name in "eiπ":
        return ("const", "pi" if name == "π" else name)
    return ("var", name)


@lru_cache(maxsize=512)
def _pattern(parameters: frozenset[str], units: bool) -> re.Pattern[str]:
    def either(names: set[str]) -> str:
        return "|".join(map(re.escape, sorted(names, key=lambda name: (-len(name), name))))

    names = (
        r"[^\W\d_]+"
        if units
        else rf"(?=[^\W\d_]{{2}})(?i:{either({*FUNCTIONS, *GREEK, 'pi'} - {'mu'})}"
        rf"|(?:{either(set(BRACKETED))})(?=\()"
        r"|(?<![a-z])(?:and|or|in|oo|infinity|inf|mu)(?![a-z]))"
    )
    long = {name for name in parameters if len(name) > 1}
    own = rf"(?<![^\W\d_])(?:{either(long)})(?![^\W\d_])|" if long else ""
    return re.compile(rf"{_MIXED}|{_NUMBER}|{own}{names}|\*\*|[<>!=]=|=<|<>|=/=|\+/-|&&|\\frac|\S")


def resolve_spellings(text: str, context: ParseContext) -> str:
    """Rewrites the spellings whose meaning depends on what is expected."""
    text = text.strip()
    if ";" in text and (matrix := _ROWS.fullmatch(text)):
        text = f"[[{matrix[1].replace(';', '], [')}]]"
    if context.several and text.count("=") > 1:
        text = _NEXT_EQUATION.sub(r"\1, ", text)
    if "," in text:
        text = _join_commas(text, context.several)
    if " " in text:
        if context.several and _BARE_LIST.fullmatch(text):
            return ", ".join(text.split())
        text = _SPACED.sub(lambda found: found[0].replace(" ", ""), text)
    if "x" not in context.variables and "x" in text.lower():
        text = _TIMES.sub("*", text)
    if "u" in text.lower():
        text = _UNION.sub("∪", text)
    if "+-" in text:
        text = text.replace("+-", "±") if context.several else _LEADING_PLUS_MINUS.sub(r"\1±", text)
    for name in context.functions:
        text = _restore_subscripts(text, name)
    if not (context.parameters or context.units) and (found := _DIGIT_AFTER_LETTER.search(text)):
        letter, digits = found.groups()
        if letter not in context.variables and text[found.end() :].lstrip().startswith("="):
            return resolve_spellings(
                text.replace(found[0], f"{letter}_{digits}"), context
            )  # a5 = 14
        raise MathsError(f"“{found[0]}” could be {letter}^{digits} or {digits}{letter}")
    return text


def _join_commas(text: str, several: bool) -> str:
    """Makes one number of `1,234` and `1,5`, except in brackets or where commas part a list."""
    depth = 0

    def join(found: re.Match[str]) -> str:
        nonlocal depth
        run = found[0]
        if len(run) == 1:
            depth += 1 if run in "([{" else -1
            return run
        alone = ";" in text or (depth == 0 and not several)
        if _GROUPED.fullmatch(run) and (alone or (depth == 0 and ", " in text)):
            return run.replace(",", "")
        if alone and (_DOTTED.fullmatch(run) or (run.count(",") == 1 and "." not in run)):
            return run.replace(".", "").replace(",", ".")
        return run

    return _COMMA_RUN.sub(join, text)


def _restore_subscripts(text: str, name: str) -> str:
    """Rewrites a sequence's terms that are typed as `a1`, `an` and `an-1`."""
    text = re.sub(rf"(?<![a-zA-Z]){name}(\d+|n)(?![a-zA-Z])", rf"{name}_\1", text)
    # `a_n = a_n-1 + 2` would be circular, so the -1 belongs in the subscript.
    if re.search(rf"{name}_n\s*=.*{name}_n-\d", text):
        return re.sub(rf"{name}_n(-\d)", rf"{name}_(n\1)", text)
    return re.sub(rf"{name}_n\+1(?=\s*=)", f"{name}_(n+1)", text)
