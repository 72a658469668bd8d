"""Recognises what a student asks for, in everyday wording and with typos."""

import re
from enum import StrEnum
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA


class Intent(StrEnum):
    DONT_KNOW = "dont_know"
    HINT = "hint"
    EXPLAIN = "explain"
    EXAMPLE = "example"
    PRACTISE = "practise"
    SKIP = "skip"
    REVEAL = "reveal"
    REPEAT = "repeat"
    MAP = "map"
    YES = "yes"
    NO = "no"
    READY = "ready"
    WAIT = "wait"


# Those that ask the tutor to do something about the open question.
REQUESTS = frozenset(map(Intent, "hint explain example skip reveal repeat practise".split()))
WANTS_HELP = REQUESTS | {Intent.DONT_KNOW}

_WANT = r"(?:want|need|wanna|give|tell|show|skip)"
_OPERATION = r"(?:add|plus|subtract|minus|take away|multiply|times|divide)"
_I_SAY = r"(?:(?:i think|id say|i guess|its|thats|that is|the answer is|maybe|probably) )*"
# The first match wins, so the more particular come first.
_PATTERNS = [
    (intent, re.compile(pattern))
    for intent, pattern in (
        (None, rf"\b(?:dont|not|never) {_WANT}\b|\bno (?:more )?(?:hints?|examples?|help)\b"),
        (Intent.MAP, r"^(?:(?:show|see|open|list) )?(?:the )?(?:lesson )?(?:map|menu|lessons)$"),
        (
            Intent.MAP,
            (
                r"^(?:can (?:i|we) )?go back$|^how (?:long is (?:this|it)|(?:much|many) (?:more"
                r"|is left))$"
            ),
        ),
        (Intent.PRACTISE, r"\bpracti[sc]e\b"),
        (Intent.EXAMPLE, r"\bexamples?\b|\bsimilar (?:one|problem|question)\b|^another one$|^eg$"),
        (Intent.HINT, r"\bhints?\b|(?<!no )(?<!not a )(?<!havent a )\bclue\b|\b(?:tip|nudge)\b"),
        (
            Intent.REVEAL,
            r"\b(?:tell|show|give|reveal|see|whats|what is)(?: me)?(?: the)? (?:answer|solution)\b"
            r"|\bgive up\b|\b(?:tell|show) me$|^(?:the )?(?:answer|solution)$",
        ),
        (Intent.SKIP, r"\bskip\b|^pass$|\bmove on\b|\bnext (?:question|problem)\b"),
        (Intent.REPEAT, r"\b(?:repeat|whats|what was|what is)(?: the)? question\b|^repeat$"),
        (
            Intent.EXPLAIN,
            r"\b(?:re)?explain\b|\bexplanation\b|\b(?:dont|didnt|cant) (?:get|understand|follow)\b"
            r"|\bconfus(?:ed|ing)\b|\blost\b|\b(?:say|go over|go through) (?:\w+ )?again\b"
            r"|\bwhat (?:do you|does (?:that|this|it)) mean\b|\b(?:no|doesnt make) sense\b"
            r"|\brepeat\b|^(?:again|huh|what|why|how|wdym|one more time|come again)$",
        ),
        (
            Intent.DONT_KNOW,
            r"\b(?:dont|not) (?:know|no|now|remember)\b|\b(?:idk|dunno|unsure|forgot|forget)\b|^dk$"
            r"|\b(?:no|not a|havent a) (?:idea|clue)\b|\bnot (?:sure|certain)\b|\bbeats me\b"
            r"|\bcant (?:remember|do (?:it|this))\b|\btoo hard\b",
        ),
        (Intent.HINT, r"\bhelp\b|\bstuck\b|\b(?:how|where|what) (?:do|should) i\b"),
        (
            Intent.HINT,
            rf"^(?:(?:do|should) (?:i|we)|is it) {_OPERATION}(?: or {_OPERATION}| them| it)?$",
        ),
        (None, r"\b(?:yes or no|no or yes|true or false|yes and no|yes no|no yes)\b"),
        (Intent.WAIT, r"\bnot (?:yet|ready)\b|^wait\b|\b(?:hold|hang) on\b|\b(?:a|one) sec\b"),
        (Intent.WAIT, r"^(?:bye|goodbye|brb|gtg)$"),
        (Intent.NO, rf"^{_I_SAY}(?:no|n|nope|nah|false|never|not true)\b|^{_I_SAY}not$"),
        (Intent.NO, r"\bdont think so\b|^it (?:isnt|is not|doesnt)$|\w not$"),
        (Intent.YES, rf"^{_I_SAY}(?:yes|y|yeah|yep|yup|ya|yea|ye|true)\b"),
        (Intent.YES, r"^(?:sure|of course|definitely|correct|i think so|it is|it does)$"),
        (
            Intent.READY,
            r"^(?:ok|okay|k|kk|mhm|mmhm|aight|alright|right|fine|cool"
            r"|sure|great|thanks|thank you)\b"
            r"|\b(?:ready|continue|got it|go on|go ahead|carry on|keep going|lets go|makes sense)\b"
            r"|^(?:next|go|start|begin|done|i see|i guess|i get it|i understand)$",
        ),
    )
]
_VOCABULARY = sorted(
    {word for _, found in _PATTERNS for word in re.findall(r"(?<!\\)[a-z]{3,}", found.pattern)}
    | {"hint", "example", "dont", "know", "clue", "explain", "confused", "help", "stuck", "skip"}
    | {"idea", "understand", "ready", "yes", "nope", "unsure", "repeat", "please", "continue"}
    | {"practise", "practice"}
)
# Real words that are one slip from a word above.
_OTHER_WORDS = frozenset(
    """hit tint mint lint pint slip ship skin held hell heap last list most cost lose loss stack
    stick read reads reach now snow knot ideal blue glue club part past mass path mean means sine
    line five nine find good shore pure sore tree flow slow show then they than that this tall
    cell well will yet yeast year text nest neat nets stuff star note none done dose does code
    cone hope rope sense since same some sample light might eight night tight true trie""".split()
)
_ACKNOWLEDGING = frozenset(
    """ok okay k kk mhm alright sure yes yeah yep yup no nope nah ready not yet wait hold hang on a
    one sec thanks thank you got it go ahead carry lets i im see bye brb please""".split()
)
_FILLER = re.compile(r"\b(?:please|pls|plz|really|just|um+|uh+|hm+|oh|well|honestly|sorry|even)\b")
_SHORTHAND = {
    "hnt": "hint", "hlp": "help", "skp": "skip", "dnt": "dont", "kno": "know", "rdy": "ready",
    "yse": "yes", "eys": "yes", "ys": "yes", "yas": "yes", "u": "you", "wat": "what", "ikd": "idk",
    "idek": "idk", "idc": "skip", "dontknow": "dont know", "idontknow": "dont know", "nto": "not",
    "thx": "thanks", "ty": "thanks",
}  # fmt: skip
_EMOJI = {"👍": "yes", "👌": "yes", "✅": "yes", "👎": "no", "🤷": "idk"}


@lru_cache(maxsize=4096)
def intent_of(reply: str) -> Intent | None:
    if reply.strip() and not reply.strip("? "):
        return Intent.DONT_KNOW
    text = re.sub(r"['’`]", "", reply[:300].casefold())
    text = "".join(f" {_EMOJI[char]} " if char in _EMOJI else char for char in text)
    text = " ".join(map(_mend, re.findall(r"[^\W_]+", text)))
    text = " ".join(_FILLER.sub("", text).split()).replace("do not", "dont")
    return next((intent for intent, pattern in _PATTERNS if pattern.search(text)), None)


def is_acknowledgement(reply: str) -> bool:
    """Whether it only keeps the talk going, as "ok" does and "right atrium" does not."""
    words = re.findall(r"[^\W_]+", re.sub(r"['’`]", "", reply.casefold()))
    return all(word in _ACKNOWLEDGING or _mend(word) in _ACKNOWLEDGING for word in words)


def _mend(word: str) -> str:
    if word in _SHORTHAND:
        return _SHORTHAND[word]
    if word in _VOCABULARY or word in _OTHER_WORDS:
        return word
    squeezed = re.sub(r"(.)\1+", r"\1", word)  # "nooo", "yesss"
    if squeezed in (*_VOCABULARY, "no", "ok"):
        return squeezed
    if len(word) < 4:
        return word
    limit = 2 if len(word) > 6 else 1
    found = process.extractOne(word, _VOCABULARY, scorer=OSA.distance, score_cutoff=limit)
    return found[0] if found and len(found[0]) > 3 else word
