"""Fills `@{…}` in lesson text, with the signs and brackets that a teacher would write."""

import re
from functools import lru_cache

from tutorloop.course.findings import Mistake
from tutorloop.course.parameters import Values, compute
from tutorloop.display.render import MATHS
from tutorloop.marking.keys import Rules
from tutorloop.maths import to_latex, to_text
from tutorloop.maths.evaluate import constant

_SLOT = re.compile(r"(?<!\\)@\{([^{}]*)(\})?")
_COMMA = ", comma"
_ROUNDING = re.compile(
    r"(.*?), *(\d{1,2}) *(?:decimal |significant )?(place|figure)s? *", re.I | re.S
)
# An operator counts only after an operand, so that a dash or a bullet is left alone.
_ADDS = re.compile(r"(?<=[\w)}\]])( ?)\+( ?)$")
_NEEDS_BRACKETS = re.compile(r"(?:[\w)}\]] ?[-−×·÷*]|[(=$][-−]|\\(?:times|cdot|div)) ?$")
_IN_MATHS_BEFORE = re.compile(r"[\d)] *$|(?<![a-zA-Z\\])[a-zA-Z]+ *$|^ *[-−] *$")
_IN_MATHS_AFTER = re.compile(r" *(?:[a-zA-Z(]|\\(?:left|sqrt|pi|sin|cos|tan|ln|log|theta))")
_IN_TEXT_AFTER = re.compile(r"[a-fi-km-rt-z]\b(?!/)|\(")  # not units such as 1g or 1s


def fill(source: str, values: Values) -> str:
    return _fill(source, tuple(values.items())) if "@{" in source else source


def with_commas(number: str, *, latex: bool) -> str:
    return re.sub(r"(\d+)\.(\d+)", r"\\text{\1,\2}" if latex else r"\1,\2", number)


def ask_for_commas(source: str) -> str:
    """Marks each `@{…}` to be shown with a decimal comma."""
    return _SLOT.sub(lambda slot: f"@{{{slot[1]}{_COMMA}}}" if slot[2] else slot[0], source)


@lru_cache(maxsize=8192)
def _fill(source: str, pairs: tuple[tuple[str, str], ...]) -> str:
    values = dict(pairs)
    # A slot looks like a digit while maths is told from money, as in "$@{a} and $@{b}".
    masked = re.sub(r"(?<=\S\$)@(?=\{)", "0", source)
    spans = [found.span() for found in MATHS.finditer(masked)]
    text, end = "", 0
    for slot in _SLOT.finditer(source):
        if not slot[2]:
            raise Mistake("An “@{” is not closed.", "End it with “}”, like @{a + d}.")
        text += source[end : slot.start()]
        end = slot.end()
        in_maths = any(start < slot.start() < stop for start, stop in spans)
        text = _append(text, _shown(slot[1], values, in_maths), source[end:], in_maths)
    return text + source[end:]


def _shown(formula: str, values: Values, in_maths: bool) -> str:
    if formula.endswith(_COMMA):
        return with_commas(_shown(formula.removesuffix(_COMMA), values, in_maths), latex=in_maths)
    rules = None
    if found := _ROUNDING.fullmatch(formula):
        formula, count = found[1], int(found[2])
        rules = Rules(places=count) if found[3].lower() == "place" else Rules(figures=count)
    node = compute(formula, values)
    value = constant(node)
    if rules or type(value) is float:
        return f"{(rules or Rules(figures=4)).rounded(value):f}"
    return to_latex(node) if in_maths else to_text(node)


def _append(text: str, shown: str, rest: str, in_maths: bool) -> str:
    negative = shown.startswith("-")
    before = text[-12:]
    if in_maths and before.endswith(("^", "_")):
        return f"{text}{{{shown}}}"
    beside = bool(_IN_MATHS_BEFORE.search(before)) if in_maths else before[-1:].isdecimal()
    is_base = rest.startswith(("^", "²", "³"))
    compound = negative or "/" in shown or "frac" in shown
    multiplied = beside and not before.rstrip().endswith(("-", "−"))
    if (compound and is_base) or (multiplied and in_maths):
        return f"{text}({shown})"
    if negative and (beside or _NEEDS_BRACKETS.search(before)):
        return f"{text}({shown})"
    if negative and _ADDS.search(before):
        cut = len(text) - len(before)
        text, shown = text[:cut] + _ADDS.sub(r"\1-\2", before), shown[1:]
    if shown in ("1", "-1") and (_IN_MATHS_AFTER if in_maths else _IN_TEXT_AFTER).match(rest):
        return text + shown[:-1]
    return text + shown
