"""The tests' own server leaves nothing behind."""

import sys
import time
from contextlib import suppress

import psutil
import pytest
from helpers import Server

STARTS_A_CHILD = """
import subprocess, sys, time
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid, flush=True)
time.sleep({})
"""


@pytest.mark.parametrize(("lasts", "fault"), [(0, "stopped"), (60, "did not start")])
def test_a_server_that_fails_to_start_leaves_no_process(tmp_path, lasts, fault):
    server = Server(tmp_path / "data", program=[sys.executable, "-c", STARTS_A_CHILD.format(lasts)])
    server.patience = 1
    with pytest.raises(AssertionError, match=fault), server:
        pass
    assert server.process.poll() is not None
    child = int(server.output.read_text())
    with suppress(psutil.NoSuchProcess):
        for _ in range(100):
            if psutil.Process(child).status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.02)
        pytest.fail("its child is still running")
