"""Reads a roster as Canvas, Moodle or a spreadsheet writes it, and enrols its students."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.crypto import get_random_string
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.files.tables import parse_table
from tutorloop.web.assignments import deadlines
from tutorloop.web.core import sql
from tutorloop.web.core.passwords import keyed_digest
from tutorloop.web.models import Classroom, ClassSection, Enrolment, Progress, User

MAX_STUDENTS = 10_000
MAX_BYTES = 50_000_000
_NAME = ("name", "full name", "student name", "student", "pupil", "pupil name", "learner")
_FIRST = ("first name", "given name", "forename", "first", "student first name")
_LAST = ("last name", "surname", "family name", "last", "student last name")
_IDS = (("sis user id", "id number", "student id", "student number", "school id"), ("id",))
_LOGIN = ("sis login id", "username", "login", "email address", "email")
_SECTION = ("section", "groups", "group", "class")
# Canvas puts these among the students of a gradebook export.
_NOT_PEOPLE = ("points possible", "student, test", "test student")


class RosterRow(NamedTuple):
    name: str
    school_id: str
    login_digest: str
    section: str


class RosterChange(NamedTuple):
    row: RosterRow
    student: Enrolment | None
    what: str  # "new", "updated", "unchanged" or "removed earlier"


def read_roster(name: str, data: bytes) -> list[RosterRow]:
    table = parse_table(name, data, [(*_NAME, *_FIRST)], MAX_BYTES)
    if table.has(_LAST):  # then a column called "Name" holds the first name
        firsts = table.column(_FIRST if table.has(_FIRST) else _NAME)
        pairs = zip(firsts, table.column(_LAST), strict=True)
        names = [a if _same(a).endswith(f" {_same(b)}") else f"{a} {b}" for a, b in pairs]
    else:
        names = table.column((*_NAME, *_FIRST))
    columns = (names, *map(table.column, (*_IDS, _LOGIN, _SECTION)))
    rows: dict[str, tuple[int, RosterRow]] = {}
    for number, *cells in zip(table.numbers, *columns, strict=True):
        full, school_id, other_id, login, section = (_tidy(str(cell)) for cell in cells)
        if full.lower() in _NOT_PEOPLE or not (full or school_id or other_id or login):
            continue
        full = full if any(map(str.isalnum, full)) else ""
        school_id, other_id = (re.sub(r"^(\d+)\.0$", r"\1", text) for text in (school_id, other_id))
        if not full or max(map(len, (full, school_id, other_id, section))) > 100:
            fault = "a cell has over 100 characters" if full else "there is no name"
            refusal = gettext("{name}, row {number}: {fault}. Correct it, and upload it again.")
            raise InputError(refusal.format(name=name, number=number, fault=fault))
        family, comma, given = full.partition(",")
        full = f"{given.strip()} {family}".strip() if comma and not table.has(_LAST) else full
        login_digest = login and keyed_digest("login", login.casefold())
        row = RosterRow(full, school_id or other_id, login_digest, section)
        identity = _id(row.school_id) or row.login_digest or _same(row.name)
        earlier, twin = rows.setdefault(identity, (number, row))
        if earlier != number and (twin != row or identity == _same(row.name)):
            fix = "Remove one" if identity != _same(row.name) else "Add an ID column, or an initial"
            refusal = gettext("{name}, rows {earlier} and {number} look like one student. {fix}.")
            raise InputError(refusal.format(name=name, earlier=earlier, number=number, fix=fix))
    if not 0 < len(rows) <= MAX_STUDENTS:
        refusal = gettext("{name} has {rows:,} students. A class takes 1 to {max_students:,}.")
        raise InputError(refusal.format(name=name, rows=len(rows), max_students=MAX_STUDENTS))
    return [row for _, row in rows.values()]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\u200b]", " ", text)).split())


def _same(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'")


def _id(school_id: str) -> str:
    """Puts an ID in a form for matching, without the leading zeros that a spreadsheet drops."""
    return school_id and "#" + school_id.casefold().lstrip("0")


def compare(classroom: Classroom, rows: Sequence[RosterRow]) -> list[RosterChange]:
    """Lists what uploading a roster would do. Nobody is ever removed by it."""
    students = list(classroom.enrolments.select_related("section"))
    known = {key: s for s in students for key in (s.login_digest, _id(s.school_id)) if key}
    matches = [known.get(_id(row.school_id)) or known.get(row.login_digest) for row in rows]
    by_name, taken = defaultdict(list), {student.id for student in matches if student}
    for student in students:
        if student.id not in taken:
            by_name[_same(student.name)].append(student)
    changes = []
    for row, match in zip(rows, matches, strict=True):
        if match is None:
            namesakes = [s for s in by_name[_same(row.name)] if not _is_another(s, row)]
            if len(namesakes) > 1:
                raise InputError(
                    gettext(
                        "Two students in the class are called {name}. Merge them, or give"
                        " each their ID on their page, then upload again."
                    ).format(name=row.name)
                )
            if match := next(iter(namesakes), None):
                by_name[_same(row.name)].remove(match)
        changes.append(RosterChange(row, match, _what(match, row)))
    return changes


def _is_another(student: Enrolment, row: RosterRow) -> bool:
    return bool(
        (student.school_id and row.school_id) or (student.login_digest and row.login_digest)
    )


def _what(student: Enrolment | None, row: RosterRow) -> str:
    if student is None or not student.active:
        return "removed earlier" if student else "new"
    now = (student.name, _id(student.school_id), student.login_digest, _same(str(student.section)))
    given = (row.name, _id(row.school_id), row.login_digest, _same(row.section))
    same = all(not new or old == new for old, new in zip(now, given, strict=True))
    return "unchanged" if same else "updated"


@sql.writing()
def enrol(classroom: Classroom, rows: Sequence[RosterRow]) -> list[RosterChange]:
    changes = compare(classroom, rows)
    new = [change.row for change in changes if change.what == "new"]
    if classroom.enrolments.count() + len(new) > MAX_STUDENTS:
        fault = gettext("That would make over {max_students:,} students. Start another class.")
        raise InputError(fault.format(max_students=MAX_STUDENTS))
    sections = {_same(section.name): section for section in classroom.sections.all()}
    for name in (row.section for row in rows):
        if name and _same(name) not in sections:
            sections[_same(name)] = ClassSection.objects.create(classroom=classroom, name=name)
    for row, student, what in changes:
        if student and what == "updated":
            student.name, student.school_id = row.name, row.school_id or student.school_id
            student.login_digest = row.login_digest or student.login_digest
            student.section = sections.get(_same(row.section), student.section)
            student.save()
    # Always new accounts: a roster must not be a way to take over someone else's.
    users = User.objects.bulk_create(_accounts([row.name for row in new]))
    Enrolment.objects.bulk_create(
        Enrolment(
            classroom=classroom,
            user=user,
            **row._asdict() | {"section": sections.get(_same(row.section))},
        )
        for row, user in zip(new, users, strict=True)
    )
    Classroom.objects.filter(id=classroom.id).update(has_roster=True)
    listed = [student.id for _, student, _ in changes if student and not student.approved]
    Enrolment.objects.filter(id__in=listed).update(approved=True)
    deadlines.refresh(Progress.objects.filter(student__classroom=classroom))
    return changes


def _accounts(names: list[str]) -> list[User]:
    taken, users = set(User.objects.values_list("username", flat=True)), []
    for name in names:
        letters = re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", name.split()[0]).lower())
        username = (letters[:12] or "student") + get_random_string(3, "23456789")
        while username in taken:
            username += get_random_string(1, "23456789")
        taken.add(username)
        user = User(username=username, name=name, role=User.Role.STUDENT)
        user.set_unusable_password()  # until a card is printed
        users.append(user)
    return users
