"""Rewrites spoken maths as symbols: "negative two and a half" becomes "-2 1/2"."""

import re

from rapidfuzz.distance import OSA

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 20 + 10 * at for at, word in enumerate(_TENS.split())}
    | {"nought": 0, "fourty": 40, "ninty": 90, "forteen": 14, "ninteen": 19, "twelv": 12}
)
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_PARTS = {word: 3 + at for at, word in enumerate(_ORDINALS.split())} | {
    "half": 2, "halve": 2, "quarter": 4, "sixteenth": 16, "twentieth": 20, "hundredth": 100,
    "thousandth": 1000,
}  # fmt: skip

_VALUE, _SCALE, _PART = ("|".join(words) for words in (_VALUES, _SCALES, _PARTS))
_WHOLE = re.compile(
    rf"\b(?:(?:{_VALUE})|a(?= (?:{_SCALE})\b))\b"
    rf"(?:(?:[ -]|(?<=hundred) and |(?<=thousand) and )(?:{_VALUE}|{_SCALE})\b)*",
    re.I,
)
_PRONOUN = re.compile(
    r"\b((?:an?|the|this|that)(?: (?!is|was|be|makes|gives|equals|number|neg|min)[a-z]+)?"
    r"|next|last|another|which|other|first|second|third|every|hard|easy|easier|new)"
    r" one\b(?! (?:hundred|thousand|million|half|third|quarter))|\bone (?=more\b|sec|moment|of th)",
    re.I,
)
# "18 quarters" may be coins, so quarters are parts only when counted in words.
_QUARTERS = re.compile(rf"\b({_VALUE})[ -]quarters?\b", re.I)
_FRACTION = re.compile(rf"\b(\d+|an?)[ -](?!quarters)({_PART})s?\b(?! (?:term|one|time|try))", re.I)
_LONG_WORD = re.compile(r"\b(?:n[a-z]{5,8}|m[a-z]{3,5})\b", re.I)
_NEXT = r"(?= ?[-\d(√π.]| [a-zA-Z]\b| pi\b| sqrt| inf)"
_PHRASES = [
    (re.compile(pattern, re.I), symbols)
    for pattern, symbols in (
        (r"\b(\d+) (?:point|dot) (\d+(?: \d\b)*)", lambda m: f"{m[1]}.{m[2].replace(' ', '')}"),
        (r"\bpoint (\d+(?: \d\b)*)\b(?!,)", lambda m: f"0.{m[1].replace(' ', '')}"),
        (rf"\b(\d+(?:\.\d+)?) ({_SCALE})\b", lambda m: f"{m[1]}e{len(str(_scale(m[2]))) - 1}"),
        (r"(?<!\w)half(?= of\b| a\b|\W*$)", "1/2"),
        (r"\b(?:the )?(?:square root|sqrt|root) of\b|\b(?:the )?square root\b", "sqrt"),
        (r"(?<!cube )(?<![a-z])root(?= ?\d| [a-z]\b)", "sqrt"),
        (r"\b(?:the )?cube root(?: of)?\b", "cbrt"),
        (r"\bplus or minus\b|\bplus ?/ ?minus\b|\bpositive or negative\b", "±"),
        (rf"\b(?:negative|neg|minus|take away){_NEXT} ?|-ve ", "-"),
        (rf"\b(?:plus|positive){_NEXT}", "+"),
        (rf"\b(?:times|multiplied by){_NEXT}", "*"),
        (rf"\b(?:twice|double){_NEXT}", "2*"),
        (rf"(?:(?<=[\d)])|(?<=\b[a-z])) (?:divided by|over|out of){_NEXT}", "/"),
        (r" ?\bsquared\b", "^2"),
        (r" ?\bcubed\b", "^3"),
        (r" ?\b(?:raised )?to the (?:power (?:of )?|(?=-?\d))(-?\w+?)(?:st|nd|rd|th)?\b", r"^\1"),
        (r" ?\bper ?cent\b", "%"),
        (r"(?<=\d) factorial\b", "!*1"),
        (r"(/\d+|%) of(?= \d| [a-z]\b)", r"\1 *"),
        (r"\b(?:is )?(?:(?:less|smaller) than or equal to|at most|no more than)\b", "<="),
        (r"\b(?:is )?(?:(?:greater|more|bigger) than or equal to|at least|no less than)\b", ">="),
        (r"\b(?:is )?(?:less|smaller|fewer) than\b|\b(?:is )?(?:below|under)(?= -?\d)", "<"),
        (r"\b(?:is )?(?:greater|more|bigger|larger) than\b|\b(?:is )?(?:above|over)(?= -?\d)", ">"),
        (r"\b(?:is not|isn't|not) equal to\b", "!="),
        (r"\b(?:is )?equal to\b|\bequals\b|(?<![\w'])(?<=[ (,])(?<=\b[b-z] )is(?= -?\d)", "="),
        (r"\bno (?:real )?(?:solutions?|roots?)\b|\b(?:the )?empty set\b", "{}"),
        (r"\ball (?:the )?real(?:s| numbers)\b|\bany real number\b", "(-oo,oo)"),
    )
]
_AND_A_PART = re.compile(r"\b(\d+) and (\d+/\d+)")


def symbolic(text: str, *, several: bool) -> str:
    text = _LONG_WORD.sub(_mend_sign, _PRONOUN.sub(r"\1 thing ", text))
    text = _WHOLE.sub(_whole, _QUARTERS.sub(r"\1 fourths", text))
    text = _FRACTION.sub(_fraction, text)
    if not several:
        text = _AND_A_PART.sub(r"\1 \2", text)
    for pattern, symbols in _PHRASES:
        text = pattern.sub(symbols, text)
    return text


def _scale(word: str) -> int:
    return _SCALES[word.lower()]


def _mend_sign(found: re.Match[str]) -> str:
    """Corrects a misspelt "negative" or "minus", which must not be dropped as just another word."""
    word = found[0].lower()
    if OSA.distance(word, "negative") <= 2 and word.startswith(("neg", "nag", "nge", "nig")):
        return "negative"
    return "minus" if OSA.distance(word, "minus") <= 1 and word != "mins" else found[0]


def _fraction(found: re.Match[str]) -> str:
    return f"{found[1] if found[1].isdecimal() else 1}/{_PARTS[found[2].lower()]}"


def _whole(found: re.Match[str]) -> str:
    """Writes number words as digits. Those that can't go on, as in "two five", start another."""
    numbers, total, group, room = [], 0, 0, 1000
    for word in re.findall(r"[a-z]+", found[0].lower()):
        if word in _SCALES:
            group, room = max(group, 1) * _SCALES[word], _SCALES[word]
            if word != "hundred":
                total, group = total + group, 0
        elif word in _VALUES:
            if _VALUES[word] >= room:
                numbers.append(total + group)
                total = group = 0
            group += _VALUES[word]
            room = 10 if _VALUES[word] >= 20 else 0
    return " ".join(map(str, [*numbers, total + group]))


def number_words(text: str) -> str:
    """Writes whole numbers as digits, and leaves the rest of the prose as it was."""
    return _WHOLE.sub(_whole, text)
