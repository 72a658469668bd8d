"""Question types from other packages, installed as pip would install them."""

import json
import re
from pathlib import Path

import pytest
from helpers import run, write_course
from installing import write_package

from tutorloop.course import build_course

MANUAL = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
NUMERALS = re.search(r"## Adding a question type.*?```python\n(.*?)```", MANUAL, re.S)[1]
OTHERS = """
class PosedPoints(Posed):
    def prepare(self):
        self.points = [line.source for line in self.question.lines]
        self.prompt += f" The axes run {self.question.settings['axes']}."
        self.right_reply = " ".join(self.points)

    def judge(self, reply, context, quiz):
        return self.in_parts(reply.split(), [point in reply.split() for point in self.points])


from tutorloop.importers.items import Item, Option
from tutorloop.importers.sources import BankImporter


def read(file):
    for kind in file.data.decode().split():
        yield Item(type=kind, prompt="Write 4.", options=[Option("IV")], source=kind)


BANK = BankImporter(title="kinds", suffixes=(".kinds",), read=read)
POINTS = QuestionType(posed=PosedPoints, example="", word="point", settings={"axes": ()})
GREEDY = QuestionType(posed=Posed, example="", usual=True)
WORDY = QuestionType(posed=Posed, example="", word="match")
NOTED = QuestionType(posed=Posed, example="", notes={"sign": "Mine."})
"""
POINTS = {"roman-numeral": "TYPE", "points": "POINTS"}
FAULTY = {
    "absent": ("NOTHING", "'absent' of the package extras, in tutorloop.question_types, could not"),
    "odd": ("re", "must be an instance of tutorloop.course.question_type.QuestionType"),
    "greedy": ("GREEDY", "“greedy” claims every answer written like"),
    "wordy": ("WORDY", "“wordy” claims the word “match”, as matching does"),
    "noted": ("NOTED", "“noted” claims the note “sign”, as tutorloop does"),
}
LESSON = """
    ## Question: four

    Write 4.

    - right `IV` marked as a roman numeral
    - wrong `IIII`: Put I before V.
    - tell: IV.

    ## Question: plot

    axes: -5..5

    Plot them.

    - point: (1,2)
    - point: (3,4)
    - tell: So.
"""


def install(folder, points):
    """Returns the environment of a program that has these entry points installed."""
    return write_package(folder, "tutorloop.question_types", NUMERALS + OTHERS, points)


def test_installed_types_pass_check_and_play(tmp_path):
    env, course = install(tmp_path, POINTS), write_course(tmp_path / "course", LESSON)
    report = json.loads(run("check", course, "--json", env=env).stdout)
    assert (report["questions"], report["errors"], report["warnings"]) == (2, [], [])
    said = run("chat", course, stdin="4\niiii\niv\n(1,2) (0,0)\n(3,4) (1,2)\n", env=env).stdout
    heard = ("only the letters", "I before V", "run -5..5", "again at (2)", "whole course")
    assert re.search(".*".join(map(re.escape, heard)), said, re.S), said


def test_one_module_may_hold_a_type_and_an_importer_that_writes_it(tmp_path):
    env, bank = install(tmp_path, POINTS), tmp_path / "a.kinds"
    with (tmp_path / "extras-1.0.dist-info" / "entry_points.txt").open("a") as points:
        points.write("[tutorloop.importers]\nkinds = extras:BANK\n")
    bank.write_text("roman-numeral abacus")
    done = run("import", bank, "-o", tmp_path / "course", "--json", env=env)
    skipped = [{"source": "abacus", "reason": "The question type “abacus” is not installed."}]
    report = json.loads(done.stdout)
    assert (report["questions"], report["skipped"]) == (1, skipped)


def test_a_reply_that_a_plug_in_fails_on_costs_nothing(tmp_path):
    env = install(tmp_path, POINTS)
    failing = NUMERALS.replace("said = reply", 'assert reply != "boom"\n        said = reply')
    (tmp_path / "extras.py").write_text(failing + OTHERS, encoding="utf-8")
    done = run(
        "chat", write_course(tmp_path / "course", LESSON), stdin="boom\n" * 3 + "iv\n", env=env
    )
    assert "Plot them." in done.stdout and "IV." not in done.stdout
    assert "The type roman-numeral failed." in done.stderr


def test_a_faulty_plug_in_is_named_and_the_rest_still_work(tmp_path):
    points = POINTS | {name: value for name, (value, _) in FAULTY.items()} | {"maths": "TYPE"}
    naming = {name: f"## Question: q\n\nSo?\n- right `1` marked as {name}" for name in FAULTY}
    course = write_course(tmp_path / "course", LESSON, **naming)
    done = run("check", course, "--json", env=install(tmp_path, points))
    errors = {error["file"]: error["message"] for error in json.loads(done.stdout)["errors"]}
    assert errors.keys() == {f"{name}.md" for name in FAULTY}
    for name, (_, message) in FAULTY.items():
        assert message in errors[f"{name}.md"]
    assert re.search("'maths' of the package extras.*a name that tutorloop also uses", done.stderr)


@pytest.mark.parametrize(
    ("line", "message", "fix"),
    [
        ("`IV` marked as a roman numeral", "“roman-numeral” is not installed", "Install its"),
        ("`1` marked as math", "“math” is not installed", "Did you mean “maths”?"),
        ('"one" marked as maths', "not how a maths question is written", "right `2a`"),
    ],
)
def test_check_explains_a_type_that_a_lesson_cannot_have(line, message, fix):
    (found,) = build_course({"a.md": f"## Question: q\n\nSo?\n- right {line}"}, {}).findings
    assert (found.line, message in found.message, fix in found.fix) == (4, True, True)
