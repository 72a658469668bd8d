"""Checks what a language model wrote before a student sees it."""

import re
from collections.abc import Collection

from tutorloop.socratic.numbers import has_false_sum, numbers_in, plain, sums_in

MAX_LENGTH = 700  # characters
_PRAISE = re.compile(
    r"(?<!not )(?<!n't )(?<!quite )\b(?:correct(?:ly)?|right(?! (?:now|away|angle|track))|exactly"
    r"|perfect|spot on|well done|yes|yep"
    r"|yeah|bingo|bravo|brilliant|excellent|awesome|fantastic|wonderful|congrat\w+|nailed|indeed|absolutely|true|accurate|agree"
    r"|(?:good|great|nice) (?:job|work|answer)|you(?:'ve| have)? (?:got|solved|did|found) it"
    r"|that(?:'s| is) (?:it|the answer)"
    r"|that works|checks out|looks good)\b|[✅✔✓🎉👍💯]"
)
_FAULT = re.compile(
    r"\b(?:incorrect|wrong|mistake|error|oops|unfortunately|try again|another (?:go|try|look)"
    r"|almost|nearly|nope|slip"
    r"|(?:not|isn't|n't) (?:quite|yet|right|correct|it))\b|^no\b|[❌✗]"
)
_REFUSAL = re.compile(
    r"\b(?:as an ai|language model|i (?:can(?:no|')t|am unable|won't) (?:help|assist|comply|do))\b"
)
_ROMAN = re.compile(
    r"\b(?=[MDCLXVI]{2})M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})\b"
)
# Ways of pointing at a number with only other numbers.
_RIDDLE = re.compile(
    r"\d (?:more|less|fewer|above|below|short|over|under) |between \d|\b(?:twice|double|triple"
    r"|half(?: of)?|square(?: root)? of) \d"
    r"|\d (?:squared|cubed|dozen)|\d[ _'-]+\d|\bdigits?\b|(?:sum|product|difference) of \d"
    r"|\d (?:lots|groups) of \d"
)
_ASSERTS = re.compile(
    r"(?:answer|result|solution|total|it's|it is|equals?|=|get|be)\W+(?:\w+\W+){0,2}$"
)
_MENTIONS = re.compile(r"(?:\b(?:the|of|by|that|those|these|your)|'s|[-+*/(]) ?$")
_MATHS = re.compile(
    r"\S*(?:[+*/^=<>√π∞|\\_{}\[\]]|[\d)]\(|\b[b-z]\(|\d[a-z]\b| - |-\d)\S*(?: \S+)?"
    r"|\b[b-hj-z]\b(?<!'.)(?: \S+)?"
    r"|\b(?:squared?|cubed?|root|pi|power|over|half|halves|infinit\w+|undefined|negative|solutions?|\w+(?:ths|irds)|quarters?)\b"
)


def reveals(text: str, secret: float, public: str) -> bool:
    """Whether the text gives a number away. One that is in `public` may be quoted, not asserted."""
    said, known = plain(text), plain(public)
    if secret in sums_in(text) and secret not in sums_in(public):
        return True
    for found in re.finditer(r"(\d+(?:\.\d+)?|\.\d+)(?=(%?(?: [a-z]+){0,2}))", said):
        if abs(float(found[1]) - abs(secret)) < 1e-6:
            quoted = found[2] and re.search(rf"(?<![\d.]){re.escape(found[1] + found[2])}", known)
            before = said[: found.start()][-40:]
            mentioned = secret in numbers_in(public) and _MENTIONS.search(before)
            if not (quoted or mentioned) or _ASSERTS.search(before):
                return True
    return False


def writes_maths(text: str, public: str) -> bool:
    """Whether it has a formula that is not in `public`, for answers that are not plain numbers."""
    return any(found not in plain(public) for found in _MATHS.findall(plain(text)))


def is_unsuitable(text: str) -> bool:
    lower = text.casefold().replace("’", "'")
    foreign = re.search(r"://|www\.|<\||<\w+>|\[(?:name|private)\]", lower)
    return len(text) > MAX_LENGTH or bool(foreign or _REFUSAL.search(lower))


def objection(
    text: str, secrets: Collection[float], public: str, verdict: str, said: str = ""
) -> str:
    """Returns why the text can't be shown, or "" if it can.

    `verdict` is the engine's on the latest reply. The numbers in `said` may be used too.
    """
    if is_unsuitable(text):
        return "unsuitable"
    if has_false_sum(text):
        return "false arithmetic"
    if (_FAULT if verdict == "correct" else _PRAISE).search(text.casefold().replace("’", "'")):
        return "contradicts the verdict"
    names_one = re.search(r"\b(?:answer|result|solution)\W+(?:\w+\W+){0,2}\d", plain(text))
    if names_one and verdict != "correct":
        return "contradicts the verdict"
    if any(reveals(text, secret, public) for secret in secrets):
        return "gives the answer"
    # An answer can be hidden in other numbers in endless ways, so it may bring none of its own.
    riddles = [found[0] for found in _RIDDLE.finditer(plain(text)) if found[0] not in plain(public)]
    new = set(numbers_in(text)) - {*numbers_in(f"{public}\n{said}"), 1}
    if riddles or new or _ROMAN.search(text):
        return "brings a new number"
    return ""
