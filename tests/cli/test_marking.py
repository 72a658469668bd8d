"""`tutorloop mark`. The answers are made up."""

import csv
import json

import pytest
from helpers import run
from in_process import run_here
from samples.free_text import KEY, LABELS, PROMPT

from tutorloop.files.tables import read_table

TABLE = 'id,expected,reply\n007,1.5,"1,5"\n008,-6,-6\n009,2,=SUM(A1)\n010,4,\n'


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.xlsx", "out.parquet"])
def test_mark_maths_keeps_the_table_and_adds_verdicts(tmp_path, name):
    (tmp_path / "in.csv").write_text(TABLE)
    done = run_here("mark", "maths", tmp_path / "in.csv", "-o", tmp_path / name, "--json")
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


@pytest.fixture
def mark(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(rows)
        return tmp_path / name

    def command(answers, *options, labels=None, header=("question_id", "answer", "label")):
        questions = write(
            "q.csv", ("question_id", "question", "reference_answer"), ("gas", PROMPT, KEY)
        )
        if labels:
            options += ("--train", write("t.csv", header, *labels))
        table = write("a.csv", ("note", "question_id", "answer", "label"), *answers)
        result = run_here(
            "mark", "text", table, "--questions", questions, "-o", tmp_path / "o.csv", *options
        )
        if result.returncode:
            return result.stderr
        with (tmp_path / "o.csv").open(encoding="utf-8") as stream:
            return list(csv.DictReader(stream))

    return command


def named(*names):
    return [("gas", text, names[at]) for text, at, _ in LABELS]


ANSWERS = [
    ("first", "gas", "goes up since they bump into the sides really hard", "junk"),
    ("second", "GAS", "goes up since the particles swell", "junk"),
    ("third", "gas", "", ""),
]


@pytest.mark.parametrize("method", ["quick", "naive-bayes"])
@pytest.mark.parametrize("names", [("correct", "swelling"), ("Right", "0")])
def test_the_command_keeps_the_table_and_adds_three_columns(mark, method, names):
    rows = mark(ANSWERS, "--method", method, labels=named(*names))
    assert [tuple(row.values())[:4] for row in rows] == ANSWERS
    assert list(rows[0])[4:] == ["predicted", "confidence", "sure"]
    assert [(row["predicted"], row["sure"]) for row in rows[:2]] == [(n, "true") for n in names]
    assert (rows[2]["predicted"], rows[2]["sure"]) != (names[0], "true")


def test_where_no_label_says_correct_the_one_nearest_the_reference_is_taken_as_right(mark):
    labels = [("gas", f"{KEY} {end}", "A") for end in ("now", "too", "then")] + named("B", "C")
    answers = [("", "gas", text, "") for text in (KEY, KEY.replace("increases", "decreases"))]
    rows = mark(answers, "--method", "quick", labels=labels)
    assert (rows[0]["predicted"], rows[0]["sure"], rows[1]["sure"]) == ("A", "true", "false")


def test_with_no_labels_it_says_correct_or_incorrect(mark):
    rows = mark([("", "gas", KEY, ""), ("", "gas", "no idea", "")], "--method", "quick")
    assert [row["predicted"] for row in rows] == ["correct", "incorrect"]


def test_naive_bayes_weighs_examples(mark):
    header, reply = ("question_id", "answer", "label", "weight"), [("", "gas", "it bursts", "")]
    for weight, expected in (("1", "common"), ("9", "rare")):
        labels = [("gas", "it bursts", "common", "")] * 3 + [("gas", "it bursts", "rare", weight)]
        rows = mark(reply, "--method", "naive-bayes", labels=labels, header=header)
        assert rows[0]["predicted"] == expected


def test_an_unknown_question_is_named_with_its_row(mark):
    assert "a.csv, row 3" in mark([ANSWERS[0], ("", "liquid", "x", "")], "--method", "quick")


def test_without_the_model_it_still_marks_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("TUTORLOOP_MODELS", str(tmp_path))
    table = tmp_path / "both.csv"
    table.write_text(f"question_id,question,reference_answer,answer\n1,Why?,{KEY},{KEY}!")
    result = run("mark", "text", table, "--questions", table, "-o", tmp_path / "o.csv", "--json")
    assert json.loads(result.stdout)["predicted"] == {"correct": 1}
    assert "tutorloop models" in result.stderr
