"""The teacher's and the student's whole path, from a new server, in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import Server, run
from playwright.sync_api import expect

LESSON = """# Sevens

## Question: times

What is 6 × 7?

- right `KEY`
- hint: Six sevens.
"""
QUIZ = (
    "---\nkind: quiz\ntitle: Check-up\n---\n## Question: q\nskills: squares\n9 × 9?\n- right `81`"
)


def accessible(page):
    assert Axe().run(page).generate_report().startswith("Found 0 "), page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def fill(page, submit, **fields):
    for name, value in fields.items():
        page.fill(f"[name={name}]", value)
    accessible(page)
    page.get_by_role("button", name=submit, exact=True).click()


def attach(page, name, text):
    page.set_input_files(
        "[type=file]", {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


def say(page, text):
    page.wait_for_selector("#requests button")
    page.fill("#reply", text)
    with page.expect_response("**/turns"):
        page.press("#reply", "Enter")


def private_keys(page):
    return page.evaluate("Object.keys(localStorage).filter(key => key.includes('private'))")


def test_from_install_to_a_regraded_class(device, tmp_path):
    with Server(tmp_path / "data", "serve") as server:
        teacher = device(1200, timezone_id="Asia/Tokyo").new_page()
        teacher.goto(re.search(r"http\S+/setup/\w+", server.output.read_text("utf-8"))[0])
        fill(
            teacher,
            "Make my account",
            name="Teacher",
            username="teacher",
            password="three plain words",
        )
        press(teacher, "Courses")
        attach(teacher, "sevens.md", LESSON.replace("KEY", "24"))
        fill(teacher, "Add it")
        teacher.goto(f"{server.url}/courses")
        teacher.locator("li", has_text="sevens").get_by_role("link", name="Upload").click()
        update = teacher.url
        attach(teacher, "quiz.md", QUIZ)
        fill(teacher, "Upload")

        teacher.goto(f"{server.url}/classes/new")
        expect(teacher.locator("[name=time_zone]")).to_have_value("Asia/Tokyo")
        teacher.select_option("[name=course]", label="sevens")
        fill(teacher, "Make the class", name="Year 4")
        overview = teacher.url
        press(teacher, "Set lessons")
        teacher.get_by_label("Sevens").check()
        fill(teacher, "Save", title="Tables", due="2099-01-01T09:00")
        press(teacher, "Set a quiz")
        fill(teacher, "Save", title="Friday test", due="2099-01-02T09:00", minutes="20")
        press(teacher, "Students")
        code = teacher.inner_text("#code")
        press(teacher, "Upload a roster")
        attach(teacher, "roster.csv", "Name,ID\nSecond Pupil,2\n")
        fill(teacher, "Preview")
        fill(teacher, "Save these changes")
        press(teacher, "Print sign-in cards")
        fill(teacher, "Make cards")
        accessible(teacher)
        username, password = teacher.locator(".slips code").all_inner_texts()

        student = device().new_page()
        student.goto(server.url)
        press(student, "Join with a code")
        fill(student, "Next", code=code)
        fill(student, "Join", name="First Pupil", username="first", password="green quiet pencil")
        accessible(student)
        press(student, "Tables")
        fill(student, "Start")
        say(student, "42")
        student.click("text=I think I was right")
        expect(student.locator(".message").last).to_contain_text("asked your teacher")
        say(student, "skip")
        press(student, "Back to home")
        press(student, "Friday test")
        expect(student.locator(".banner")).to_contain_text("needs to approve you")
        teacher.goto(overview)
        press(teacher, "See who")
        fill(teacher, "Approve those ticked")
        student.reload()
        fill(student, "Start")
        expect(student.locator("#timer")).to_have_text(re.compile(r"(19|20):\d\d"))
        accessible(student)
        say(student, "81")
        expect(student.locator("#messages")).to_contain_text("1 out of 1")

        teacher.goto(update)
        attach(teacher, "sevens.md", LESSON.replace("KEY", "42"))
        fill(teacher, "Upload")
        teacher.goto(overview)
        press(teacher, "Inbox")
        fill(teacher, "Send and close", answer="Sorry, my key was wrong.")
        teacher.goto(overview)
        accessible(teacher)
        for name in ("Tables", "Times", "Regrade"):
            press(teacher, name)
            accessible(teacher)
        fill(teacher, "Preview")
        fill(teacher, "Apply to 1 student")
        press(teacher, "Gradebook")
        expect(teacher.get_by_role("link", name="100% · 100%")).to_have_count(2)
        with teacher.expect_download() as download:
            press(teacher, "CSV")
        assert "First Pupil,,,100,100,finished" in download.value.path().read_text("utf-8")

        student.goto(server.url)
        press(student, "Read it")
        expect(student.locator(".teacher")).to_contain_text(
            ["Sorry, my key was wrong.", "Your answer “42” is right."]
        )
        student.fill("#reply", "a private draft")
        other_tab = student.context.new_page()
        other_tab.goto(server.url)
        press(other_tab, "Sign out")
        expect(other_tab.locator("h1")).to_have_text("Welcome")
        expect(student.locator("h1")).to_have_text("Welcome")
        assert private_keys(student) == []
        other_tab.goto(f"{server.url}/sign-in")
        fill(other_tab, "Sign in", username=username, password=password)
        expect(other_tab.locator("h1")).to_have_text("Hi, Second Pupil")


def test_an_idle_page_signs_itself_out(device, demo):
    page = device().new_page()
    page.clock.install()
    page.goto(demo.url)
    press(page, "See a simulated class")
    expect(page.locator(".banner").first).to_contain_text("Simulated")
    page.wait_for_function("localStorage['tutorloop:private:active']")
    page.clock.fast_forward("31:00")
    expect(page.locator("body:not([data-who])")).to_be_visible()
    page.wait_for_load_state()
    assert private_keys(page) == []


@pytest.mark.parametrize(("width", "scheme"), [(340, "dark"), (1200, "light")])
def test_the_demos_teacher_pages_are_accessible_and_labelled(device, demo, width, scheme):
    page = device(width, color_scheme=scheme).new_page()
    page.goto(demo.url)
    press(page, "See a simulated class")
    for name in (
        "Pre-test",
        "Next",
        "Inbox",
        "Settings",
        "Invite",
        "Students",
        "Gradebook",
        "Simulated 01",
        "Homework 1",
    ):
        press(page, name)
        expect(page.locator(".banner").first).to_contain_text("Simulated")
        accessible(page)


def test_one_keystroke_labels_a_group_and_the_server_learns_from_it(tmp_path, device):
    with Server(tmp_path / "data", "demo") as server:
        made = run(
            "simulate",
            "circulation",
            "--students",
            8,
            "--teacher",
            "demo teacher",
            "--data",
            server.data,
        )
        assert made.returncode == 0, made.stderr
        page = device(1100).new_page()
        page.goto(server.url)
        page.locator("[action='/demo'] button").click()
        page.goto(f"{server.url}/classes/2/inbox")
        page.locator("[aria-label='Answers to mark'] a").first.click()
        accessible(page)
        page.keyboard.press("1")
        expect(page.get_by_role("status")).to_contain_text("as “right”")
        address = page.url
        for _ in range(100):  # the job processes may still be starting
            page.goto(f"{address}/accuracy")
            if "It is learning" not in page.content():
                break
            page.wait_for_timeout(300)
        expect(page.get_by_text("It is learning")).to_have_count(0)
        accessible(page)
        page.goto(address)
        page.keyboard.press("u")
        expect(page.get_by_role("status")).to_have_text("Undone.")


def add(page, form, **fields):
    page.get_by_role("button", name=f"+ {form}").click()
    dialog = page.locator("dialog[open]")
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(value)
    accessible(page)
    dialog.get_by_role("button", name="Add it").click()
    expect(dialog).to_have_count(0)


def test_a_branching_lesson_is_written_published_and_set_with_forms_alone(device, tmp_path):
    with Server(tmp_path / "data", "serve") as server:
        page = device(1280).new_page()
        page.goto(re.search(r"http\S+/setup/\w+", server.output.read_text("utf-8"))[0])
        fill(
            page,
            "Make my account",
            name="Teacher",
            username="teacher",
            password="three plain words",
        )
        press(page, "Courses")
        press(page, "Write a course")
        fill(page, "Start it", title="Shapes")
        fill(page, "Start writing", title="Area")
        add(page, "Explanation", prose="Area counts the squares inside a shape.")
        add(page, "Question", prompt="A rug is 3 m by 5 m. What is its area?", answers="15")
        add(
            page, "Wrong answer", answer="16", feedback="That is the way round it.", tag="Perimeter"
        )
        add(page, "Hint", hint="Think of rows of squares.")
        add(page, "Sub-question", prompt="How many squares are in one long row?", answers="5")
        for reply, heard in (("16", "the wrong branch on line"), ("8", "one long row")):
            page.fill("#reply", reply)
            page.press("#reply", "Enter")
            expect(page.locator("#messages")).to_contain_text(heard)
        press(page, "Graph")
        expect(page.locator(".arrow.detour")).to_have_count(1)
        accessible(page)
        page.locator(".box.help").click()
        expect(page.locator("#messages .message")).to_have_text(
            ["How many squares are in one long row?"]
        )
        press(page, "Review and publish")
        expect(page.locator("h1")).to_have_text("Publish these changes?")
        fill(page, "Publish")

        page.goto(f"{server.url}/classes/new")
        page.select_option("[name=course]", label="Shapes")
        fill(page, "Make the class", name="Year 4")
        press(page, "Set lessons")
        page.get_by_label("Area").check()
        fill(page, "Save", title="Rugs")
        press(page, "Students")
        student = device().new_page()
        student.goto(f"{server.url}/join")
        fill(student, "Next", code=page.inner_text("#code"))
        fill(student, "Join", name="Pupil", username="pupil", password="purple elephant 7")
        press(student, "Rugs")
        press(student, "Start")
        say(student, "16")
        expect(student.locator("#messages")).to_contain_text("That is the way round it.")
