"""Writing, previewing and publishing a course, through its pages."""

import io
import re
import zipfile

import pytest
from model_server import Scripted
from sample_lessons import PROBLEM
from school import Person, text_of, upload

from tutorloop import llm
from tutorloop.web import models
from tutorloop.web.chat import language_model


class Editor:
    def __init__(self, school, person=None, file="lesson.md"):
        self.person, self.root = person or school.teacher, f"/courses/{school.course.slug}"
        self.url = f"{self.root}/edit/{file}"
        page = self.person.read(self.url)
        self.stamp = re.search(r'data-stamp="(\w*)"', page)[1]
        self.text = re.search(r'id="text"[^>]*>\n(.*?)</textarea>', page, re.S)[1]

    def ask(self, action, **fields):
        return self.person.post(
            f"{self.url}/{action}", {"text": self.text, "stamp": self.stamp, **fields}
        )

    def save(self, old, new):
        self.text = self.text.replace(old, new)
        response = self.ask("save", text=self.text.replace("\n", "\r\n"))
        self.stamp = response.json()["stamp"] if response.status_code == 200 else self.stamp
        return response

    def token(self):
        return re.search(r'name="token" value="(\w+)"', self.person.read(f"{self.root}/publish"))[1]

    def publish(self, token=None):
        return self.person.post(f"{self.root}/publish", {"token": token or self.token()})


def test_two_editors_never_overwrite_each_other(school):
    other = Person("teacher", "Second teacher")
    school.classroom.staff.create(user=other.user, teaches=True)
    mine, theirs = Editor(school), Editor(school, other)
    assert theirs.save("6 × 7", "7 × 6").status_code == 200
    clash = mine.save("Count on", "Count up")
    assert (clash.status_code, "Second teacher" in clash.json()["detail"]) == (409, True)
    assert "7 × 6" in Editor(school).text
    token = mine.token()
    theirs.save("7 × 6", "7 times 6")
    assert "changed after you opened" in text_of(mine.publish(token))


def test_publishing_comparing_and_going_back_leave_students_where_they_were(school):
    task, editor = school.assign(), Editor(school)
    early = school.begin(school.student(), task)
    editor.save(
        "## Question: fixed\n\nWhat is 6 × 7?\n\n- right `42`", "## Question: new\n\n9 + 9?"
    )
    assert "no right answer" in text_of(editor.publish())
    editor.save("9 + 9?", "9 + 9?\n\n- right `18`")
    assert "6 × 7" in school.begin(school.student(), task).answer()
    assert editor.publish().status_code == 302
    assert (
        "6 × 7" in early.answer(),
        "9 + 9" in school.begin(school.student(), task).answer(),
    ) == (True, True)
    first = f"{editor.root}/versions/{school.course.releases.first().id}"
    assert "+ What is 6 × 7?" in school.teacher.read(first)
    school.teacher.submit(first)
    assert ("6 × 7" in Editor(school).text, early.finish().work.completion) == (True, 1)


def test_an_upload_under_a_draft_is_pointed_out(school):
    (editor := Editor(school)).save("Count on", "Count up")
    school.update("lesson.md", editor.text.replace("Count up", "Add one"))
    assert "published after this draft began" in school.teacher.read(f"{editor.root}/publish")


def test_the_preview_starts_anywhere_and_says_why(school):
    school.update("pens.md", PROBLEM)
    editor = Editor(school, file="pens.md")
    chat = editor.ask("preview", start="left", reply=["26"]).json()["chat"]
    assert ("4 boxes" in chat[0]["messages"][0]["html"], "It is right" in chat[1]["why"]) == (
        True,
        True,
    )
    exchange = editor.ask("preview", reply=["16"]).json()["chat"][1]
    assert "(adds)" in editor.text.split("\n")[exchange["line"] - 1]
    broken = editor.ask("preview", text=editor.text + "\n## Qestion: x\n").json()
    assert ("chat" in broken, broken["findings"][0]["line"]) == (False, editor.text.count("\n") + 2)


@pytest.mark.parametrize(
    ("kind", "answers", "reply"),
    [
        ("typed", "x + 1", "1+x"),
        ("choice", "cat", "cat"),
        ("matching", "a cat = kitten\na dog = puppy", "kitten, puppy"),
        ("ordering", "egg\nhen", "egg, hen"),
        ("blanks", "4\nLima", "4; lima"),
        ("chemical-equation", "2H2 + O2 -> 2H2O", "O2 + 2H2 = 2H2O"),
        ("chemical-equation", "C + O2 = CO2", "O2 + C -> CO2"),
    ],
)
def test_the_question_form(school, kind, answers, reply):
    editor = Editor(school)
    others = "cod" * (kind == "choice")
    text = editor.ask(
        "insert",
        form="question",
        prompt="New one\n- hint: not a hint",
        kind=kind,
        answers=answers,
        others=others,
        after="drawn",
    ).json()["text"]
    result = editor.ask("preview", text=text, start="new-one-hint-not-a", reply=[reply]).json()
    assert "It is right" in result["chat"][1]["why"]
    assert [section["id"][:3] for section in result["sections"]] == ["dra", "new", "fix"]


def test_a_form_that_would_break_the_lesson_says_so(school):
    refused = Editor(school).ask(
        "insert", form="branch", question="fixed", answer="42", feedback="No."
    )
    assert (refused.status_code, "same answer" in refused.json()["detail"]) == (400, True)


def test_a_picture_needs_a_description_and_travels_with_the_course(school):
    editor, svg = Editor(school), '<svg xmlns="http://www.w3.org/2000/svg"><script/></svg>'
    assert editor.ask("insert", form="picture", file=upload("a.svg", svg)).status_code == 400
    snippet = editor.ask(
        "insert", form="picture", file=upload("../a.svg", svg), description="A [disc]"
    ).json()["snippet"]
    editor.save("What is 6 × 7?", f"What is 6 × 7? {snippet}")
    assert editor.publish().status_code == 302
    archive = zipfile.ZipFile(io.BytesIO(school.teacher.get(f"{editor.root}/download").content))
    (name,) = (name for name in archive.namelist() if name.endswith(".svg"))
    assert b"script" not in archive.read(name)


def test_the_graph_has_traffic_and_a_common_slip_becomes_a_branch(school):
    task, editor = school.assign(), Editor(school)
    for _ in range(4):
        talk = school.begin(school.student(), task)
        drawn = re.search(r"What is ([\d,]+)", talk.fetch().json()["messages"][-1]["text"])[1]
        talk.say(str(int(drawn) + 10))
    page = editor.ask("graph").json()["html"]
    assert ("4 came" in page, "4 stopped" in page, "students: 4" in page) == (True, True, True)
    key = re.search(r'data-answer="(.*?)"', page)[1]
    editor.text = editor.ask(
        "insert", form="branch", question="drawn", answer=key, feedback="Ten?"
    ).json()["text"]
    assert "data-answer" not in editor.ask("graph").json()["html"]


def test_lessons_are_added_moved_and_deleted(school):
    root = f"/courses/{school.course.slug}"
    school.teacher.submit(f"{root}/edit", title="Angles")
    school.teacher.submit(f"{root}/arrange", up="quiz")
    school.teacher.submit(f"{root}/edit/lesson.md/delete")
    assert "lessons: [quiz, angles]" in Editor(school, file="course.md").text


def test_a_bank_uploads_and_a_model_drafts(school, monkeypatch):
    page = school.teacher.post("/courses", {"file": upload("Bank.gift", "A?{#1}\n\nWrite.{}")})
    assert "It is an essay" in text_of(page)
    assert models.StoredCourse.objects.filter(
        owner=school.teacher.user, version__title="Bank"
    ).exists()
    model = Scripted('{"parts": [{"question": "2 + 3?", "answer": "5"}]}')
    monkeypatch.setattr(llm, "configured", lambda *_: model)
    monkeypatch.setattr(language_model, "setup", language_model.setup.__wrapped__)
    school.student("Zebedee")
    url = school.teacher.submit(
        f"/courses/{school.course.slug}/edit", title="Sums", notes="Zebedee needs sums"
    )
    assert ("- right `5`" in school.teacher.read(url), "Zebedee" in str(model.asked)) == (
        True,
        False,
    )
