"""Tells the maths in a reply from the words around it."""

import re
import unicodedata
from typing import NamedTuple

from msgspec import Struct

from tutorloop.marking.spoken import symbolic
from tutorloop.maths import ParseContext
from tutorloop.maths.notation import GREEK
from tutorloop.maths.tokens import BRACKETED, FUNCTIONS
from tutorloop.maths.units import is_unit


class Expecting(Struct, frozen=True):
    """The type of a key, which is all that reading a reply may know of it."""

    context: ParseContext = ParseContext()
    single: bool = True  # one value, rather than a statement or a collection
    numeric: bool = False  # without letters
    factorial: bool | None = None  # whether "5!" is a factorial, if that is known


class Piece(NamedTuple):
    maths: bool
    text: str  # a stretch of maths, a lower-case word, or a punctuation mark


# Words short enough to pass for a product of letters.
_COMMON = frozenset(
    """ah am an as at aw be bc by do eh em er go ha he hi hm id if ig im in is it me mm my na no
    of oh ok on or ow pt so to ty uh um up ur us we ya ye yh yo add ago aim all and ans any are art
    bet bit boy but buy can cry cuz did dry err few fix for fry get got guy has hey hmm hot how idk
    ill imo isn its ive lol low not now one opt our out pls plz say see the try two umm use was way
    who why yep yes you also cant dont gets give just like nope okay sure than that then they what
    cost sing spin tank sect cosy most""".split()
)
_CONSTANTS = frozenset({"pi", "oo", "inf", "infinity", *GREEK})
_NAMES = re.compile("|".join(sorted({*FUNCTIONS, "pi", "theta"}, key=len, reverse=True)), re.I)
_OTHER_SCRIPT = re.compile("[^a-zA-ZÅα-ωΑ-Ω]")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_MAY_BE_PROSE = re.compile(r"[^-+*/^=<>()\[\]{}|_%.,\w ±∓√∪∈°\\&]|\.(?!\d)|^\W*[=*]|,\s*$")
_DECORATION = re.compile(
    r"(?<!\w)(?:[:;]-?[()DPp3/]|=[)D]|xD+|XD+|\^_*\^)(?=\s|$)|[:;]-?[()DP]+\s*$|[\"“”`£€¥~]"
    r"|^\*{1,2}(?=\S)|(?<=\S)\*{1,2}$|(?<=\s)\*\*(?=\S)|(?<=\S)\*\*(?=[\s.!])"
)
_ORDINAL = re.compile(r"\b(?:\d+(?:st|nd|rd|th)|nth|n-th)\b", re.I)
_PARTS = re.compile(
    r"(\\frac|[^\W\d_]+(?:'[a-zA-Z]+)?|\.{2,}|\.(?!\d)|\?|:(?=\s|-?\d)|[()\[\]{}]|[,;])"
)
_BINARY_BEFORE = re.compile(r"(?:[+*/^=<>_±√]|[\w)] ?-) ?[({|]*$")
_BINARY_AFTER = re.compile(r"[)}|]* ?[+*/^=<>_±]|[)}|]*(?:-| - )")
_WORD_AFTER = re.compile(r" +([a-zA-Z]{2,}|[iI]\b)")
_UNITS_AFTER = re.compile(
    r"(?<=[\d)π])( *)([a-zA-Zμ]+(?:\^-?\d|\^\(-?\d\)|[23]\b)?(?:/[a-zA-Z]+(?:\^\(?\d\)?)?)*)"
    r"(?= *$|[,.;?!]| [a-zA-Z])"
)
LONE_UNITS = "msglLhJNWVAKCF"


def is_bare(text: str, expecting: Expecting) -> bool:
    """Whether a reply is maths and nothing else, as most are."""
    if _MAY_BE_PROSE.search(text) or (expecting.numeric and _UNITS_AFTER.search(text)):
        return False
    words = (found for found in _LETTERS.finditer(text) if found[0] not in ("or", "frac"))
    return all(_is_maths(word[0], text, word.start(), expecting) for word in words)


def split(text: str, expecting: Expecting) -> list[Piece]:
    """Splits plain notation into stretches of maths, words and punctuation, in order."""
    text = " ".join(_without_decoration(text).split())
    text = _ORDINAL.sub("which", symbolic(text, several=not expecting.single))
    text = _exclamations(text, expecting)
    if expecting.numeric and not expecting.context.units:
        text = _UNITS_AFTER.sub(_drop_units, re.sub(r"° ?[CF]\b", "", text))
    pieces: list[Piece] = []
    run, depth, at = "", 0, 0
    for index, part in enumerate(_PARTS.split(text)):
        start, at = at, at + len(part)
        if part in ("(", "[", "{", ")", "]", "}"):
            depth = max(0, depth + (1 if part in "([{" else -1))
            inside = True
        elif index % 2 == 0 or part == "\\frac":
            inside = True
        elif part.lower() in (",", ";", "and", "or"):
            tight = part == "," and text[at : at + 1].isdecimal()
            inside = bool(run.strip()) and (tight or depth > 0 or not expecting.single)
        elif part[0].isalpha():
            inside = _is_maths(part, text, start, expecting, after_maths=bool(run.strip()))
        else:
            inside = part == ":" and depth > 0
        if inside:
            run += part
        else:
            pieces += [*_trimmed(run, part[0].isalpha()), Piece(False, _word(part))]
            run, depth = "", 0
    return pieces + _trimmed(run, before_word=False, after_word=bool(pieces))


def _word(part: str) -> str:
    return part.lower().replace("'", "") if part[0].isalpha() else part[0].replace(";", ",")


def _without_decoration(text: str) -> str:
    if not text.isascii():
        signs = {c for c in text if unicodedata.category(c) in ("So", "Sk", "Me")} - set("°^")
        text = "".join(" " if char in signs else char for char in text)
    return re.sub(r"(?<![a-zA-Z])'|'(?![a-zA-Z])", " ", _DECORATION.sub(" ", text))


def _exclamations(text: str, expecting: Expecting) -> str:
    """Turns the exclamation marks that are not factorials into full stops."""
    text = re.sub(r"!{2,}|(?<=[a-zA-Z]{2})!|(?<=[ ?])!(?!=)", ". ", text)
    # With nothing to go on, take (n+1)! and 5!/3! for factorials, and "x = 4!" for excitement.
    likely = re.search(r"\([^,()]*\)!|\b[a-z]!|!.*[-+*/^].*!", text)
    if expecting.factorial or (expecting.factorial is None and likely):
        return text
    return re.sub(r"!(?= *$| *\?| +[a-zA-Z]{2}| +[iI] )", ". ", text)


def _drop_units(found: re.Match[str]) -> str:
    """Drops the cm of "12 cm" where a bare number is wanted. `5m` might be algebra, so it stays."""
    names = re.findall(r"[^\W\d]+", found[2])
    if len(found[2]) == 1 or (len(names) == 1 and len(names[0]) == 1):
        return "" if found[1] and names[0] in LONE_UNITS else found[0]
    known = all(is_unit(name) and name.lower() not in ("pi", "in", "as", "us") for name in names)
    return "" if known else found[0]


def _trimmed(run: str, before_word: bool, after_word: bool = True) -> list[Piece]:
    """Returns a stretch of maths, less the sentence's own commas, dashes and brackets."""
    run = run.strip()
    tail: list[Piece] = []
    loose = r"[,;(]|\band|\bor" + ("|-" if before_word else "| -")
    while ending := re.search(rf"({loose})$", run, re.I):
        tail.insert(0, Piece(False, ending[0].lower() if ending[0].isalpha() else ","))
        run = run[: ending.start()].rstrip()
    if after_word:
        run = run.lstrip(") ,")
        if run.endswith(")") and run.count(")") + run.count("]") > run.count("(") + run.count("["):
            run = run[:-1]
    if before_word and run.startswith("(") and not set(run) & set(")]"):
        run = run[1:]
    head = [Piece(False, "is")] if run.startswith("=") else []
    run = run.removeprefix("=").strip()
    return [*head, *([Piece(True, run)] if re.search(r"\w|{}", run) else []), *tail]


def _is_maths(
    word: str, text: str, start: int, expecting: Expecting, *, after_maths: bool = True
) -> bool:
    if _OTHER_SCRIPT.search(word):
        return False
    context, lower = expecting.context, word.lower()
    before, after = text[max(start - 6, 0) : start], text[start + len(word) :]
    following = _WORD_AFTER.match(after)
    prose_follows = bool(following) and not _is_name(following[1].lower() if following else "")
    joined = bool(_BINARY_BEFORE.search(before) or _BINARY_AFTER.match(after))
    if context.units:
        if word in ("x", "e", "E", "pi", "π", "sqrt", "per", "square", "sq", "cubic", "fl"):
            return after_maths or not prose_follows
        if lower in _COMMON and prose_follows and not before.rstrip()[-1:].isdecimal():
            return False
        return (after_maths and is_unit(word)) or (len(word) == 1 and joined)
    if len(word) == 1:
        if joined or before[-1:].isdecimal():
            return True
        if word in "aA" and not after_maths and re.match(r" -?\d", after):
            return False  # "it's a 6"
        return not (word in "iIaAu" and prose_follows and word not in context.variables)
    if lower in _CONSTANTS or (lower in BRACKETED and after.startswith("(")):
        return True
    if lower in FUNCTIONS:
        return bool(re.match(r" *[^\s,.?!]", after)) and not prose_follows
    if lower in ("in", "union"):
        return bool(re.match(r" *[(\[{]", after)) and after_maths
    own = set(word) <= context.variables | context.functions
    if lower in _COMMON:
        return own and (joined or before[-1:].isdecimal() or word == text)
    letters = _NAMES.sub("", word)
    if own or (set(letters) <= context.variables | {"e", "i"} and letters != word):
        return True
    if joined or before[-1:].isdecimal() or after[:1] == "(":
        return len(letters) <= 4
    in_order = len(word) == 3 and word[0] < word[1] < word[2] and ord(word[2]) - ord(word[0]) < 4
    return len(word) == 2 or in_order


def _is_name(word: str) -> bool:
    known = word in FUNCTIONS or word in _CONSTANTS or word in ("or", "and")
    return known or (len(word) == 2 and word not in _COMMON)
