"""The commands, run as a user would."""

import gzip
import json
import subprocess
import sys

import polars as pl
import pytest
from helpers import run, write_course
from xlsxwriter import Workbook

from tutorloop.errors import InputError
from tutorloop.files.tables import read_table


def test_help_imports_nothing_heavy():
    code = (
        "import sys, tutorloop.cli; print(*{'django', 'numpy', 'polars', 'rich'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_new_course_passes_check_and_plays(tmp_path):
    assert run("new", tmp_path / "mine").returncode == 0
    report = json.loads(run("check", tmp_path / "mine", "--json").stdout)
    assert report == {"lessons": 1, "quizzes": 0, "questions": 2, "errors": [], "warnings": []}
    done = run("chat", tmp_path / "mine", stdin="ready\nA\nskip\nskip\n")
    assert "That's the whole course" in done.stdout


def test_chat_reads_standard_input_to_its_end():
    replies = "ready\nI think it's −6\n8-2\\\n=6\n"
    done = run("chat", "sequences", "--lesson", "common-difference", "--seed", 1, stdin=replies)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Almost!" in done.stdout
    assert done.stdout.count("What's the common difference") == 2


def test_check_exits_with_failure_and_names_the_place(tmp_path):
    write_course(tmp_path, "Hello\n\nSee [this](#gone).")
    done = run("check", tmp_path, "--json")
    (error,) = json.loads(done.stdout)["errors"]
    assert (done.returncode, error["file"], error["line"]) == (1, "lesson.md", 3)
    assert "lesson.md:3: error: Broken link" in run("check", tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chat", "sequenses"], "Did you mean “sequences”?"),
        (["chat", "sequences", "--lesson", "term"], "Did you mean “terms”?"),
        (["import", "nowhere.zip", "-o", "nowhere"], "There is no file or folder nowhere.zip"),
        (["mark", "maths", "nowhere.csv", "-o", "out.csv"], "nowhere.csv: No such file"),
        (["mark", "maths", "a.csv", "-o", "out.pdf"], "Use .csv, .tsv, .xlsx or .parquet"),
        (["mark", "maths", "a.csv", "-o", "a.csv"], "would overwrite"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


TABLE = 'id,expected,reply\n007,1.5,"1,5"\n008,-6,-6\n009,2,=SUM(A1)\n010,4,\n'


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx", "out.parquet"])
def test_mark_maths_keeps_the_table_and_adds_verdicts(tmp_path, name):
    (tmp_path / "in.csv").write_text(TABLE)
    done = run("mark", "maths", tmp_path / "in.csv", "-o", tmp_path / name, "--json")
    assert json.loads(done.stdout)["rows"] == 4
    table = read_table(tmp_path / name, [["verdict"]])
    assert table.header == ["id", "expected", "reply", "verdict", "reading", "note"]
    assert table.column(["id"]) == ["007", "008", "009", "010"]
    assert table.column(["verdict"])[:2] == ["correct", "correct"]
    formula = "'=SUM(A1)" if "sv" in name else "=SUM(A1)"  # the other formats type their cells
    assert table.column(["reply"]) == ["1,5", "-6", formula, ""]


def test_a_tables_own_maths_is_copied_unchanged(tmp_path):
    cells = ["-x+1", "-sin(x)", "+cmd|' /c calc'!A0", "-1+HYPERLINK(A1)"]
    (tmp_path / "in.csv").write_text("expected,reply\n" + "".join(f"1,{cell}\n" for cell in cells))
    run("mark", "maths", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    table = read_table(tmp_path / "out.csv", [["verdict"]])
    assert table.column(["reply"]) == [*cells[:2], *(f"'{cell}" for cell in cells[2:])]
    assert table.column(["reading"])[0] == "'-x + 1"


def test_an_unreadable_key_names_its_row(tmp_path):
    (tmp_path / "in.csv").write_text("Marks\n\nexpected,reply\n1,1\n2+,2\n")
    done = run("mark", "maths", tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    assert "in.csv, row 5: The key “2+” can't be read" in done.stderr
    assert not (tmp_path / "out.csv").exists()


NEEDS = [["expected"], ["reply", "student input"]]


@pytest.mark.parametrize(
    "text",
    [
        'expected,reply\n1.5,"1,5"\n2,x\n',
        '\ufeffExpected, Student_Input\r\n1.5, "1,5"\r\n\r\n,\r\n2, x',
        "sep=;\nexpected;reply\n1.5;1,5\n2;x\n",
        "Year 9, term 1\n\nexpected\treply\t\n1.5\t1,5\t\n2\tx\t\n",
    ],
)
def test_tables_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(text.encode()))
    table = read_table(tmp_path / "t.csv.gz", NEEDS)
    assert [table.column(names) for names in NEEDS] == [["1.5", "2"], ["1,5", "x"]]


def test_numbers_in_a_sheet_are_read_as_typed(tmp_path):
    pl.DataFrame({"expected": [6, 7], "reply": [6.0, 0.5]}).write_excel(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx", NEEDS).column(["reply"]) == ["6", "0.5"]


def test_a_stray_cell_in_a_far_corner_is_named(tmp_path):
    with Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["expected", "reply"])
        sheet.write("AZ1000000", "x")
    with pytest.raises(InputError, match="reaches cell AZ1000000"):
        read_table(tmp_path / "t.xlsx", NEEDS)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", b"expected,reply\n1.5,1,5\n", "row 2: there are more cells than columns"),
        (
            "t.csv",
            b"expected,given\n1,1\n",
            "no column called “reply”. Its columns are: expected, given",
        ),
        ("t.csv", b"expected,reply\n1,\xbd\n", "line 2: not UTF-8"),
        ("t.csv", b'expected,reply\n1,"1\n2,2\n', "a quote is never closed"),
        ("t.csv", b"", "is empty"),
        ("t.xlsx", b"expected,reply", "not a readable .xlsx file"),
    ],
)
def test_unclear_tables_are_refused(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, NEEDS)
