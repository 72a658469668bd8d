"""What only PostgreSQL does: taking over from SQLite, and serving several servers."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from django.db import connection
from helpers import POSTGRES, Server, free_port, run

from tutorloop.web import projections
from tutorloop.web.core import jobs, sql
from tutorloop.web.mastery import knowledge

pytestmark = pytest.mark.skipif(not POSTGRES, reason="make test-postgres runs these")
NO_URL = {"TUTORLOOP_DATABASE_URL": ""}


def teachers_pages(server):
    teacher = server.browser()
    teacher.post("/demo", form="/")
    pages = ("gradebook.csv", "log.csv?identified=on", "students/1/export", "labels.csv")
    return [teacher.client.get(f"/classes/1/{page}").raise_for_status().text for page in pages]


def test_an_installation_moves_whole(tmp_path):
    data = tmp_path / "data"
    with Server(data, "demo", env=NO_URL) as server:
        before = teachers_pages(server)
        begun = server.client().post("/api/conversations", json={"course": "sequences"}).json()
        assert "Stop the server" in run("move-database", "--data", data).stderr
    assert "Run tutorloop move-database first" in run("work", "--data", data).stderr
    assert "Moved" in run("move-database", "--data", data).stdout
    with (
        closing(sqlite3.connect(data / "before-postgresql.sqlite3")) as old,
        psycopg.connect(POSTGRES.url_for(data)) as new,
    ):
        for (table,) in old.execute(
            "SELECT name FROM sqlite_master WHERE name GLOB '[wd]*' AND type = 'table'"
        ).fetchall():
            query = f"SELECT COUNT(*) FROM {table}"
            assert old.execute(query).fetchone() == new.execute(query).fetchone(), table
    assert "is in PostgreSQL" in run("reset-password", "x", "--data", data, env=NO_URL).stderr
    assert "pg_dump" in run("backup", tmp_path / "b.zip", "--data", data).stderr
    with Server(data, "demo") as one, Server(data, "demo") as other:
        assert teachers_pages(one) == before
        url = f"/api/conversations/{begun['id']}/turns"
        headers = {"Authorization": f"Bearer {begun['token']}"}

        def reply(server, text):
            return server.client().post(url, json={"turn": 1, "text": text}, headers=headers)

        with ThreadPoolExecutor(2) as pool:
            replies = pool.map(reply, (one, other), ("10", "11"))
        assert sorted(response.status_code for response in replies) == [200, 409]
    stray = run(
        "serve",
        "--data",
        tmp_path / "b",
        "--port",
        free_port(),
        env={"TUTORLOOP_DATABASE_URL": POSTGRES.url_for(data)},
    )
    assert "is not this database's" in stray.stderr


def test_one_students_two_conversations_at_once_both_count(school):
    student = school.student()
    talks = [school.begin(student, school.assign()) for _ in range(6)]

    def finish(talk):
        with closing(connection):
            talk.finish()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(finish, talks))
    live = knowledge.mastery_of(student.seat)
    projections.rebuild([student.seat.id])
    assert (student.seat.evidence.count(), live) == (12, knowledge.mastery_of(student.seat))


def test_a_job_is_taken_over_only_once_its_process_has_gone():
    jobs.soon(print, 7, queue="slow")
    job = jobs.DBTaskResult.objects.get(args_kwargs__args__1=7, status="READY")
    job.claim("another")

    def recover():
        with closing(connection):
            jobs.recover("slow")
            return jobs.DBTaskResult.objects.get(id=job.id).status

    with ThreadPoolExecutor(1) as pool:
        with sql.named_lock(repr(["builtins.print", 7])):
            assert pool.submit(recover).result() == "RUNNING"
        assert pool.submit(recover).result() == "READY"
    job.delete()
