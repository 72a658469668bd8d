"""Filling in `@{…}`."""

import pytest

from tutorloop.course.template import fill

VALUES = {"a": "-3", "one": "1", "less": "-1", "two": "2", "half": "1/2", "price": "0.5"}


@pytest.mark.parametrize(
    ("source", "filled"),
    [
        ("$x + @{a}$", "$x - 3$"),
        ("5 + @{a}", "5 - 3"),
        ("$5 - @{a}$", "$5 - (-3)$"),
        ("5 − @{a}", "5 − (-3)"),
        ("$@{one}x + @{less}y$", "$x - y$"),
        ("$@{less}x$", "$-x$"),
        ("@{one}x", "x"),
        ("the @{one}st, @{one} m, @{one}g", "the 1st, 1 m, 1g"),
        ("$@{a}^2$", "$(-3)^2$"),
        ("$2^@{a}$", "$2^{-3}$"),
        ("$2@{two}$", "$2(2)$"),
        (r"$2 \times @{a}$", r"$2 \times (-3)$"),
        ("$x = @{a}$", "$x = -3$"),
        ("@{two}, @{a}, @{2a}", "2, -3, -6"),
        ("$@{half}$ or @{half}", r"$\frac{1}{2}$ or 1/2"),
        ("@{price * 3}", "1.5"),
        ("@{price * 3, 2 places}", "1.50"),
        ("@{sqrt(two), 3 figures}", "1.41"),
        ("$@{two} and $@{price * 16}", "$2 and $8"),
    ],
)
def test_substitution_reads_as_a_teacher_would_write_it(source, filled):
    assert fill(source, VALUES) == filled
