"""Watching a server, checking it and stopping it."""

import json
import logging
import signal
import socket
import time

import psutil
import pytest
from django.db import OperationalError
from helpers import Server, free_port, run
from prometheus_client.parser import text_string_to_metric_families
from school import text_of

from tutorloop.web.core import server_log
from tutorloop.web.courses import catalogue


def test_health_metrics_and_a_stop_that_finishes_what_is_under_way(tmp_path):
    env = {"TUTORLOOP_METRICS_TOKEN": "key"}
    with Server(
        tmp_path / "data", "serve", "sequences", "--guests", "--workers", 2, env=env
    ) as server:
        health = server.client().get("/health", headers={"Host": "10.0.0.7"})
        assert (health.status_code, health.json()) == (200, {"database": True, "disk": True})
        for _ in range(6):
            begun = server.client().post("/api/conversations", json={"course": "sequences"}).json()
        assert server.client().get("/metrics").status_code == 401
        text = server.client().get("/metrics", headers={"Authorization": "Bearer key"}).text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        found = {(s.name, s.labels.get("kind")): s.value for s in samples}
        assert found["tutorloop_request_seconds_count", "api"] == 6
        assert found["tutorloop_database_up", None] == 1

        body = b'{"turn": 1, "text": "10"}'
        head = f"POST /api/conversations/{begun['id']}/turns HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Authorization: Bearer {begun['token']}\r\nContent-Length: {len(body)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", server.port), 30) as slow:
            slow.sendall(head.replace("Host", "Expect: 100-continue\r\nHost").encode())
            assert slow.recv(100).startswith(b"HTTP/1.1 100")  # so it is being read
            children = psutil.Process(server.process.pid).children(recursive=True)
            server.process.send_signal(signal.SIGTERM)
            time.sleep(0.5)
            slow.sendall(body)
            assert slow.recv(15) == b"HTTP/1.1 200 OK"
        assert server.process.wait(30) == 0
        running = psutil.wait_procs(children, 10)[1]
        assert [child for child in running if child.status() != "zombie"] == []


def test_the_doctor_passes_a_sound_server_and_names_what_is_wrong(demo, tmp_path):
    def examine(data, **env):
        done = run("doctor", "--data", data, "--json", env=env)
        return done.returncode, {c["name"]: c for c in json.loads(done.stdout)["checks"]}

    status, checks = examine(demo.data, TUTORLOOP_PUBLIC_URL="https://tutor.test")
    assert (status, checks["https"]["detail"]) == (0, "Django's deployment check finds nothing.")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        status, checks = examine(demo.data, TUTORLOOP_LLM_URL=url, TUTORLOOP_LLM_MODEL="m")
    assert (status, checks["language model"]["level"]) == (1, "problem")
    assert "no tutorloop data" in examine(tmp_path)[1]["storage"]["detail"]


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("TUTORLOOP_KEEP_DAYS", "a year", "Give a number of days"),
        ("TUTORLOOP_DATABASE_URL", "mysql://u:hunter2@host/db", "Write it like postgresql://"),
        ("TUTORLOOP_DATABASE_URL", "postgresql://u:hunter2#@host/db", "percent-encoded"),
        ("TUTORLOOP_OIDC_ISSUER", "https://id.test", "also needs TUTORLOOP_OIDC_CLIENT_ID"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, value, advice):
    done = run("serve", "--data", tmp_path / "data", "--port", free_port(), env={name: value})
    assert advice in done.stderr
    assert "hunter2" not in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("error", "status", "advice"),
    [
        (ValueError("my private words"), 500, "Something went wrong"),
        (OperationalError("database or disk is full"), 503, "can't save just now"),
    ],
)
def test_a_failure_is_explained_and_logged_without_what_was_typed(
    school, monkeypatch, caplog, error, status, advice
):
    def fail(*_):
        raise error

    student = school.student()
    student.raise_request_exception = False
    monkeypatch.setattr(catalogue, "load", fail)
    with caplog.at_level(logging.ERROR):
        response = student.get("/?my=private")
    assert (response.status_code, advice in text_of(response)) == (status, True)
    entry = json.loads(line := server_log.Formatter().format(caplog.records[0]))
    assert (entry["status"], entry["error"]) == (status, type(error).__name__)
    assert "private" not in line


def test_a_null_character_in_an_address_is_refused(school):
    for url in ("/courses/a%00b", f"{school.url}students?q=%00"):
        assert school.teacher.get(url).status_code == 400
