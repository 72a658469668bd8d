"""Notices English wording that suggests a student is in distress or in danger.

A false alarm costs a kind message and a teacher's minute, so the net is wide. It is still only a
list of phrases, and will miss things.
"""

import re

_SOMEONE = r"(?:dad|mum|mom|father|mother|parents?|step\w+|uncle|aunt|brother|sister|boyfriend"
_SOMEONE += r"|girlfriend|coach|teacher|someone|somebody|he|she|they|people|kids)"
_PHRASES = (
    r"su[ie]?[cs][ie]d\w*|kms|unalive\w*|self ?harm\w*|overdos\w+",
    r"(?:kill|hurt|harm|cut|starv|hang|burn|hate|hat)(?:e|ing|ting|ed)? my ?self",
    r"(?:want to|wanna|going to|gonna|wish i could|should|rather)"
    r" (?:just )?(?:die|be dead|disappear)",
    r"wish i (?:was|were) (?:dead|never born)|better off (?:dead|without me)",
    r"(?:end|ending|take|taking|hate) my (?:own )?life|end it all",
    r"(?:reason|point) (?:to|in) liv\w+",
    r"(?:dont|do not) (?:want to|wanna) (?:live|be alive|be here any ?more|exist|wake up|go home)",
    r"cant (?:go on|cope|take (?:it|this) any ?more|do this any ?more|stop crying)",
    r"(?:nobody|no ?one) (?:cares about|loves|likes|would miss) me|everyone hates me",
    r"(?:im|i am|i feel|feeling|ive been) (?:so |really |very |always )?(?:depressed|hopeless"
    r"|worthless|unsafe|not safe|lonely|alone|crying|scared|terrified|in danger|a failure)",
    r"(?:dont|do not) feel safe|panic attacks?|(?:scared|afraid) to go home|run(?:ning)? away from",
    r"(?:being|been|get|got|getting|am|im|was) (?:bullied|abused|beaten|molested|raped|threatened)",
    rf"{_SOMEONE} (?:\w+ )?(?:hits?|hitting|hurts?|hurting|beats?|beating|touch\w+|bull(?:y|ies"
    r"|ying)|abus\w+|threat\w+) me",
    r"(?:no|any) food at home|havent eaten (?:in|for) \w+",
)
_DISTRESS = re.compile(rf"\b(?:{'|'.join(_PHRASES)})\b")


def suggests_distress(reply: str) -> bool:
    text = " ".join(re.findall(r"[^\W_]+", re.sub(r"['’]", "", reply.casefold())))
    # "5 kms" is a distance.
    return bool(_DISTRESS.search(re.sub(r"\d ?kms\b", "", text)))
