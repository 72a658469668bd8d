"""Showing how a reply will be read."""

import pytest

from tutorloop.marking.preview import preview


@pytest.mark.parametrize(
    ("reply", "readings"),
    [
        ("1/2x", [r"\frac{1}{2}x"]),
        ("i think 2^n+1", ["2^{n} + 1"]),
        ("1,5", ["1.5", "1, 5"]),
        ("3 + 4\n= 7", ["7"]),
        ("5 kg", [r"5\,\text{kg}"]),
        ("hint please", []),
    ],
)
def test_preview(reply, readings):
    assert preview(reply).readings == readings
