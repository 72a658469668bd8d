"""The walk-throughs in CONTRIBUTING.md work, when they are followed in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
GUIDE = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
STEPS = re.findall(r"^`(\S+)`\n\n```(\w+)\n(.*?)^```", GUIDE, re.S | re.M)


def patched(text, diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] or line for line in lines if line[0] != other) for other in "+-")
    assert text.count(old) == 1 or new in text, old  # or a reader has followed it already
    if new in text:
        return text
    return text.replace(old, new)


def test_following_it_adds_a_question_type_and_a_page(tmp_path):
    assert len(STEPS) == GUIDE.count("\n```") // 2 - 1  # all but the list of commands
    for name in ("src", "tests"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("fixtures"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for name, language, text in STEPS:
        path = tmp_path / name
        text = patched(path.read_text("utf-8"), text) if language == "diff" else text
        path.write_text(text, encoding="utf-8")

    def run(*command):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    written = [name for name, *_ in STEPS if name.endswith(".py")]
    run("ruff", "check", *written)
    run("ruff", "format", "--check", *written)
    tests = [name for name in written if name.startswith("tests/")]
    tests.append("tests/question_types/test_contract.py")
    report = run("pytest", "-rp", "-k", "binary or not_begun or not-begun", *tests)
    for name in tests:
        assert f"PASSED {name}" in report


def test_the_files_that_it_names_exist():
    new = {name for name, *_ in STEPS}
    for name in set(re.findall(r"`([a-z_]+/[a-z_/.]*)`", GUIDE)) - new - {"views/", "templates/"}:
        assert (ROOT / name).exists() or (ROOT / "src/tutorloop" / name).exists(), name
