"""Works out which choices a reply picks: by letter, by place or by what they say."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from tutorloop.marking.intents import Intent, intent_of
from tutorloop.marking.maths import check_maths
from tutorloop.marking.text import is_denial, is_misspelling, normalise
from tutorloop.marking.verdicts import NotMarkable, Verdict
from tutorloop.maths import MathsError
from tutorloop.maths.notation import plain

LETTERS = ascii_uppercase
_PLACES = ("first", "second", "third", "fourth", "fifth", "sixth", "1st", "2nd", "3rd", "4th")
_LABELLED = re.compile(r"([A-Za-z])\)(?: .*)?", re.S)
_FILLER = re.compile(
    r"\b(?:i (?:think|guess|pick|choose|say|mean)|i'?ll go with|(?:it|that)'?s|it is|is it"
    r"|(?:the |my )?answers?(?: is| are)?|options?|choices?|letters?|maybe|probably|both|the"
    r"|one|ones|please)\b|[.!?():]",
    re.I,
)
_REASON = re.compile(r",? \b(?:because|since|cause|cuz|bc)\b.*", re.I | re.S)
_SEPARATOR = re.compile(r"\s*(?:[,;&+]|\band\b)\s*", re.I)


def pick(choices: Sequence[str], reply: str, *, several: bool) -> frozenset[int]:
    """Returns the positions picked among `choices`, which are plain text. Raises `NotMarkable`."""
    reply = reply.strip().replace("’", "'")
    found: set[int] = set()
    if several and _SEPARATOR.search(reply):
        parts = [_whole(choices, part, True) for part in _SEPARATOR.split(reply) if part]
        found = found.union(*parts) if all(len(part) == 1 for part in parts) else found
    for text in dict.fromkeys((reply, _REASON.sub("", reply))):
        found = found or _whole(choices, text, several)
    if not found:
        hedged = re.fullmatch(r"\w+ or \w+\??", reply)
        raise NotMarkable(Verdict.AMBIGUOUS if hedged else Verdict.NO_ANSWER, "pick")
    if len(found) > 1 and not several:
        raise NotMarkable(Verdict.AMBIGUOUS, "pick-one")
    return frozenset(found)


def _whole(choices: Sequence[str], reply: str, several: bool) -> set[int]:
    letters = LETTERS[: len(choices)]
    if len(reply) > 2 and reply in choices:
        return {choices.index(reply)}
    if (labelled := _LABELLED.fullmatch(reply)) and labelled[1].upper() in letters:
        if not re.search(r"\s[A-Za-z]\)(?: |$)", reply) or not several:
            return {letters.index(labelled[1].upper())}
    # A choice's own text comes before a bare letter, since a choice may be "a" or "b".
    said = [_bare(reply), _bare(_FILLER.sub(" ", reply))]
    for fold in (str, str.casefold):
        for text in map(fold, said):
            if found := {at for at, choice in enumerate(choices) if fold(_bare(choice)) == text}:
                return found
    words = re.sub(r"[,;&+]|\band\b", " ", _FILLER.sub(" ", reply), flags=re.I).lower().split()
    if several and words in (["all"], ["all", "of", "them"]):
        return set(range(len(choices)))
    if several and len(words) == 1 and set(words[0].upper()) <= set(letters):
        words = list(words[0])
    places = [_place(word, len(choices)) for word in words]
    if places and None not in places:
        return {place for place in places if place is not None}
    return _by_meaning(choices, reply)


@lru_cache(maxsize=4096)
def _bare(text: str) -> str:
    try:
        text = plain(text)
    except MathsError:
        return text
    return "".join(text.split()).rstrip(".")


def _place(word: str, count: int) -> int | None:
    if word == "last":
        return count - 1
    at = _PLACES.index(word) % 6 if word in _PLACES else LETTERS.find(word.upper())
    return at if (word in _PLACES or len(word) == 1) and 0 <= at < count else None


def _by_meaning(choices: Sequence[str], reply: str) -> set[int]:
    said = normalise(reply)
    names = [normalise(choice) for choice in choices]
    intent = intent_of(reply)
    for wanted, words in ((Intent.YES, ("yes", "true")), (Intent.NO, ("no", "false"))):
        if intent == wanted and (found := {at for at, n in enumerate(names) if n in words}):
            return found
    if found := {at for at, name in enumerate(names) if name and name == said}:
        # Words alone can't tell "x > 2" from "x < 2".
        if all(re.fullmatch(r"[^\W\d]+(?:[ ,.'-]+[^\W\d]+)*\.?", choices[at]) for at in found):
            return found
    if found := {at for at, choice in enumerate(choices) if _same_value(choice, reply)}:
        return found
    if is_denial(said) or re.search(r"\d", reply):
        return set()
    return {at for at, name in enumerate(names) if is_misspelling(said, name)}


def _same_value(choice: str, reply: str) -> bool:
    if re.search(r"[a-zA-Z]{3}", choice):
        return False
    try:
        return check_maths(choice.rstrip(" ,.…"), reply).verdict == Verdict.CORRECT
    except ValueError:
        return False
