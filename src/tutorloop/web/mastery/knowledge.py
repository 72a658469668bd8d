"""Reads each student's mastery, and says what they need next."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.db.models import QuerySet

from tutorloop.course.skills import Skills, skills_of
from tutorloop.tracing.mastery import Mastery, SkillResult
from tutorloop.web.access import StaffAccess
from tutorloop.web.models import Enrolment, Evidence, Forecast, Knowledge

SECURE = 0.6  # mastery, below which a skill needs work
_DECODER = msgspec.json.Decoder(Mastery)


def loads(text: str | None) -> Mastery:
    return _DECODER.decode(text) if text else Mastery()


def mastery_of(student: Enrolment) -> Mastery:
    stored = Knowledge.objects.filter(student=student).values_list("mastery", flat=True)
    return loads(stored.first())


def masteries_of(students: QuerySet[Enrolment]) -> dict[int, Mastery]:
    rows = students.values_list("id", "knowledge__mastery")
    return {student: loads(text) for student, text in rows}


def answer_from_row(skills: str, credit: float | None, ease: float, places: str) -> SkillResult:
    """Builds an answer from the columns of `Evidence` that has been marked."""
    assert credit is not None
    return SkillResult(skills.split("\n"), credit, ease, [*map(int, places.split())])


def answers_of(student: int) -> list[SkillResult]:
    """Lists marked answers in order, after any that only a teacher marked, which have no place."""
    marked = Evidence.objects.filter(student_id=student).exclude(credit=None).order_by("id")
    rows = marked.values_list("skills", "credit", "ease", "places")
    answers = [answer_from_row(*row) for row in rows]
    return sorted(a for a in answers if not a.places[0]) + [a for a in answers if a.places[0]]


def most_needed(mastery: Mastery, skills: Skills) -> str | None:
    """Picks the weakest skill that needs work, or else whatever weak skill it builds on."""
    met = sorted(mastery.skills.keys() & skills.lesson_of.keys())  # so a rebuild breaks ties alike
    weak = {name: value for name in met if (value := mastery.value(name)) < SECURE}
    skill, seen = min(weak, key=weak.__getitem__, default=None), set()
    while skill and (earlier := [n for n in skills.needs[skill] if n in weak and n not in seen]):
        seen.add(skill := min(earlier, key=weak.__getitem__))
    return skill


def weaknesses(parts: Sequence[tuple[str, float | None, float]], skills: Skills) -> list[str]:
    """Lists the skills that hold a forecast down, the most first. A missing or full score can't."""
    lowering = (skill for skill, score, share in parts if score not in (None, 1) and share < 0)
    return [skill for skill in lowering if skill in skills.lesson_of]


def next_for(student: Enrolment, skills: Skills) -> str | None:
    """Picks the skill that most holds a forecast down, or else the one that is most needed."""
    mastery = mastery_of(student)
    parts = Forecast.objects.filter(student=student).values_list("parts", flat=True).first()
    open_still = (s for s in weaknesses(parts or (), skills) if mastery.value(s) < SECURE)
    return next(open_still, None) or most_needed(mastery, skills)


def groups_by_need(access: StaffAccess) -> dict[str, list[int]]:
    skills, members = skills_of(access.course), defaultdict(list)
    for student, mastery in masteries_of(access.students().filter(active=True)).items():
        if skill := most_needed(mastery, skills):
            members[skill].append(student)
    return members
