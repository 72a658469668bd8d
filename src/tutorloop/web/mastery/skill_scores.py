"""Each student's score on each skill, from a test or from their practice."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Avg, QuerySet

from tutorloop import grading
from tutorloop.web.courses import catalogue
from tutorloop.web.models import Enrolment, Evidence, Progress

Scores = dict[str, float]  # by skill


def from_source(students: QuerySet[Enrolment], source: str) -> dict[int, Scores]:
    """Scores each skill by the share that was right at once, if any answer has been marked."""
    if source == "diagnostic":
        kinds = ("diagnostic", "pretest")
        return from_tests(Progress.objects.filter(student__in=students, assignment__kind__in=kinds))
    evidence = Evidence.objects.filter(student__in=students, work__counts=True).exclude(credit=None)
    tests = ("quiz", "diagnostic", "pretest", "posttest")
    practice = evidence.exclude(work__assignment__kind__in=tests)
    rows = practice.values_list("student", "question", "skills").annotate(right=Avg("credit"))
    return _means(
        (who, skill, right) for who, _, skills, right in rows for skill in skills.split("\n")
    )


def from_tests(tests: QuerySet[Progress]) -> dict[int, Scores]:
    """Scores each skill as the student's own page does, unless an answer on it is waiting."""
    found = []
    for test in tests.filter(counts=True).exclude(finished=None).select_related("conversation"):
        stored, by_topic = test.conversation, defaultdict(list)
        for question in grading.scored(catalogue.load(stored.version_id), stored.lessons):
            for topic in question.topics:
                by_topic[topic].append(question)
        sheet = grading.Sheet.loads(stored.sheet)
        scores = ((topic, grading.score(sheet, group)) for topic, group in by_topic.items())
        found += [(test.student_id, topic, s.share) for topic, s in scores if not s.waiting]
    return _means(found)


def _means(rows: Iterable[tuple[int, str, float]]) -> dict[int, Scores]:
    found: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for student, skill, share in rows:
        found[student][skill].append(share)
    return {who: {s: sum(v) / len(v) for s, v in own.items()} for who, own in found.items()}


def columns_of(
    rows: Sequence[Mapping[str, float]], skills: Sequence[str]
) -> dict[str, list[float]]:
    return {skill: [row.get(skill, math.nan) for row in rows] for skill in skills}
