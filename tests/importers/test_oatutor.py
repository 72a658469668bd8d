"""Importing OATutor content. The small source here was written for these tests."""

import io
import json
import re
import shutil
import tarfile
import zipfile

import pytest
from helpers import Student, run

from tutorloop.authoring.check import check_course
from tutorloop.authoring.new import write_course
from tutorloop.course import load_course
from tutorloop.course.posing import pose
from tutorloop.display.render import MATHS, render
from tutorloop.errors import InputError
from tutorloop.importers import archive
from tutorloop.importers.oatutor import import_oatutor
from tutorloop.marking.keys import parse_key
from tutorloop.maths.structure import signature

PNG = b"\x89PNG\r\n\x1a\n" + bytes(30)
CREDIT = {"oer": "https://example.org/book <A Book>", "license": "https://example.org/cc <CC BY>"}


def typed(answer, **more):
    return {"problemType": "TextBox", "answerType": "arithmetic", "stepAnswer": [answer]} | more


def add_problem(root, name, steps, hints=(), **fields):
    folder = root / "content-pool" / name
    for letter, step in zip("abc", steps, strict=False):
        inner = folder / "steps" / f"{name}{letter}" / "tutoring"
        inner.mkdir(parents=True)
        (inner.parent / f"{name}{letter}.json").write_text(json.dumps(step))
        (inner / f"{name}{letter}DefaultPathway.json").write_text(json.dumps(hints))
    (folder / f"{name}.json").write_text(json.dumps({"lessonId": "L", **CREDIT, **fields}))
    return folder


@pytest.fixture
def source(tmp_path):
    root = tmp_path / "source"
    scaffold = {"type": "scaffold", "problemType": "TextBox", "hintAnswer": ["$$2$$"]}
    scaffold |= {"title": "The top", "text": "What is $$1+1$$?"}
    scaffold["subHints"] = [{"type": "hint", "text": "Count."}]
    first = add_problem(
        root,
        "p2",
        [typed(r"$$\frac{2}{3}$$", stepTitle=r"Add $$\frac{1}{3}+\frac{1}{3}$$.\n##figure1.gif")],
        [{"type": "hint", "title": "Same bottoms", "text": r"So $$x\neq 0$$ for $5."}, scaffold],
        title="Fractions",
    )
    (first / "figures").mkdir()
    (first / "figures" / "figure1.gif").write_bytes(PNG)
    choice = {"problemType": "MultipleChoice", "stepTitle": "7 ___ 2", "stepAnswer": [">"]}
    steps = [choice | {"choices": ["<", ">", "<"]}, typed("8,13", stepTitle="Which two?")]
    add_problem(root, "p10", [*steps, typed("1", stepTitle="##gone.gif")], body="- right `1`")
    lesson = {"id": "L", "name": "Lesson 1.1", "topics": "Parts"}
    (root / "coursePlans.json").write_text(
        json.dumps([{"courseName": "Sums", "lessons": [lesson]}])
    )
    (root / "skillModel.json").write_text(json.dumps({"p2a": ["add_fractions"]}))
    return root


def test_hints_scaffolds_figures_skills_and_credit_are_kept(source, tmp_path):
    result = import_oatutor(source)
    write_course(tmp_path / "out", result.files)
    course = load_course(tmp_path / "out")
    assert check_course(course)[2:] == (3, [], [])
    assert list(course.media) == ["figures/p2-figure1.png"]
    assert "[A Book](https://example.org/book), [CC BY]" in course.credits[0]
    student = Student(course)
    assert "Sums 1.1: Parts\nFractions\nAdd 1/3 + 1/3." in student.heard
    assert student.says("hint") == "Same bottoms\nSo x ≠ 0 for $5."
    assert student.says("hint") == "The top\nWhat is 1 + 1?"
    assert student.says("hint") == "Count."
    assert "- right `1`" in student.says("2", "2/3")
    student.says(">", "8 and 13")
    assert student.chat.state.done
    assert student.logged("closed")[1].skills == ["add_fractions"]


def test_nothing_is_dropped_silently(source, tmp_path):
    broken = add_problem(source, "p3", [typed("1", stepTitle="One?")])
    (broken / "p3.json").write_text("{")
    done = run("import", source, "-o", tmp_path / "out", "--json")
    report = json.loads(done.stdout)
    assert report["questions"] == 3
    assert [item["source"] for item in report["skipped"]] == ["p3a", "p10c"]
    assert report["skipped"][1]["reason"] == "Its figure, gone.gif, is missing."
    assert "p10a`: A repeated" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    again = run("import", source, "-o", tmp_path / "out")
    assert (again.returncode, "already exists" in again.stderr) == (1, True)


def test_a_key_that_does_not_fit_its_question_is_pointed_out(source):
    add_problem(source, "p4", [typed("$$3x$$", stepTitle="$$x+x$$")], body="Simplify.")
    assert "3x does not equal" in dict(import_oatutor(source).notes)["p4a"]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_archives_give_what_the_folder_gives(source, tmp_path, kind):
    packed = shutil.make_archive(tmp_path / "packed", kind, source)
    assert import_oatutor(tmp_path / packed).files == import_oatutor(source).files


def test_bad_archives_are_refused(tmp_path, monkeypatch):
    (tmp_path / "notes.zip").write_text("not an archive")
    with pytest.raises(InputError, match="not a readable archive"):
        import_oatutor(tmp_path / "notes.zip")
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("essay.txt", "Hello")
    with pytest.raises(InputError, match="no content-pool folder"):
        import_oatutor(tmp_path / "other.zip")
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with tarfile.open(tmp_path / "big.tar.gz", "w:gz") as big:
        member = tarfile.TarInfo("filler")
        member.size = 2000
        big.addfile(member, io.BytesIO(bytes(2000)))
    with pytest.raises(InputError, match="Import it in parts"):
        import_oatutor(tmp_path / "big.tar.gz")


@pytest.fixture(scope="module")
def algebra(outside_data, tmp_path_factory):
    result = import_oatutor(outside_data / "content" / "oatutor-algebra.tar.gz")
    folder = tmp_path_factory.mktemp("algebra")
    write_course(folder, result.files)
    return result, load_course(folder)


def test_the_algebra_textbook_imports_checks_and_plays(algebra):
    result, course = algebra
    assert result.questions + len(result.skipped) == 2750
    assert result.questions >= 0.995 * 2750
    assert check_course(course)[2:] == (result.questions, [], [])
    student = Student(course)
    while not student.chat.state.done:
        student.answers()
    assert sum(event.unaided for event in student.logged("closed")) == result.questions


def test_every_hint_and_scaffold_of_the_textbook_plays(algebra):
    _, course = algebra
    student = Student(course)
    while not student.chat.state.done:
        frame = student.chat.state.stack[-1]
        section = course.sections.get(frame.at)
        if section and frame.hints < len(section.question.hints):
            student.says("hint")
        else:
            student.answers()
    solved = {event.question for event in student.logged("closed") if event.outcome == "solved"}
    assert solved == {name for name, section in course.sections.items() if section.question}


def test_pasting_the_question_passes_no_step_that_needs_work(algebra):
    _, course = algebra
    passed, tried = [], 0
    for section in course.sections.values():
        if section.kind not in ("question", "step") or section.question.type != "maths":
            continue
        posed = pose(section, {})
        pieces = [found[1] or found[2] for found in MATHS.finditer(posed.prompt)]
        paragraphs = re.sub(r"\*\*", "", posed.prompt).split("\n\n")
        texts = [*pieces, *paragraphs, *(render(part).text for part in [posed.prompt, *paragraphs])]
        for text in texts:
            tried += 1
            mark, _ = posed.mark(text)
            # Some answers do stand in the question, such as a coefficient that is asked for.
            if mark.verdict == "correct" and not (
                len(text) < 3 * len(posed.right_reply) + 20
                and signature(parse_key(mark.reading)) == signature(posed.keys[0].node)
            ):
                passed.append((section.id, text, posed.right_reply))
    assert tried > 10_000
    assert passed == []
