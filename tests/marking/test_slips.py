"""Naming common slips."""

import pytest

from tutorloop.marking import Verdict, check_maths


@pytest.mark.parametrize(
    ("key", "reply", "slip"),
    [
        ("6", "-6", "sign"),
        ("x - 2", "2 - x", "sign"),
        ("2/3", "3/2", "reciprocal"),
        ("0.45", "4.5", "power-of-ten"),
        ("2.46", "2.5", "rounding"),
        ("1/3", "0.333", "exact"),
        ("38.5", "38.5%", "percent"),
        ("x=2 or x=-2", "x=2", "missing-solution"),
        ("x^2=4", "x=2", "missing-solution"),
        ("{2}", "2 or 3", "extra-solution"),
        ("(1, 2)", "(2, 1)", "order"),
        ("3, 5, 7", "3, 5", "missing-item"),
        ("x < 3", "x > 3", "reversed"),
        ("x < 3", "x <= 3", "ends"),
        ("[1, 2)", "[1, 2]", "ends"),
        ("a(1)=3, a(n)=a(n-1)+2", "a(n)=a(n-1)+2", "first-term"),
        ("a(n)=4n+3", "y=4x+3", "letter"),
        ("6", "7", ""),
    ],
)
def test_slips_are_named(key, reply, slip):
    mark = check_maths(key, reply)
    assert (mark.verdict, mark.note) == (Verdict.INCORRECT, slip)


@pytest.mark.parametrize(
    ("reply", "slip"),
    [("5", "missing-unit"), ("5 N", "wrong-unit"), ("5 kJ", "wrong-unit"), ("-5 J", "sign")],
)
def test_unit_slips_are_named(reply, slip):
    assert check_maths("5 J", reply, units=True).note == slip
