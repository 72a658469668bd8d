"""`tutorloop exam`."""

import json

import pytest
from in_process import run_here
from samples.answer_logs import cohort, read, write


def test_the_exam_commands(tmp_path):
    columns, scores = cohort(80)
    rows = [
        (n, f"{a:.0%}", "absent" if n == 3 else b, "AB"[n % 2], "" if n == 5 else score)
        for n, (a, b, _, score) in enumerate(zip(*columns.values(), scores, strict=True))
    ]
    table = write(tmp_path / "t.csv", ["Student ID", "fractions", "ratio", "set", "Final"], rows)
    fitted = run_here("exam", "fit", table, "--target", "final", "-o", tmp_path / "m", "--json")
    assert json.loads(fitted.stdout)["columns"] == ["fractions", "ratio", "set"]
    assert (
        run_here("exam", "predict", tmp_path / "m", table, "-o", tmp_path / "o.csv").returncode == 0
    )
    found = read(tmp_path / "o.csv")
    assert len(found) == 80
    for row in found:
        parts = [
            float(value) for name, value in row.items() if name.startswith(("shap:", "baseline"))
        ]
        assert (len(parts), sum(parts)) == (4, pytest.approx(float(row["predicted"]), abs=1e-9))
    write(table, ["fractions", "Final"], [*((row[1], row[4]) for row in rows), ("o.5", 1)])
    assert (
        "row 82, column “fractions”"
        in run_here("exam", "fit", table, "--target", "Final", "-o", tmp_path / "m").stderr
    )
