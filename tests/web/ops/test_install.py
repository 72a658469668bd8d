"""Installed outside the checkout, `tutorloop demo` runs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import POSTGRES, Server

ROOT = Path(__file__).parents[3]


@pytest.mark.skipif(bool(POSTGRES), reason="the base install has no driver")
@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_demo_runs(tmp_path, source):
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.check_call([sys.executable, "-m", "build", "--wheel", "-o", tmp_path, ROOT])
        target = next(tmp_path.glob("*.whl"))
    subprocess.check_call([sys.executable, "-m", "venv", tmp_path / "venv"])
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.check_call([programs / "pip", "install", "-q", "--no-compile", target])
    (tmp_path / "data").mkdir()  # so that it has to run its own migrations
    with Server(tmp_path / "data", "demo", program=[programs / "tutorloop"]) as server:
        client = server.client()
        begun = client.post("/api/conversations", json={"course": "sequences"}).json()
        assert "What number comes next" in begun["messages"][-1]["text"]
        for url in ("/courses/sequences", "/static/chat.js"):
            assert client.get(url).status_code == 200
    subprocess.check_call([programs / "tutorloop", "new", tmp_path / "mine"])
