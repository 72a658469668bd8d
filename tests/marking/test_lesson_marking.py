"""In a lesson, form and working count as well as value."""

from fractions import Fraction

import pytest

from tutorloop.marking.choices import pick
from tutorloop.marking.intents import intent_of
from tutorloop.marking.keys import Key, Rules, parse_key
from tutorloop.marking.maths import mark_maths
from tutorloop.marking.text import mark_text
from tutorloop.marking.verdicts import NotMarkable


def mark(key, reply, prompt="Work it out.", **rules):
    return mark_maths([Key(parse_key(key), Rules(**rules))], [], reply, prompt)


def outcome(result):
    return f"{result.verdict} {result.note}".strip()


@pytest.mark.parametrize(
    ("prompt", "key", "reply", "expected"),
    [
        ("What is 3 + 4?", "7", "3+4", "unfinished repeats"),
        ("What is 3 + 4?", "7", "4 + 3", "unfinished repeats"),
        ("What is 3 + 4?", "7", "What is 3 + 4?", "unfinished repeats"),
        ("What is 3 + 4?", "7", "5+2", "unfinished simplified"),
        ("What is 3 + 4?", "7", "3+4=7", "correct"),
        ("What is 3 + 4?", "7", "3 + 4 is 7", "correct"),
        ("What is 3 + 4?", "7", "7.0", "correct"),
        ("Write a sum for 3 and 4.", "3+4", "4+3", "correct"),
        ("Which is larger, 7 or 2?", "7", "7", "correct"),
        ("Halve 1.", "1/2", "2/4", "unfinished lowest terms"),
        ("Halve 1.", "1/2", "0.5", "correct"),
        ("Write 0.5 as a fraction.", "1/2", "0.5", "unfinished repeats"),
        ("Halve 5.", "5/2", "2 1/2", "correct"),
        ("Simplify $\\sqrt{200}$.", "10sqrt(2)", "2sqrt(50)", "unfinished simplified"),
        ("Simplify $\\sqrt{200}$.", "10sqrt(2)", "√2*10", "correct"),
        ("Expand $6(b+8)$.", "6b+48", "2(3b+24)", "unfinished expanded"),
        ("Expand $6(b+8)$.", "6b+48", "48+6b", "correct"),
        ("Find the perimeter.", "6b+48", "6(b+8)", "correct"),
        ("Factor $2x^2-2$.", "2(x-1)(x+1)", "2(x^2-1)", "unfinished factored"),
        ("Factor $2x^2-2$.", "2(x-1)(x+1)", "(2x-2)(x+1)", "unfinished factored"),
        ("Factor $2x^2-2$.", "2(x-1)(x+1)", "2(1+x)(x-1)", "correct"),
        ("Factor $x^2+2x+1$.", "(x+1)^2", "(x+1)(x+1)", "correct"),
        ("Simplify.", "x-1", "(x^2-1)/(x+1)", "unfinished simplified"),
        ("Simplify.", "x^5", "x^2 x^3", "unfinished simplified"),
        ("Simplify.", "x/2", "(1/2)x", "correct"),
        ("Simplify.", "-x/2", "x/-2", "correct"),
        ("Simplify.", "3x/4", "0.75x", "correct"),
        ("Find $5(1+4)/2$.", "5(3/2+7/2)/2", "12.5", "correct"),
        ("How far?", "300000", "3 x 10^5", "correct"),
        ("Solve $2x = 8$.", "4", "2x=8", "unfinished unsolved"),
        ("Solve $2x = 8$.", "x=4", "2x=8", "unfinished repeats"),
        ("Solve $2x = 8$.", "x=4", "x-4=0", "unfinished unsolved"),
        ("Solve $2x = 8$.", "x=4", "x=8/2", "unfinished lowest terms"),
        ("Solve $2x = 8$.", "x=4", "X = 4", "correct"),
        ("Solve $2x < 8$.", "x<4", "x+1<5", "unfinished unsolved"),
        ("Solve $2x < 8$.", "x<4", "4>x", "correct"),
        ("Solve $x^2 = 9$.", "x=±3", "x=3 or x=-3", "correct"),
        ("Find the rule.", "a(1)=3, a(n)=a(n-1)+2", "a(n)=2n+1", "unfinished recursive"),
        ("Find the rule.", "a(n)=2n+1", "a(1)=3, a(n)=a(n-1)+2", "unfinished explicit"),
        ("Find the rule.", "a(n)=3+2(n-1)", "2n+1", "correct"),
        ("What comes next?", "5", "5!", "correct"),
        ("What is 5!?", "120", "5!", "unfinished repeats"),
    ],
)
def test_by_default_a_reply_must_be_as_finished_as_the_key(prompt, key, reply, expected):
    assert outcome(mark(key, reply, prompt)) == expected


@pytest.mark.parametrize(
    ("rules", "key", "reply", "expected"),
    [
        ({"form": "any form"}, "7", "3+4", "correct"),
        ({"form": "simplified"}, "2n+1", "3+2(n-1)", "unfinished simplified"),
        ({"form": "expanded"}, "2x+2", "2(x+1)", "unfinished expanded"),
        ({"form": "factored"}, "(x+1)(x+2)", "x^2+3x+2", "unfinished factored"),
        ({"form": "factored"}, "(x+1)(x+2)", "(x+2)(x+1)", "correct"),
        ({"form": "lowest terms"}, "3/4", "6/8", "unfinished lowest terms"),
        ({"form": "lowest terms"}, "3/4", "0.75", "unfinished lowest terms"),
        ({"places": 2}, "2/3", "0.67", "correct"),
        ({"places": 2}, "2/3", "0.667", "unfinished places"),
        ({"places": 2}, "2/3", "2/3", "unfinished places"),
        ({"places": 2}, "2/3", "0.66", "incorrect rounding"),
        ({"places": 2}, "1.005", "1.01", "correct"),
        ({"figures": 3}, "1000pi", "3140", "correct"),
        ({"figures": 3}, "1000pi", "3.14 x 10^3", "correct"),
        ({"figures": 3}, "1000pi", "3141.6", "unfinished figures"),
        ({"within": Fraction(1, 50), "relative": True}, "100", "102", "correct"),
        ({"within": Fraction(1, 50), "relative": True}, "100", "102.1", "incorrect"),
        ({"within": Fraction(1, 10)}, "x=sqrt(2)", "x=1.4", "correct"),
        ({"units": "J"}, "1500", "1.5 kJ", "correct"),
        ({"units": "J"}, "1500", "1500", "unfinished missing-unit"),
        ({"units": "J"}, "1500", "1500 W", "incorrect wrong-unit"),
    ],
)
def test_an_author_can_require_a_form(rules, key, reply, expected):
    assert outcome(mark(key, reply, **rules)) == expected


@pytest.mark.parametrize(
    ("prompt", "key", "reply", "verdict", "line"),
    [
        ("Solve $2x+3=11$.", "4", "2x+3=11\n2x=8\nx=4", "correct", None),
        ("Solve $2x+3=11$.", "4", "2x+3=11\n2x=14\nx=7", "incorrect", 2),
        ("Solve $2x+3=11$.", "4", "2x=14\nx=7", "incorrect", 1),
        ("Solve $2x+3=11$.", "4", "2x=8 => x=6", "incorrect", 2),
        ("Solve $2x+3=11$.", "4", "2x=9\nx=4", "correct", 1),
        ("Solve $2x+3=11$.", "4", "take 3 from both sides\n2x=8\nso x=5", "incorrect", 3),
        ("Solve $-2x<4$.", "x>-2", "-2x<4\nx<-2", "incorrect", 2),
        ("Expand $2(x+3)+x$.", "3x+6", "2x+3+x\n=3x+3", "incorrect", 1),
        ("Expand $2(x+3)+x$.", "3x+6", "2x+6+x\n=2x+6", "incorrect", 2),
        ("How many in all?", "14", "3*4=12\n12+2=14", "correct", None),
        ("How many in all?", "14", "3*4=13\n13+2=15", "incorrect", 1),
        ("Solve.", "{2, 3}", "(x-2)(x-3)=0\nx-2=0\nx=2\nx-3=0\nx=3", "correct", None),
        ("Solve.", "{0, 3}", "x^2=3x\nx=3", "incorrect", 2),
        ("Solve.", "7", "x-1=2sqrt(x+2)\nx^2-2x+1=4x+8\nx=7 or x=-1\nx=7", "correct", None),
        ("Solve.", "x=1, y=2", "x+y=3\nx-y=-1\n2x=2\nx=1\ny=2", "correct", None),
        ("Define it.", "a(1)=3, a(n)=a(n-1)+2", "a(1)=3\na(n)=a(n-1)+2", "correct", None),
        ("Guess.", "7", "5\n6\n7", "ambiguous", None),
    ],
)
def test_working_is_followed_line_by_line(prompt, key, reply, verdict, line):
    result = mark(key, reply, prompt)
    assert (result.verdict, result.line) == (verdict, line)


@pytest.mark.parametrize(
    ("reply", "verdict", "line"),
    [
        ("2*9.8*5 = 98 J", "correct", None),
        ("E = mgh\nm = 2 kg\nh = 5 m\nE = 2*9.8*5\n= 98 J\n= 0.098 kJ", "correct", None),
        ("sqrt(9600)\n= 97.98 J", "correct", None),
        ("2 kg * 9.8 m/s^2 = 19.6 N\n19.6 N * 5 m = 89 J", "incorrect", 2),
        ("2*9.8*5\n= 49 J", "incorrect", 2),
    ],
)
def test_working_with_units(reply, verdict, line):
    result = mark("98", reply, units="J", within=Fraction(1, 10))
    assert (result.verdict, result.line) == (verdict, line)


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


CHOICES = ["Rational", "Irrational", "3/4", "x > 2"]


@pytest.mark.parametrize(
    ("reply", "picked"),
    [
        ("B", 1),
        ("b)", 1),
        ("B) Irrational", 1),
        ("I think it's a", 0),
        ("the second one", 1),
        ("last", 3),
        ("irrational because it never repeats", 1),
        ("it's rational", 0),
        ("irrationel", 1),
        ("0.75", 2),
        ("2 < x", 3),
    ],
)
def test_one_choice(reply, picked):
    assert pick(CHOICES, reply, several=False) == {picked}


@pytest.mark.parametrize("reply", ["A or B", "A and B", "not rational", "not A", "2", "x < 2", "E"])
def test_an_unclear_choice_is_not_guessed(reply):
    with pytest.raises(NotMarkable):
        pick(CHOICES, reply, several=False)


@pytest.mark.parametrize("reply", ["A, C", "a and c", "ac", "c a", "rational and 3/4", "A) C)"])
def test_several_choices(reply):
    assert pick(CHOICES, reply, several=True) == {0, 2}


def test_a_choices_own_text_comes_before_its_letter():
    assert pick(["b", "a"], "a", several=False) == {1}
    assert pick(["a) 1 b) 2", "a) 2 b) 1"], "a) 2 b) 1", several=False) == {1}
    assert pick(["b", "a"], "A) b", several=False) == {0}


@pytest.mark.parametrize(
    ("key", "reply", "verdict"),
    [
        ("term", "I think it's a Term!", "correct"),
        ("term", "terms", "correct"),
        ("nitrate", "nitrite", "ambiguous"),
        ("rational", "irrational", "incorrect"),
        ("rational", "not rational", "ambiguous"),
        ("common difference", "difference", "unsure"),
        ("count their pulse for a minute", "use a stopwatch on the wrist", "unsure"),
    ],
)
def test_short_text(key, reply, verdict):
    assert mark_text([key], [], reply).verdict == verdict
