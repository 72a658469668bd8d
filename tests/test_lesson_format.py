"""Reading lessons, and what `check` says about faulty ones."""

from textwrap import dedent

import pytest
from helpers import Student, course_of, write_course
from hypothesis import given
from hypothesis import strategies as st

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course, load_course, read_course
from tutorloop.course.parameters import fill_key
from tutorloop.course.template import fill
from tutorloop.display.render import escape, render
from tutorloop.errors import InputError
from tutorloop.maths import to_text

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


@pytest.mark.parametrize(
    ("key", "text"),
    [("two + a(n-1)", "2 - 3(n - 1)"), ("one x + a + 3", "x"), ("sqrt(two)/two", "sqrt(2)/2")],
)
def test_keys_are_tidied(key, text):
    assert to_text(fill_key(key, VALUES)) == text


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


CLEAN = """\
---
title: Halves: a start
skills: [halving, sharing]
---

## Question: halve

let: a = 2..9

Halve @{2a}.

- right `a`: Yes.
- wrong `4a` (doubles): You doubled.
  - again: Smaller.

## Question: word

What is it called?

- right "half" or "one half"
"""


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace('"half"', "“half”").replace('"one half"', "“one half”"),
        CLEAN.replace("- ", "* ").replace("  * again", "\t* again"),
        CLEAN.replace("- right", "- Right").replace("let:", "Let:").replace("Question", "QUESTION"),
        CLEAN.replace("\n\n", "\n").replace("2..9", "2…9"),
        "\n\n" + CLEAN.replace("\n", "  \n\n").replace("Halve ", "Halve\xa0"),
        CLEAN.replace(" [halving, sharing]", "\n  - halving\n  - sharing"),
        CLEAN.replace("title: Halves: a start\n", "").replace("---", "# Halves: a start\n\n---", 1),
    ],
)
def test_lessons_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "lesson.md").write_bytes(text.encode())

    def transcript(course):
        student = Student(course)
        wrong = str(4 * int(student.logged("asked")[0].values["a"]))
        said = [student.heard, student.says(wrong), student.says(wrong), student.answers()]
        return [*said, student.says("One half"), student.logged("closed")[0].skills]

    assert transcript(load_course(tmp_path)) == transcript(course_of(CLEAN))


Q = "## Question: q\n"
TELL = "\n- tell: So.\n"


@pytest.mark.parametrize(
    ("lesson", "line", "message", "fix"),
    [
        ("## Qestion: q\nWhy?", 1, "not a kind of section", "Did you mean “Question”?"),
        ("---\ntitel: A\n---\nHi", 2, "no setting called “titel”", "Did you mean “title”?"),
        (Q + "1+1?\n- rigth `2`", 3, "does not start a branch", "Did you mean “right”?"),
        (Q + "1+1?\n- right 2", 3, "can't read “2”", "like `2`"),
        (Q + "1+1?\n- right `2` Well done", 3, "can't read “Well done”", "colon"),
        (Q + "1+1?\n- right `2+`" + TELL, 3, "can't read the maths", "as a student would"),
        (Q + "How far?\n- right `2` in florps", 3, "don't know the unit", "symbols"),
        (Q + "1+1?\n- right `2`\n\nStray", 5, "comes after the branches", "Say"),
        (Q + "let: a = 1..9\n@{b}?\n- right `a`" + TELL, 3, "“b” has no value", "let:"),
        (Q + "let: mass = 1..9\n@{mas}?\n- right `1`" + TELL, 3, "“mas”", "Did you mean “mass”?"),
        (Q + "let: a = 9..1\n@{a}?\n- right `a`" + TELL, 2, "is empty", "ranges"),
        (Q + "1?\n- right `1`\n- else: [x](#hlp)\n## Help: help\nHi", 4, "Broken link", "“help”"),
        ("See [this](nowhere.md).", 1, "no lesson “nowhere”", "Add nowhere.md"),
        ("![A](gone.png)", 1, "no file “gone.png”", "Add it"),
        ("![A](../secret.png)", 1, "outside the course", "Copy"),
        ("Hi\n## Help: lonely\nHello", 2, "Unreachable", "(#lonely)"),
        (Q + "1?\n- right `1`\n## Say\nwhen: score > 100%\nHi", 5, "no score fits", "Change"),
        ("## Say\nwhen: missed q\nHi\n" + Q + "1?\n- right `1`", 2, "comes after it", "move"),
        (Q + "1+1?\n- wrong `3`", 1, "Dead end", "- right"),
        ("## Problem: p\nA rock.", 1, "Dead end", "Step"),
        (Q + "1?\n- right `1`\n- else: [again](#q)", 4, "Dead end", "Help"),
        ("Fine.\n\nAnd $\\fraq{1}{2}$", 3, "no command \\fraq", "Did you mean “\\frac”?"),
        ("$\\frac{1}{2$", 1, "braces", "Correct it"),
        ("$\\frac{1}$", 1, "Bad LaTeX", "Correct it"),
        (Q + "Factor it\n- right `x^2-1` factored", 3, "fails its own question", "form"),
        (
            Q + "let: a = 1..9\nHalve @{a}\n- right `a/2`\n- wrong `0.5a`",
            5,
            "same answer",
            "Change",
        ),
        (Q + "let: a = 1..9\n@{a}?\n- right `1/(a-a)`", 4, "divides by zero", "formula"),
        (Q + "let: a = 1..9\n@{a}?\n- right `a + b`", 4, "letter, b,", "let:"),
        (
            Q + "let: a = 1..9\n@{a}?\n- right `x^2/a + x` lowest terms\n- wrong `1`",
            1,
            "worked",
            "tell",
        ),
        (
            Q + "let: a = 1..5\n@{a}?\n- right `a`\n- else: [h](#h)\n## Help: h\n@{1/(a-3)}",
            7,
            "when a = 3",
            "ranges",
        ),
    ],
)
def test_check_gives_the_line_and_a_fix(tmp_path, lesson, line, message, fix):
    report = check_course(read_course(write_course(tmp_path, lesson)))
    findings = report.errors + report.warnings
    assert any(
        (found.file, found.line) == ("lesson.md", line)
        and message in found.message
        and fix in found.fix
        for found in findings
    ), findings


def test_check_finds_prerequisite_cycles(tmp_path):
    write_course(tmp_path, a="---\nneeds: b\n---\nA", b="---\nneeds: [a]\n---\nB")
    (error,) = check_course(read_course(tmp_path)).errors
    assert (error.line, error.message) == (2, "Prerequisite cycle: a needs b needs a.")


def test_limits_are_named_and_long_chains_of_help_are_fine(tmp_path):
    keys = "".join(f"- wrong `{n}`\n" for n in range(1, 61))
    chain = (
        "".join(f"## Help: h{n}\n[On](#h{n + 1})\n" for n in range(2000)) + "## Help: h2000\nEnd"
    )
    write_course(
        tmp_path, Q + "0?\n- right `0`\n" + keys, long="*a " * 4000, chain="[Go](#h0)\n" + chain
    )
    messages = [error.message for error in check_course(read_course(tmp_path)).errors]
    assert messages == [
        "This question has over 60 keys.",
        "This message has over 10,000 characters.",
    ]


def test_a_faulty_course_is_not_played(tmp_path):
    with pytest.raises(InputError, match=r"lesson.md:2: “b” has no value"):
        load_course(write_course(tmp_path, Q + "@{b}?\n- right `1`"))


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "lesson.md").write_bytes("Hi\n\nCafé".encode("cp1252"))
    (finding,) = read_course(tmp_path).findings
    assert (finding.line, finding.message) == (3, "The file is not UTF-8 text.")


def test_ordinary_prose_is_not_taken_for_syntax():
    lesson = """
        ## Question: q

        First: read this.

        - right angles are square
        - ```
        ## not a heading
        ```

        How many degrees?

        - right `90`
    """
    heard = Student(course_of(dedent(lesson).replace("- ```", "```"))).heard
    assert "First: read this.\n• right angles are square\n## not a heading" in heard


PIECES = [
    *CLEAN.splitlines(),
    "### Step: s",
    "## Problem: p",
    "- [x] a",
    "- [ ] b",
    "@{",
    "$",
    "```",
]
PIECES += ["- else: [x](#word)", "when: score < 5%", "first: a = 1", "- hint:", "## Help: h", "---"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=20))
def test_whatever_passes_check_can_be_played(lines):
    course = build_course({"lesson.md": "\n".join(lines)}, {})
    if not check_course(course).errors:
        student = Student(course)
        student.says(*["idk"] * 200)
        assert student.chat.state.done


@pytest.mark.parametrize("line", ["let: a = 1..∞", "What is @{∞ + 1}?", "let: a = ∞ - ∞"])
def test_infinity_is_no_value_for_a_parameter(line):
    lesson = f"## Question: q\n\n{line}\n\nWhy?\n\n- right `1`\n- tell: So."
    (found,) = check_course(course_of(lesson)).errors
    assert "can't be worked out" in found.message
