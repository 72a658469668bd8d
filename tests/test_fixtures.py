"""What each release stored still opens, whole."""

import csv
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from helpers import Server, run

from tutorloop import events
from tutorloop.dialogue import State
from tutorloop.files import model_files

RELEASES = sorted(Path(__file__).with_name("fixtures").glob("[0-9]*"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_its_installation_serves_the_same_marks_and_carries_on(release, tmp_path):
    expected, data = json.loads((release / "expected.json").read_text("utf-8")), tmp_path / "data"
    assert run("restore", release / "backup.zip", "--data", data).returncode == 0
    assert run("doctor", "--data", data).stdout.startswith("ok      database")
    with closing(sqlite3.connect(data / "tutorloop.sqlite3")) as database:
        for table, count in expected["rows"].items():
            assert database.execute(f"SELECT COUNT(*) FROM {table}").fetchone() == (count,)
        assert all(events.decode(row[0]) for row in database.execute("SELECT data FROM web_event"))
        assert all(
            State.loads(s) for (s,) in database.execute("SELECT state FROM web_conversation")
        )
        models = dict(database.execute("SELECT kind, data FROM web_fitted"))
        assert model_files.unpack("tracing", models["tracing"])[1]
    with Server(data, "serve") as server:
        teacher = server.browser()
        teacher.post("/sign-in", username="teacher", password="a few plain words")
        now = {page: teacher.client.get(f"/classes/1/{page}").text for page in expected["pages"]}
        assert now["labels.csv"] == expected["pages"]["labels.csv"]
        assert_same_marks(expected["pages"]["gradebook.csv"], now["gradebook.csv"])
        for page in (
            "skills",
            "skills/map",
            "teaching",
            "students/1",
            "answers/open/floats/accuracy",
        ):
            assert teacher.client.get(f"/classes/1/{page}").status_code == 200
        client, url = server.client(), f"/api/conversations/{expected['id']}"
        client.headers["Authorization"] = f"Bearer {expected['token']}"
        assert client.get(url).json()["messages"] == expected["chat"]["messages"]
        answer = int(re.search(r"What is (\d+)", str(expected["chat"]))[1]) + 1
        turn = {"turn": expected["chat"]["turn"], "text": str(answer)}
        assert client.post(f"{url}/turns", json=turn).json()["messages"][0]["kind"] == "right"
        assert {client.get(f"/media/{f.name}").status_code for f in data.glob("media/*")} == {200}


def assert_same_marks(then, now):
    """But for what the changelog lists: a quiz's completion, and work that has answers waiting."""
    then, now = (list(csv.DictReader(text.lstrip("\ufeff").splitlines())) for text in (then, now))
    assert [list(row) for row in now] == [list(row) for row in then]
    for old, new in zip(then, now, strict=True):
        for column in old:
            title, _, part = column.partition(": ")
            if part == "status":  # whether work is overdue depends on today's date
                assert ("late" in old[column]) == ("late" in new[column])
            elif "to be marked" in new.get(f"{title}: status", ""):
                assert int(new[column]) <= int(old[column])
            elif "test: completion" not in column:
                assert new[column] == old[column], column


def test_its_course_passes_check(release):
    report = json.loads(run("check", release / "course", "--json").stdout)
    assert (report["lessons"], report["questions"], report["errors"]) == (2, 5, [])


@pytest.mark.parametrize("name", ["default", "bkt", "dkt", "exam"])
def test_its_model_files_predict_the_same(release, tmp_path, name):
    group, table = ("exam", "exam") if name == "exam" else ("trace", "log")
    model, out = release / f"{name}.model", tmp_path / "out.csv"
    assert run(group, "predict", model, release / f"{table}.csv", "-o", out).returncode == 0
    column = "predicted" if name == "exam" else "p_correct"
    now, then = (
        [float(row[column]) for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]
        for path in (out, release / f"{name}-predicted.csv")
    )
    assert now == pytest.approx(then, abs=1e-3)
