"""Finds the numbers and the sums in ordinary prose."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from tutorloop.marking.spoken import number_words
from tutorloop.maths import MathsError, parse
from tutorloop.maths.evaluate import constant

MAX_TEXT = 20_000  # characters that are read
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_TERM = rf"\(*{_NUMBER}%?\)*"
_SUM = rf"{_TERM}(?: ?[-+*/^] ?{_TERM}){{1,20}}"
_UNIT = r"(?: ?[a-z]{2,}(?:/[a-z]+)?){0,3}"
_SPOKEN = {
    r"\bplus\b|\badded to\b": "+",
    r"\bminus\b|\btake away\b|[−–]": "-",
    r"\btimes\b(?= ?\(?\d)|\bmultiplied by\b|[×·]|\\times|\\cdot": " * ",
    r"(?<=[\d)a-z%]) x (?=[\d(.])|(?<=[\d)])x(?=[\d(])|(?<=%) of (?=\d)": " * ",
    r"\bdivided by\b|÷|\\div": "/",
    r"\bmultiply(?:ing)? ([\d.]+) (?:by|and|with) (?=\d)": r"\1 * ",
    r"\bdivid(?:e|ing) ([\d.]+) by (?=\d)": r"\1 / ",
    r"\badd(?:ing)? ([\d.]+) (?:and|to) (?=\d)": r"\1 + ",
    r"\b(?:subtract|subtracting|take|taking) ([\d.]+) (?:away )?from (\d+(?:\.\d+)?)": r"\2 - \1",
    r"\bequals\b|\bis equal to\b": "=",
    r"\ba dozen\b": "12",
    r"<<[^<>]{0,200}>>|[$£€*]{2}|[$£€]|(?<=\d),(?=\d{3}(?!\d))": "",
}


class Calculation(NamedTuple):
    operands: tuple[float, ...]
    value: float  # that the left side really has
    stated: float
    places: int  # to which it is stated

    @property
    def holds(self) -> bool:
        """Whether it is right, allowing for rounding and for a share given as a percentage."""
        values = (self.value, self.value * 100)
        if not self.places and self.value % 1 == 0:  # there is nothing to round
            return self.stated in values
        return any(abs(value - self.stated) < 10**-self.places for value in values)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Returns the text in lower case, with numbers as digits and operations as signs."""
    text = unicodedata.normalize("NFKC", text[:MAX_TEXT].replace("½", " 1/2"))
    text = text.casefold().replace("⁄", "/")
    text = "".join(str(unicodedata.decimal(c, c)) for c in text if unicodedata.category(c) != "Cf")
    text = number_words(re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text))
    for pattern, sign in _SPOKEN.items():
        text = re.sub(pattern, sign, text)
    return re.sub(r"[^\S\n]+", " ", text)


def value_of(expression: str) -> float | None:
    surplus = expression.count("(") - expression.count(")")
    expression = expression.replace("(", "", max(surplus, 0))[: len(expression) + min(surplus, 0)]
    with suppress(MathsError, OverflowError, TypeError):
        if (value := constant(parse(expression))) is not None:
            return round(float(value), 6)
    return None


def numbers_in(text: str) -> list[float]:
    return [round(float(found), 6) for found in re.findall(_NUMBER, plain(text))]


def quantities_in(story: str) -> list[str]:
    """Returns a story's figures as written, each with the word that it counts."""
    small = (
        "a an and are as at by each every for from if in into is it more of on or per so than that"
        " the then to was were when with"
    )
    found = re.findall(r"([$£€]?\d+(?:[,./:]\d+)*%?)(?: ([a-z]+)\b)?", story[:MAX_TEXT])
    counted = (
        f"{figure} {word}" if figure[0].isdecimal() and word not in small.split() else figure
        for figure, word in found
    )
    return list(dict.fromkeys(map(str.strip, counted)))


def sums_in(text: str) -> list[float]:
    """Returns the values of expressions such as 9 × 2, whether or not it works them out."""
    return [value for value in map(value_of, re.findall(_SUM, _bare(text))) if value is not None]


def _bare(text: str) -> str:
    """Drops the units inside a sum, as in "3 boxes * 4 pens = 12"."""
    return re.sub(rf"(?<=\d){_UNIT}(?= ?[-+*/=] ?\(?[\d.])", "", plain(text))


def has_false_sum(text: str) -> bool:
    return not all(calculation.holds for calculation in calculations_in(text))


def calculations_in(text: str) -> Iterator[Calculation]:
    """Yields whole calculations, so not the "2 + 1 = 9" of "x * 2 + 1 = 9" or "2 + 1 = 9 - 6"."""
    text = _bare(text)
    for found in re.finditer(rf"({_SUM}) ?(?:=|is|makes|gives) ?(-?{_NUMBER})", text):
        before, after = text[: found.start()][-12:].rstrip(), text[found.end() :][:4]
        if re.search(r"[-+*/^(\d]$|\d%? of$", before) or re.match(r" ?[-+*/^(]|[a-z]\b| \d", after):
            continue
        if (value := value_of(found[1])) is not None:
            places = len(found[2].partition(".")[2])
            yield Calculation(tuple(numbers_in(found[1])), value, float(found[2]), places)
