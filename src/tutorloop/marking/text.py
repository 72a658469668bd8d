"""Marks short text against an author's example wordings."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz.distance import OSA

from tutorloop.marking.verdicts import Mark, Verdict

_SHORT = 2  # words; an answer this short is a term, and another term is simply wrong
LEAD_IN = re.compile(
    r"^(?:(?:i think|i guess|maybe|probably|um+|well|is it|it is|its|they are|theyre|that is|thats"
    r"|the answer is|answer|called) )+|(?: (?:i think|i guess|maybe|right))+$"
)
_CHANGE = re.compile(
    r"(?:(?:it|they|that)(?:ll|d)? )?(?:(?:will|would|should) )?(?:"
    r"(?P<increase>increase[sd]?|rises?|go(?:es)? up|(?:gets?|be) (?:higher|bigger))"
    r"|(?P<decrease>decrease[sd]?|falls?|drops?|go(?:es)? down|(?:gets?|be) (?:lower|smaller)))"
)
_ARTICLES = frozenset({"a", "an", "the"})
_DENIAL = re.compile(r"\b(?:not|no|never|isnt|arent|dont|doesnt|cant|without)\b")


@lru_cache(maxsize=4096)
def normalise(text: str) -> str:
    """Drops case, punctuation, articles and a lead-in such as "I think it's"."""
    text = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text).casefold())
    words = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?|[^\W_]+|[-+*/^=<>](?![^\W\d]{2})", text)
    words = LEAD_IN.sub("", " ".join(words)).split()
    return " ".join([word for word in words if word not in _ARTICLES] or words)


def is_phrase(example: str) -> bool:
    return len(_plain_change(normalise(example)).split()) > _SHORT


def is_denial(normalised: str) -> bool:
    return bool(_DENIAL.search(normalised))


def is_misspelling(said: str, term: str) -> bool:
    close = OSA.distance(said, term, score_cutoff=2) <= (len(term) > 4) + (len(term) > 8)
    return close and said[:1] == term[:1]


def mark_text(
    rights: Sequence[str], others: Sequence[str], reply: str, *, quiz: bool = False
) -> Mark:
    """Marks a reply against example wordings. `matched` counts through `rights + others`."""
    said = normalise(reply)
    if not said:
        return Mark(Verdict.NO_ANSWER)
    examples = [normalise(example) for example in (*rights, *others)]
    wants_term = not any(map(is_phrase, rights))
    # Only a reply whose shape can't be right is asked again, or a wrong guess would be free.
    denies = is_denial(said) and not any(map(is_denial, examples[: len(rights)]))
    if wants_term and (is_phrase(reply) or denies) and (quiz or said not in examples):
        return Mark(Verdict.AMBIGUOUS, "brief")
    for fold in (str, _loosely):
        for at, example in enumerate(examples):
            if fold(example) == fold(said):
                verdict = Verdict.CORRECT if at < len(rights) else Verdict.INCORRECT
                return Mark(verdict, found=said, matched=at)
    if not wants_term:
        return Mark(Verdict.UNSURE, found=said)
    # One letter parts nitrate from nitrite, so a near miss is not accepted. A quiz can't ask
    # again without saying that it was near.
    if any(is_misspelling(said, example) for example in examples[: len(rights)]):
        return Mark(Verdict.UNSURE, found=said) if quiz else Mark(Verdict.AMBIGUOUS, "spelling")
    shares_a_word = any(set(said.split()) & set(term.split()) for term in examples[: len(rights)])
    return Mark(Verdict.UNSURE if shares_a_word else Verdict.INCORRECT, found=said)


def mark_exactly(rights: Sequence[str], others: Sequence[str], reply: str, *, case: bool) -> Mark:
    """Marks against keys such as C++ or CO, ignoring only spacing, quotes and a lead-in."""

    def bare(text: str) -> str:
        text = " ".join(re.sub("[\"“”'‘’]", "", unicodedata.normalize("NFC", text)).split())
        return text if case else text.casefold()

    said, keys = bare(reply), [bare(key) for key in (*rights, *others)]
    for text in (said, re.sub(LEAD_IN.pattern, "", said.removesuffix("."), flags=re.I)):
        if text in keys:
            at = keys.index(text)
            verdict = Verdict.CORRECT if at < len(rights) else Verdict.INCORRECT
            return Mark(verdict, found=text, matched=at)
    return Mark(Verdict.INCORRECT if said else Verdict.NO_ANSWER, found=said)


def _loosely(normalised: str) -> str:
    """Drops plurals and spacing."""
    words = _plain_change(normalised).split()
    return "".join(word.removesuffix("s") if len(word) > 3 else word for word in words)


def _plain_change(normalised: str) -> str:
    """Rewrites "it will go up" as "increase", and the like."""
    found = _CHANGE.fullmatch(normalised)
    return (found.lastgroup or "") if found else normalised
