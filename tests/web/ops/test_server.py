"""Starting and stopping the real server."""

import time

import psutil
import pytest
from helpers import Server, run, write_course


def test_a_port_in_use_is_refused(demo, tmp_path):
    done = run("serve", "--port", demo.port, "--data", tmp_path)
    assert (done.returncode, "Choose another --port" in done.stderr) == (1, True)


def test_a_faulty_course_is_not_served(tmp_path):
    done = run("serve", write_course(tmp_path / "bad", "$\\fraq{1}$"), "--data", tmp_path / "data")
    assert (done.returncode, "lesson.md:1: Bad LaTeX" in done.stderr) == (1, True)


def test_workers_do_not_outlive_a_killed_supervisor(tmp_path):
    with Server(tmp_path / "data", "serve") as server:
        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        for _ in range(100):
            if all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers):
                return
            time.sleep(0.1)
        pytest.fail("a worker is still running")
