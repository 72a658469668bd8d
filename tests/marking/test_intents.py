"""Recognising requests."""

import pytest

from tutorloop.marking.intents import intent_of
from tutorloop.marking.keys import Key, Rules, parse_key
from tutorloop.marking.maths import mark_maths


def mark(key, reply, prompt="Work it out.", **rules):
    return mark_maths([Key(parse_key(key), Rules(**rules))], [], reply, prompt)


INTENTS = {
    "dont_know": "I don't know|idk|i dont knwo|i dont now|dunno|no idea"
    "|I’m not sure|no clue|?|I DO NOT KNOW",
    "hint": "hint|hnit pls|can I have hint 2|help|hlep me|I'm stuck|give me a clue|how do i start"
    "|do i add|is it minus?|should i times or divide",
    "explain": "explain again|explian|I don't get it|I'm confsued|huh?|i dont understnad",
    "example": "another example|exmaple please|can you show me an exampel|a similar one",
    "map": "map|can we go back|how long is this?|how many more",
    "skip": "skip|skpi|can we skip this|pass|next question|move on",
    "reveal": "show me the answer|can u just show me|I give up|whats the anser",
    "yes": "yes|Yess!|yse|sure|👍|I think yes|yep it is",
    "no": "no|nope|noooo|I think it's false|I don't think so|definitely not",
    "ready": "ready|I'm raedy|ok|got it, thanks|let's go|contniue",
    "wait": "not yet|I'm not ready|hold on|bye",
    None: "yes or no|6|x + 2|the ship sinks|I don't want a hint|the last term|mint|is it minus 3",
}


@pytest.mark.parametrize(
    ("intent", "reply"), [(k, reply) for k, row in INTENTS.items() for reply in row.split("|")]
)
def test_intents(intent, reply):
    assert intent_of(reply) == intent


@pytest.mark.parametrize("key", ["6", "2n+1", "x=2 or x=3", "a(1)=3, a(n)=a(n-1)+2", "2+3i"])
def test_a_request_is_never_marked_as_maths(key):
    for intent, replies in INTENTS.items():
        for reply in replies.split("|") if intent else ():
            assert mark(key, reply).verdict == "no_answer", reply
