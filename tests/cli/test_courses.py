"""`tutorloop new`, `check` and `chat`, run as a user would."""

import json

from helpers import run, write_course


def test_a_new_course_passes_check_and_plays(tmp_path):
    assert run("new", tmp_path / "mine").returncode == 0
    report = json.loads(run("check", tmp_path / "mine", "--json").stdout)
    assert report == {"lessons": 1, "quizzes": 0, "questions": 2, "errors": [], "warnings": []}
    done = run("chat", tmp_path / "mine", stdin="ready\nA\nskip\nskip\n")
    assert "That's the whole course" in done.stdout


def test_chat_reads_standard_input_to_its_end():
    replies = "ready\nI think it's −6\n8-2\\\n=6\n"
    done = run("chat", "sequences", "--lesson", "common-difference", "--seed", 1, stdin=replies)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Almost!" in done.stdout
    assert done.stdout.count("What's the common difference") == 2


def test_check_exits_with_failure_and_names_the_place(tmp_path):
    write_course(tmp_path, "Hello\n\nSee [this](#gone).")
    done = run("check", tmp_path, "--json")
    (error,) = json.loads(done.stdout)["errors"]
    assert (done.returncode, error["file"], error["line"]) == (1, "lesson.md", 3)
    assert "lesson.md:3: error: Broken link" in run("check", tmp_path).stdout
