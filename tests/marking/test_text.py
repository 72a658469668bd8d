"""Marking terms."""

import pytest

from tutorloop.marking.text import mark_text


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
