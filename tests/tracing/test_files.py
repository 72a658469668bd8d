"""Reading logs of answers."""

import pytest

from tutorloop.errors import InputError
from tutorloop.tracing.files import read_log


def answers_in(tmp_path, text, name="log.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    log = read_log(tmp_path / name).log
    rows = zip(log.student, log.item, log.tagging, log.correct, strict=True)
    return [(log.students[a], log.items[b].rstrip(": "), log.taggings[c], d) for a, b, c, d in rows]


EXPECTED = [("7", "1", ("10", "11"), 1), ("7", "2", ("10",), 0), ("7", "2", ("10",), 1)]


@pytest.mark.parametrize(
    "text",
    [
        "student,item,skills,correct\n7,1,10;11,1\n7,2,10,0\n7,2,10,1\n",
        "\ufeffMy"
        " log\r\n\r\nStudent;Item;Skill;Correct\r\n7;1;10;TRUE\r\n7;1;11;TRUE"
        "\r\n;;;\r\n7;2;10;no\r\n7;2;10;1,0",
        "student,item,skills,correct,timestamp\n7,2,10,1,2026-01-03\n7,2,10,0,2026-01-02\n7,1,11|10,1,2026-01-01",
        b"order_id,user_id,assistment_id,problem_id,correct,skill_id,answer_text\r"
        b"9,7,0,1,1,10,\xe9\r10,7,0,2,0,10,x\r11,7,0,2,1,10,x\r9,7,0,1,1,11,x\r9,7,0,1,1,11,x",
        "Anon Student Id\tProblem Name\tStep Name\tFirst Attempt\tCorrects\tKC (Default)\tKC"
        " (One)\n"
        "7\t1\t\tcorrect\t1\t10~~11\tk\n7\t2\t\thint\t0\t10\tk\n7\t2\t\tcorrect\t1\t10\tk",
        "0,7\n1,1,2,2\n10,11,10,10\n1,1,0,1,\n",
    ],
)
def test_every_format_gives_the_same_answers(tmp_path, text):
    assert answers_in(tmp_path, text) == EXPECTED


def test_three_lines(tmp_path):
    assert answers_in(tmp_path, "2\n5,5\n0,1\n\n1\n6\n1\n") == [
        ("1", "5", ("5",), 0), ("1", "5", ("5",), 1), ("2", "6", ("6",), 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,item,correct\n1,1,1\n\n1,2,maybe", "row 4, column “correct”: “maybe”"),
        ("student,item,correct\n1,1,1\n,2,1", "row 3, column “student”"),
        ("student,item,correct\n1,1,7", "“7” is not a result"),
        ("student,item,correct\n1,1,1,1", "row 2: there are more cells"),
        ("student,correct\n1,1", "no column called “item”"),
        ("student,item,correct\n", "no answers"),
        ("3\n5,5\n0,1\n", "line 1"),
    ],
)
def test_a_bad_log_names_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        answers_in(tmp_path, text)
