"""`tutorloop trace`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from helpers import free_port, run
from in_process import run_here
from samples.answer_logs import TRAIN, read, write

from tutorloop.tracing import models
from tutorloop.tracing.files import read_log


@pytest.fixture
def log_file(tmp_path):
    rows = [(a, b, ";".join(c), int(d)) for a, b, c, d in TRAIN[:4000]]
    return write(tmp_path / "log.csv", ["student", "item", "skills", "correct"], rows)


def test_the_commands(tmp_path, log_file):
    model, out = tmp_path / "model", tmp_path / "out.csv"
    assert (
        json.loads(run_here("trace", "fit", log_file, "-o", model, "--json").stdout)["skills"] == 9
    )
    rows = [("b", "i1", "s1", 0, "=1+1"), ("a", "i1", "s1", 1, "007"), ("b", "i10", "s1", "", "")]
    rows += [("a", "i10", "s1", "", ""), ("a", "i10", "s4", "", ""), ("a", "i10", "s1", "", "")]
    table = write(tmp_path / "new.csv", ["student", "item", "skills", "correct", "note"], rows)
    assert run_here("trace", "predict", model, table, "-o", out).returncode == 0
    found = read(out)
    chances = [float(row["p_correct"]) for row in found]
    assert [row["note"] for row in found[:2]] == ["'=1+1", "007"]
    assert chances[0] == chances[1] and chances[2] < chances[3] == chances[4]
    assert json.loads(run_here("trace", "evaluate", log_file, "--json").stdout)["auc"] > 0.7
    assert (
        "is not a tutorloop tracing model"
        in run_here("trace", "predict", table, log_file, "-o", out).stderr
    )


def test_the_report_is_one_file_and_keeps_names_as_text(tmp_path, log_file):
    log_file.write_text(log_file.read_text().replace("s1", "<script>").replace("p0,", "<td>x,"))
    assert run("trace", "report", log_file, "-o", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "&lt;td&gt;x" in page
    assert not any(part in page for part in ("<script", "http", "src="))


@pytest.mark.ml
def test_dkt_in_two_processes_is_the_model_that_one_fits(tmp_path, log_file):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    launch += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "-m", "tutorloop"]
    command = [*launch, "trace", "fit", log_file, "-o", tmp_path / "model", "--method", "dkt-paper"]
    subprocess.run(command, check=True, capture_output=True, timeout=200)
    two, one = models.load(tmp_path / "model"), models.fit(read_log(log_file).log, "dkt-paper")
    assert np.allclose(two.weights["loop"], one.weights["loop"], atol=1e-6)
