"""Every URL, as every role. A new URL fails here until it is given its audience."""

import re

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse
from school import OPEN, Person, School

from tutorloop.web import models
from tutorloop.web.courses import catalogue
from tutorloop.web.ops import simulated_class

STAFF = {"teacher", "co-teacher", "assistant"}
TEACHERS = {"teacher", "co-teacher"}
ANY_TEACHER = TEACHERS | {"other teacher", "admin"}
STUDENTS = {"student", "classmate"}
EVERYONE = STAFF | ANY_TEACHER | STUDENTS | {"other assistant", "outsider", "guest"}
FRAMED = "lti-login lti-launch lti-choose lti-start lti-register"
AUDIENCES = [
    (EVERYONE, "home sign-in sign-out join openapi-json words privacy lti-keys"),
    (set(), "setup invitation join-class demo guest-chat guardian api-root"),  # without their keys
    (set(), f"{FRAMED} sso sso-return"),  # without an LMS or a provider
    (set(), "take_turn read_conversation preview_reply read_news"),  # without a token
    (EVERYONE - {"guest"}, "password lti-enter"),
    (EVERYONE - STUDENTS - {"guest", "outsider"}, "toggle-names"),
    (STUDENTS | {"outsider"}, "profile"),
    ({"admin"}, "admin account platforms new-platform platform"),
    (ANY_TEACHER, "courses new-class new-course template"),
    (
        TEACHERS,
        "download-course try-course begin_conversation copy-course workspace arrange publish"
        " versions compare editor remove-file editing",
    ),
    ({"teacher"}, "update-course set-guests"),
    ({"student"}, "chat renew_token"),
    (STUDENTS, "task practise review recommended take-part"),
    (
        STAFF | {"other assistant"},
        "class students assignment question inbox gradebook answers accuracy"
        " skills groups concept-map forecast pacing tactics",
    ),
    (STAFF, "student transcript override answer-flag"),
    (
        TEACHERS,
        "class-settings new-section section invite-staff staff copy-class archive change-code"
        " approve release-answers"
        " roster apply-roster cards edit-student reset-password merge export-student erase extend"
        " go new-assignment edit-assignment regrade export-grades export-log"
        " set-format export-labels import-labels assign-practice exam-scores choose-forecast"
        " rewards export-decisions studies new-study study edit-study change-study"
        " study-report study-file lms",
    ),
]
ALLOWED = {name: roles for roles, names in AUDIENCES for name in names.split()}
KEYS, WORK = "SECRET|31329", "Zebedee|8675309"


def patterns(resolver=None, arguments=(), space=""):
    for item in (resolver or get_resolver()).url_patterns:
        names = (*arguments, *item.pattern.regex.groupindex)
        if isinstance(item, URLResolver):
            yield from patterns(item, names, f"{item.namespace}:" if item.namespace else space)
        else:
            yield space + item.name, names


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("school"))
    mine, theirs = (school.classroom.sections.create(name=name) for name in "AB")
    people = {"teacher": school.teacher, "guest": Person(), "admin": Person("admin")}
    people |= {"student": school.student("Zebedee", section=mine), "classmate": school.student()}
    elsewhere = School(tmp_path_factory.mktemp("elsewhere"))
    people |= {"other teacher": elsewhere.teacher, "outsider": elsewhere.student()}
    for role, section in (("co-teacher", None), ("assistant", mine), ("other assistant", theirs)):
        fields = {"role": "assistant", "sections": section.id} if section else {"role": "teacher"}
        page = school.teacher.post(school.url + "staff/new", fields).content.decode()
        people[role] = Person("assistant")
        people[role].submit(re.search(r"/invitations/[\w-]+", page)[0])
    school.update("open.md", OPEN)
    quiz = school.assign("quiz")
    talk = school.begin(people["student"], quiz)
    talk.say("ask the teacher: 8675309", "8675309", "8675309")
    study = school.classroom.own_studies.create(
        title="S", status="open", lessons=["lesson"], version=school.course.version
    )
    study.classrooms.add(school.classroom)
    values = {
        "study": study.id,
        "participant": study.participants.create(student=people["classmate"].seat).id,
        "classroom": school.classroom.id,
        "assignment": quiz.id,
        "student": people["student"].seat.id,
        "account": people["student"].user.id,
        "section": mine.id,
        "post": school.classroom.staff.get(user=people["assistant"].user).id,
        "flag": talk.work.flags.get().id,
        "release": school.course.releases.last().id,
        "platform": models.Platform.objects.create(issuer="unused", enabled=False).id,
        "file": "lesson.md",
        "slug": school.course.slug,
        "code": school.classroom.code,
    }
    values |= {"conversation": talk.id, "id": talk.id, "lesson": "quiz", "name": "hard"}
    return people, values | {"key": "guess", "proof": "guess"}


def visit(person, method, url, values):
    """Whatever a request changes is undone, so that the next finds the same world."""
    with transaction.atomic():
        visitor = Person()
        if hasattr(person, "user"):
            visitor.force_login(models.User.objects.get(id=person.user.id))
        body = {"course": values["slug"], "turn": 0, "text": ""}
        json = {"data": body, "content_type": "application/json"} if url.startswith("/api/") else {}
        response = visitor.get(url) if method == "GET" else visitor.post(url, **json)
        text = b"".join(response).decode(errors="replace")
        transaction.set_rollback(True)
    return response, text


def url_for(name, arguments, values):
    extras = {
        "account": "reset",
        "go": "again",
        "archive": "archive",
        "remove-file": "delete",
        "editing": "preview",
    }
    values = values | {"action": extras.get(name), "kind": "csv" if "export" in name else "quiz"}
    values["kind"] = {"export-decisions": "steps", "study-file": "html"}.get(name, values["kind"])
    if name in ("answers", "accuracy", "set-format"):
        values |= {"lesson": "open", "name": "floats"}
    return reverse(name, kwargs={argument: values[argument] for argument in arguments})


@pytest.mark.parametrize(("name", "arguments"), list(patterns()))
def test_only_its_audience_gets_in(world, name, arguments):
    people, values = world
    url, admitted = url_for(name, arguments, values), set()
    for role, person in people.items():
        for method in ("GET", "POST"):
            response, text = visit(person, method, url, values)
            assert response.status_code < 500
            assert "default-src 'self'" in response["Content-Security-Policy"]
            to_sign_in = response.get("Location", "").startswith("/sign-in?")
            if response.status_code not in (401, 403, 404, 405) and not to_sign_in:
                admitted.add(role)
            if role not in STAFF | {"other assistant"}:
                assert not re.search(KEYS, text), role
            # The admin looks after accounts, so knows names, but is shown no work.
            if role not in STAFF | {"student"}:
                assert not re.search("8675309" if role == "admin" else WORK, text), role
    assert admitted == ALLOWED[name.rpartition(":")[2]]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [(n, a) for n, a in patterns() if {"classroom"} < set(a) - {"kind", "action"}],
)
def test_another_classes_things_are_not_found_through_ones_own(world, name, arguments):
    people, values = world
    person = people["outsider" if name in ("task", "take-part") else "other teacher"]
    own = models.Classroom.objects.get(staff__user=people["other teacher"].user)
    url = url_for(name, arguments, values | {"classroom": own.id})
    statuses = {visit(person, method, url, values)[0].status_code for method in ("GET", "POST")}
    assert statuses <= {404, 405}


# The rest of the API goes by token rather than by cookie, and so does what an LMS frames.
@pytest.mark.parametrize(
    ("name", "arguments"),
    [(n, a) for n, a in patterns() if not re.match("lti-|.*:(?!renew_token)", n)],
)
def test_a_post_needs_the_csrf_token(world, name, arguments):
    people, values = world
    forger = Person(enforce_csrf_checks=True)
    forger.force_login(people["student" if ":" in name else "teacher"].user)
    response = forger.post(url_for(name, arguments, values))
    assert (response.status_code, bool(re.search(b"CSRF|open for too long", response.content))) == (
        403,
        True,
    )


def test_teachers_pages_make_as_many_queries_for_a_large_class_as_a_small_one(school):
    counts = []
    for size in (4, 30):
        classroom = simulated_class.simulate_class(school.teacher.user, school.course, size, seed=1)
        work = models.Progress.objects.filter(
            student__classroom=classroom, assignment__kind="lessons"
        )
        for item in work:
            item.flags.create(student=item.student, reason="question", turn=1, at=0, markable=False)
        work.update(struggle=5, active=4e9)
        one, pages = (
            work.first(),
            ["", "inbox", "gradebook", "gradebook.csv", "students", "settings", "skills"],
        )
        pages += [f"assignments/{one.assignment_id}{end}" for end in ("", "/edit", "/lesson/drawn")]
        pages += [f"students/{one.student_id}", f"work/{one.pk}"]
        catalogue.load(school.course.version_id)
        school.teacher.read(f"/classes/{classroom.id}/")
        counts.append({})
        for at, page in enumerate(pages):
            with CaptureQueriesContext(connection) as queries:
                shown = school.teacher.read(f"/classes/{classroom.id}/{page}")
            assert "Simulated" in shown
            counts[-1][at] = sum(query["sql"].startswith("SELECT") for query in queries)
    assert counts[0] == counts[1]
