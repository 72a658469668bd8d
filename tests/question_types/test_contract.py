"""What every question type must do. A new type is tested here by its `example`."""

import ast
import re
from pathlib import Path
from random import Random
from typing import get_args

import pytest
from helpers import Student, course_of, files_of
from hypothesis import given, settings
from hypothesis import strategies as st

import tutorloop
from tutorloop import grading, simulation
from tutorloop.authoring.check import check_course
from tutorloop.course import build_course
from tutorloop.course.language import english, template
from tutorloop.course.posing import Control, pose
from tutorloop.course.question_type import question_types
from tutorloop.dialogue import Chat, Plan, Reply, Start, view

SOURCE = Path(tutorloop.__file__).parent
SEEDS = range(4)
QUIZ = "---\nkind: quiz\nback: yes\n---\n"


@pytest.fixture(scope="module", params=question_types())
def kind(request):
    return question_types()[request.param]


def lesson(kind, top=""):
    return f"{top}## Question: q\n\n{kind.example}\n- tell: So.\n"


def posed_for(student):
    frame = student.chat.state.stack[-1]
    return pose(student.chat.course.sections[frame.at], frame.values, frame.order)


def wrong_replies(posed):
    """The foreseen mistakes, and the guesses that were not lucky."""
    guesses = [guess for guess in posed.guesses(Random(0)) if guess != posed.right_reply]
    return [*posed.mistakes(), *guesses]


def credit(student):
    sheet = grading.rebuild(enumerate(student.chat.events), student.chat.course)
    return sheet.lines["lesson#q"].credit("first")


def test_each_module_is_a_type():
    modules = {path.stem.replace("_", "-") for path in SOURCE.glob("question_types/[a-z]*")}
    assert {"maths", "yes-no", "chemical-equation"} <= modules <= question_types().keys()


def test_its_example_passes_check_and_is_of_its_type(kind):
    report = check_course(course := course_of(lesson(kind)))
    assert (report.questions, report.errors, report.warnings) == (1, [], [])
    assert course.sections["lesson#q"].question.type == kind.name


@pytest.mark.parametrize("top", ["", QUIZ])
def test_its_right_reply_earns_the_mark(kind, top):
    for seed in SEEDS:
        student = Student(course_of(lesson(kind, top)), seed)
        student.answers()
        assert credit(student) == 1


@pytest.mark.parametrize("top", ["", QUIZ])
def test_its_wrong_replies_are_wrong_and_take_their_branches(kind, top):
    course = course_of(lesson(kind, top))
    for seed in SEEDS:
        posed = posed_for(Student(course, seed))
        assert wrong_replies(posed)
        for reply in wrong_replies(posed):
            (student := Student(course, seed)).says(reply)
            (answer,) = student.logged("answered")
            assert (answer.verdict, credit(student) < 1) == ("incorrect", True), reply
            assert answer.tag == posed.mistakes().get(reply, answer.tag)


@pytest.mark.parametrize("top", ["", QUIZ])
@pytest.mark.parametrize("reply", ["", "…", "🙂", "%% ## !!", "ok"])
def test_nonsense_costs_nothing(kind, top, reply):
    student = Student(course_of(lesson(kind, top)))
    assert student.says(reply)
    student.answers()
    assert credit(student) == 1


@settings(max_examples=40)
@given(st.text(max_size=40) | st.text("AB12 ,;+->()`\n", max_size=12), st.booleans())
def test_no_reply_raises_or_gets_a_note_without_a_phrase(kind, reply, quiz):
    mark, _ = posed_for(Student(course_of(lesson(kind)))).mark(reply, quiz=quiz)
    assert not mark.note or f"note.{mark.note}" in english().phrases


def test_requests_are_heard_and_the_answer_is_told(kind):
    student = Student(course_of(f"## Question: q\n\n{kind.example}\n- hint: Think."))
    posed = posed_for(student)
    assert student.says("hint") == "Think."
    student.says("show me the answer")
    assert posed.answer and posed.answer in student.messages[0].markdown
    assert student.logged("answered") == []


def test_its_buttons_are_understood(kind):
    student = Student(course_of(lesson(kind)))
    shown, posed = view(student.chat.course, student.chat.state), posed_for(student)
    assert shown.wants in get_args(Control)
    if shown.wants in ("choice", "several"):
        assert all(posed.mark(button)[0].costs_attempt for button in shown.answers)
    assert bool(shown.answers) == (shown.wants not in ("typing", "notation"))


def test_a_conversation_is_the_same_when_its_state_is_stored_between_turns(kind):
    course = course_of(lesson(kind))
    stored, kept = Student(course, 3), Chat(course, seed=3)
    kept.send(Start(time=0))
    posed = posed_for(stored)
    for reply in ("…", wrong_replies(posed)[0], posed.right_reply):
        stored.says(reply)
        assert stored.messages == kept.send(Reply(reply, time=0))


def test_a_quiz_says_the_same_to_right_and_wrong_replies(kind):
    course, seen = course_of(lesson(kind, QUIZ)), set()
    posed = posed_for(Student(course))
    for reply in (posed.right_reply, *wrong_replies(posed)):
        student = Student(course, plan=Plan(("lesson",), graded=True, teacher=True))
        seen.add((student.says(reply), repr(view(course, student.chat.state))))
    assert len(seen) == 1


def test_a_logged_answer_can_be_regraded_without_its_order_of_choices(kind):
    for seed in SEEDS:
        student = Student(course_of(lesson(kind)), seed)
        student.answers()
        (answer,) = student.logged("answered")
        posed = pose(student.chat.course.sections[answer.question], answer.values)
        assert posed.mark(answer.reading)[0].verdict == "correct"


def test_simulated_students_can_take_it(kind):
    runs = [simulation.take_course(course_of(lesson(kind)), seed) for seed in range(30)]
    verdicts = {getattr(event, "verdict", "") for _, log in runs for event in log}
    assert {"correct", "incorrect"} <= verdicts


def test_a_key_that_a_form_writes_reads_back_as_its_type(kind):
    if not kind.word:
        key = kind.written_key(posed_for(Student(course_of(lesson(kind)))).right_reply)
        course = course_of(f"## Question: q\n\nWell?\n- right {key}")
        assert course.sections["lesson#q"].question.type == kind.name


def test_its_phrases_can_be_translated(kind):
    text = template().replace(f'"{kind.name}" = "', f'"{kind.name}" = "Voici ')
    course = build_course(files_of(lesson(kind), {}) | {"language.toml": text}, {})
    assert course.findings == ()
    assert ("Voici" in Student(course).heard) == bool(kind.instruction)
    assert all(course.language.phrases[f"note.{n}"] == [say] for n, say in kind.notes.items())


def comparisons(path):
    """Yields the text of whatever in a file compares or looks up, with the strings in it."""
    text = path.read_text("utf-8")
    if path.suffix != ".py":
        for found in re.finditer(r"""[\w.?]+ *(?:[!=]==?| in ) *["']([\w-]+)["']""", text):
            yield found[0], {found[1]}
        return
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Compare):
            parts = [node.left, *node.comparators]
        elif isinstance(node, ast.Match):
            parts = [getattr(case.pattern, "value", case.pattern) for case in node.cases]
        elif isinstance(node, ast.Subscript | ast.Call) and isinstance(
            table := getattr(getattr(node, "func", node), "value", None), ast.Dict
        ):
            parts = table.keys
        else:
            continue
        while nested := [part for part in parts if hasattr(part, "elts")]:
            parts = [p for p in parts if p not in nested] + [e for p in nested for e in p.elts]
        yield ast.unparse(node), {part.value for part in parts if isinstance(part, ast.Constant)}


def names_tested_in(path):
    # A view's controls, a survey's items and other programs' questions have names of their own.
    shared = {"text", "choice", "several"} | (
        {"matching", "ordering"} if "banks" in path.parts else set()
    )
    for code, strings in comparisons(path):
        names = strings & question_types().keys()
        if names - shared or (names and re.search(r"\btype\b", code)):
            yield code


def test_nothing_outside_a_types_module_tests_its_name_or_imports_it():
    paths = [p for p in SOURCE.rglob("*") if p.suffix in (".py", ".html", ".js")]
    outside = [path for path in paths if not path.is_relative_to(SOURCE / "question_types")]
    assert [f"{path.name}: {code}" for path in outside for code in names_tested_in(path)] == []
    imports = re.compile(r"(?:from|import) tutorloop\.question_types")
    assert [path for path in outside if imports.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", 'question.type == "text"'),
        ("a.py", 'kind in ("blanks", 1)'),
        ("a.py", '{"yes-no": 1}.get(kind)'),
        ("a.py", 'match kind:\n    case "maths": pass'),
        ("a.html", '{% if question.type == "text" %}'),
        ("a.js", 'if (kind === "ordering") sort();'),
    ],
)
def test_such_a_test_would_be_found(tmp_path, name, code):
    (tmp_path / name).write_text(code)
    assert list(names_tested_in(tmp_path / name))
