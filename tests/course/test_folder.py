"""Courses that are refused."""

import pytest
from helpers import write_course

from tutorloop.course import load_course, read_course
from tutorloop.errors import InputError

Q = "## Question: q\n"


def test_a_faulty_course_is_not_played(tmp_path):
    with pytest.raises(InputError, match=r"lesson.md:2: “b” has no value"):
        load_course(write_course(tmp_path, Q + "@{b}?\n- right `1`"))


def test_other_encodings_are_named(tmp_path):
    (tmp_path / "lesson.md").write_bytes("Hi\n\nCafé".encode("cp1252"))
    (finding,) = read_course(tmp_path).findings
    assert (finding.line, finding.message) == (3, "The file is not UTF-8 text.")
