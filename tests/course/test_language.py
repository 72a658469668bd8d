"""A course in another language."""

import pytest
from helpers import Student, run, write_course

from tutorloop.course import build_course, load_course
from tutorloop.course.language import template
from tutorloop.dialogue import view

LESSON = """## Question: moitie

let: a = 2.5

La moitié de @{a} ($@{a}$), voir 1.2 ?

- right `a / 2`
- hint: Divisez.

## Question: mot

Traduisez « help ».

- right "aide"

## Question: mille

Combien ?

- right `1500`
"""
FRENCH = """[language]
code = "fr"
decimal = ","
thousands = "."
[intents]
hint = ["indice", "aide"]
distress = ["je veux mourir"]
[tell]
key = “La réponse est {answer}.”
[button]
skip = "Passer à la suite"
"""


def french(text=FRENCH):
    return build_course({"a.md": LESSON, "language.toml": text}, {})


def test_phrases_requests_and_numbers_follow_the_file():
    student = Student(course := french())
    assert "La moitié de 2,5 (2,5), voir 1.2 ?" in student.heard
    assert student.says("INDCIE !") == "Divisez."
    assert "Passer à la suite" in view(course, student.chat.state).requests
    assert "La réponse est 1,25." in student.says("passer a la suite")
    student.says("aide", "1.500")  # an answer comes before a request
    assert [event.outcome for event in student.logged("closed")] == ["skipped", "solved", "solved"]


def test_a_decimal_comma_and_distress_are_understood():
    student = Student(french())
    student.says("Parfois je veux mourir.", "1,250")
    assert (student.logged("flagged")[0].reason, student.logged("closed")[0].unaided) == (
        "distress",
        True,
    )


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('[tell]\nkey = "{reponse}"', 2, "curly brackets"),
        ('[tell]\nkey = "{answer.__class__}"', 2, "curly brackets"),
        ('[tell]\nkey = "{answer:>999999999}"', 2, "curly brackets"),
        ('\n[tell]\nkye = "x"', 3, "no phrase"),
        ("[tell]\nkey = 3", 2, "not some text"),
        ("[tell]\nkey = La", 2, "can't read"),
        ('[language]\ndecimal = ";"', 2, "can't be"),
    ],
)
def test_mistakes_have_their_line(text, line, message):
    (finding,) = french(text).findings
    assert (finding.file, finding.line, message in finding.message) == ("language.toml", line, True)


def test_the_command_writes_a_file_that_passes_and_never_overwrites(tmp_path):
    folder = write_course(tmp_path / "c", LESSON)
    assert (run("translate", folder).returncode, run("translate", folder).returncode) == (0, 1)
    assert load_course(folder).files["language.toml"] == template()
