"""Importing GSM8K as guided problems."""

import json

import pytest
from helpers import Student, run

from tutorloop.course import load_course


@pytest.mark.parametrize("asks", ["", "How many now? ** "])
def test_gsm8k_files_import_with_or_without_sub_questions(tmp_path, asks):
    working = f"{asks}She has 3*8=<<3*8=24>>24 eggs.\n{asks}She keeps 24-5=<<24-5=19>>19.\n#### 19"
    rows = [{"question": "- right `1`: 3 boxes of 8, less 5?", "answer": working}]
    rows.append({"question": "Why?", "answer": "Because."})
    source = tmp_path / "Problems.JSONL"
    source.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)), encoding="utf-8")
    report = json.loads(run("import", source, "-o", tmp_path / "out", "--json").stdout)
    assert (report["questions"], report["skipped"][0]["source"]) == (2, "problem 2")
    student = Student(load_course(tmp_path / "out"))
    assert ("- right `1`" in student.heard, "24" in student.heard) == (True, False)
    student.says("24", "19")
    assert [event.unaided for event in student.logged("closed")] == [True, True]
