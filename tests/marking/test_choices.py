"""Which choices a reply picks."""

import pytest

from tutorloop.marking.choices import pick
from tutorloop.marking.verdicts import NotMarkable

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
