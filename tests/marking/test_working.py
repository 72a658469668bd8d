"""Following lines of working."""

from fractions import Fraction

import pytest

from tutorloop.marking.keys import Key, Rules, parse_key
from tutorloop.marking.maths import mark_maths


def mark(key, reply, prompt="Work it out.", **rules):
    return mark_maths([Key(parse_key(key), Rules(**rules))], [], reply, prompt)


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
