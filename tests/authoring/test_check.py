"""What `check` finds."""

import pytest
from helpers import Student, write_course
from hypothesis import given
from hypothesis import strategies as st
from sample_lessons import CLEAN

from tutorloop.authoring.check import check_course
from tutorloop.course import build_course, read_course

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
