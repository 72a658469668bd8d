"""Reading lesson files."""

from textwrap import dedent

import pytest
from helpers import Student, course_of
from sample_lessons import CLEAN

from tutorloop.course import load_course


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
