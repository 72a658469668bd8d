"""Drawn values, and keys made from them."""

import pytest
from helpers import course_of

from tutorloop.authoring.check import check_course
from tutorloop.course.parameters import fill_key
from tutorloop.maths import to_text

VALUES = {"a": "-3", "one": "1", "less": "-1", "two": "2", "half": "1/2", "price": "0.5"}


@pytest.mark.parametrize(
    ("key", "text"),
    [("two + a(n-1)", "2 - 3(n - 1)"), ("one x + a + 3", "x"), ("sqrt(two)/two", "sqrt(2)/2")],
)
def test_keys_are_tidied(key, text):
    assert to_text(fill_key(key, VALUES)) == text


@pytest.mark.parametrize("line", ["let: a = 1..∞", "What is @{∞ + 1}?", "let: a = ∞ - ∞"])
def test_infinity_is_no_value_for_a_parameter(line):
    lesson = f"## Question: q\n\n{line}\n\nWhy?\n\n- right `1`\n- tell: So."
    (found,) = check_course(course_of(lesson)).errors
    assert "can't be worked out" in found.message
