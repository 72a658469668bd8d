"""Markdown as safe HTML and as text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tutorloop.display.render import escape, render


def test_money_stays_money():
    assert render("$5 and $8, or $5-$8") == ("$5 and $8, or $5-$8", "<p>$5 and $8, or $5-$8</p>")
    assert render("$5 buys $x$").html.count("<math") == 1


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        r"$\text{<script>alert(1)</script>}$",
        r"$\text{&lt;script&gt;}$",
        r"$\href{javascript:alert(1)}{x}$",
        "[x](javascript:alert(1))",
        '![x" onerror="alert(1)](a.png)',
        "![x](https://example.org/pixel.png)",
    ],
)
def test_markup_in_a_lesson_stays_text(markdown):
    html = render(markdown).html
    assert not any(bad in html for bad in ("<script", 'href="javascript', '" onerror', 'src="http'))


def test_video_and_plain_text():
    assert render("![A clip](clip.mp4)").html.startswith('<p><video src="clip.mp4"')
    assert render(r"$\frac{a+1}{2}x \le \sqrt{3}$").text == "((a + 1)/2)x ≤ √(3)"


@given(st.text("ab1 .)*_`[]<>$&#!-+=@{}\\~|;/", min_size=1).map(str.strip))
def test_escaped_text_is_shown_as_it_is(text):
    assert render(escape(text)).text == text
