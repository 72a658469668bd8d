"""The form that a maths answer must have."""

from fractions import Fraction

import pytest

from tutorloop.marking.keys import Key, Rules, parse_key
from tutorloop.marking.maths import mark_maths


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
