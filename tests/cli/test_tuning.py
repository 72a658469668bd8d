"""`tutorloop tune`."""

import json

from helpers import run
from model_server import ModelServer
from samples.dialogues import PAIR

from tutorloop.files.jsonl import as_lines


def test_synthesis_carries_on_where_it_stopped(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_bytes(as_lines({"question": f"{PAIR[0]} {n}", "answer": PAIR[1]} for n in "ab"))
    with ModelServer("It is 42.") as server:
        command = ("tune", "synthesise", source, "-o", out, "--url", server.url, "--json")
        run(*command, "--limit", 1)
        server.asked.clear()
        assert json.loads(run(*command).stdout)["rejected"] == 2
    assert "apples? a" not in str(server.asked)
