"""An installation of 0.1.0 with rows in every table opens whole, with its marks put right."""

import csv
import gzip
import inspect
import json
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.utils.module_loading import import_string
from helpers import POSTGRES, Server, run
from school import plain

from tutorloop.web.core import jobs

RELEASE = Path(__file__).parents[2] / "fixtures" / "every-table-0.1.0"
EXPECTED = json.loads((RELEASE / "expected.json").read_text("utf-8"))
# What is made again from the log. Every other table must keep each row as it was.
REBUILT = {"web_conversation", "web_progress", "web_flag", "web_evidence", "web_knowledge"}
REBUILT |= {"web_review", "web_event", "web_participant"}
RENAMED = {"web_fitted": {"name": "kind"}}
RENAMED |= {f"web_{t}_sections": {"section_id": "classsection_id"} for t in ("staff", "invitation")}


def restore(data):
    if not POSTGRES:
        assert run("restore", RELEASE / "backup.zip", "--data", data).returncode == 0
        return
    with zipfile.ZipFile(RELEASE / "backup.zip") as backup:
        backup.extract("secret", data)
    (data / "in-postgresql").touch()
    lines = gzip.decompress((RELEASE / "postgresql.sql.gz").read_bytes()).splitlines(keepends=True)
    dump = b"".join(line for line in lines if b"restrict " not in line[:12])  # only newer psql
    command = ["psql", "-q", "-v", "ON_ERROR_STOP=1", POSTGRES.url_for(data)]
    subprocess.run(command, input=dump, check=True, capture_output=True)


def connect(data):
    url = POSTGRES and POSTGRES.url_for(data)
    return closing(psycopg.connect(url) if url else sqlite3.connect(data / "tutorloop.sqlite3"))


def tables_in(data):
    with connect(data) as db:
        tables = {}
        for table in EXPECTED["rows"]:
            rows = db.execute(f"SELECT * FROM {table} ORDER BY 1")
            names = [column[0] for column in rows.description]
            tables[table] = [dict(zip(names, row, strict=True)) for row in rows]
        return tables


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    restore(data := tmp_path_factory.mktemp("upgrade") / "data")
    before, done = tables_in(data), run("doctor", "--data", data)
    assert done.stdout.startswith("ok      database") and "Upgrading stored marks" in done.stderr
    return data, before, tables_in(data)


def test_nothing_is_lost(upgraded):
    _, before, after = upgraded
    assert {table: len(rows) for table, rows in before.items()} == EXPECTED["rows"]
    for table in before.keys() - REBUILT:
        renamed = RENAMED.get(table, {})
        old_columns = [
            {name: row[renamed.get(name, name)] for name in before[table][0]}
            for row in after[table]
        ]
        assert old_columns == before[table], table
    for old, new in zip(before["web_event"], after["web_event"], strict=False):
        assert json.loads(old["data"]).items() <= json.loads(new["data"]).items()
    for table, kept in (
        ("web_conversation", ("id", "state", "turn")),
        ("web_progress", ("conversation_id", "student_id", "started", "active", "finished")),
        ("web_evidence", ("work_id", "turn", "question", "skills", "ease")),
        ("web_review", ("student_id", "lesson")),
        ("web_participant", ("id", "student_id", "condition_id", "at")),
        ("web_flag", ("id", "text", "answer", "open", "unread", "markable")),
    ):
        old, new = ({tuple(map(row.get, kept)) for row in t[table]} for t in (before, after))
        assert old <= new, table
    contexts = {row["id"]: row["context"] for row in after["web_flag"]}
    assert all(contexts[row["id"]].startswith(row["context"]) for row in before["web_flag"])
    assert any(row["ease"] for row in after["web_evidence"])


def test_a_rebuild_then_changes_nothing(upgraded):
    data, _, after = upgraded
    assert json.loads(run("rebuild", "--data", data, "--json").stdout) == {
        "students": 35,
        "changed": 0,
    }
    again = tables_in(data)
    for table in ("web_conversation", "web_progress", "web_flag", "web_answer", "web_event"):
        assert again[table] == after[table], table
    for old, new in zip(after["web_knowledge"], again["web_knowledge"], strict=True):
        assert json.loads(old["mastery"]) == json.loads(new["mastery"])


def test_its_marks_are_put_right_and_it_carries_on(upgraded):
    data, before, after = upgraded
    with Server(data, "serve") as server:
        teacher = server.browser()
        teacher.post("/sign-in", username="teacher", password="a few plain words")

        def page(path):
            return teacher.client.get(f"/classes/{path}").raise_for_status().text

        rows = list(csv.reader(page("1/gradebook.csv").splitlines()))[1:]
        marks = {
            row[0].removeprefix("Simulated "): (*row[at : at + 2], "marked" in row[at + 2])
            for row in rows
            for at in range(3, len(row), 3)
            if row[at]
        }
        assert marks == {
            "all wrong": ("0", "0", False),
            "asker": ("100", "100", False),
            "fixed key": ("100", "100", False),
            "labelled": ("0", "0", False),
            "midway": ("50", "25", False),
            "old key": ("0", "67", False),
            "part": ("0", "67", False),
            "undone": ("0", "0", True),
            "upheld": ("100", "100", False),
            "waiting": ("50", "25", True),
        }
        old, new = (
            [row[4::3] for row in csv.reader(text.splitlines())]
            for text in (EXPECTED["pages"]["/classes/2/gradebook.csv"], page("2/gradebook.csv"))
        )
        assert new == old  # the scores of a class that had nothing to put right
        assert re.search(r"Simulated upheld (– )*6\d%", plain(page("1/skills")))
        assert "number 22?" in page("1/inbox") and "It is the first." in page("1/inbox?handled")
        assert "Excluded by the pre-test 0" in plain(page("1/studies/1/report"))
        for path in ("2/forecast", "2/skills/map", "2/teaching", "1/lms", "1/settings"):
            assert page(path)
        teacher.post("/classes/1/answers/open/floats", undo=1)
        assert plain(page("1/gradebook")).count("1 to be marked") == 3
    assert [row["has_roster"] for row in after["web_classroom"]] == [True, True]
    assert len(after["web_flag"]) > len(before["web_flag"])


# As 0.1.0 named them, and then (kind, question, study, condition).
MODELS = {
    "pacing": ("pacing", "", None, None),
    "exam scores": ("exam scores", "", None, None),
    "text": ("text shared", "", None, None),
    "text entailment": ("text entailment", "", None, None),
    "text open#floats": ("text", "open#floats", None, None),
    "study 1 text open#floats": ("text", "open#floats", 1, None),
    "study 1 text entailment": ("text entailment", "", 1, None),
    "study condition 1 pacing": ("pacing", "", None, 1),
    "study condition 2 tactic": ("tactic", "", None, 2),
}
JOBS = [
    (["knowledge.refit", 2], ["refit_tracer", 2]),
    (["knowledge.fit_exam", 2], ["fit_forecaster", 2]),
    (["knowledge.forecast", 2], ["forecast", 2, None]),
    (["knowledge.forecast", 2, 12], ["forecast", 2, 12]),
    (["teaching.pace", 2], ["refit_pacing", 2, None]),
    (["teaching.pace", 0, 2], ["refit_pacing", 1, 2]),
    (["teaching.tactics", 0, 1], ["refit_tactics", 1, 1]),
    (["text.prepare"], ["prepare"]),
    (["text.question", 1, "open#floats"], ["refit_question", 1, "open#floats"]),
    (["text.shared", 1], ["refit_shared", 1]),
    (["text.tune", 1], ["tune_entailment", 1]),
    (["text.sweep"], ["delete_unused_files"]),
]


def test_every_kind_of_model_and_queued_job_is_carried_over(tmp_path):
    restore(data := tmp_path / "data")
    queue, ids = "django_tasks_database_dbtaskresult", [f"{n:032}" for n in range(len(JOBS))]
    with connect(data) as db:
        for number, name in enumerate(MODELS, 100):
            db.execute(
                "INSERT INTO web_fitted (id, classroom_id, name, basis, report, at, data)"
                f" SELECT {number}, 1, '{name}', basis, report, at, data FROM web_fitted LIMIT 1"
            )
        same = "priority, task_path, queue_name, backend_name, run_after, enqueued_at, status"
        same += ", exception_class_path, traceback, worker_ids"
        for name, (old, _) in zip(ids, JOBS, strict=True):
            call = json.dumps({"args": old, "kwargs": {}})
            db.execute(
                f"INSERT INTO {queue} (id, args_kwargs, {same})"
                f" SELECT '{name}', '{call}', {same} FROM {queue} LIMIT 1"
            )
        db.commit()
    assert run("rebuild", "--data", data).returncode == 0
    with connect(data) as db:
        query = "SELECT kind, question, study_id, condition_id FROM web_fitted WHERE id >= 100"
        assert db.execute(f"{query} ORDER BY id").fetchall() == list(MODELS.values())
        query = f"SELECT task_path, CAST(args_kwargs AS text) FROM {queue} ORDER BY id"
        rows = db.execute(query).fetchall()[: len(JOBS)]
    for (task, call), (_, expected) in zip(rows, JOBS, strict=True):
        path, *arguments = json.loads(call)["args"]
        job = import_string(path)
        assert import_string(task) is jobs.run
        assert [job.__name__, *arguments] == expected
        assert len(inspect.signature(job).parameters) == len(arguments)
