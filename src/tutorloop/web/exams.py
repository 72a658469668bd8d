"""The scores that a class's exam forecast is made from."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Avg, QuerySet
from django.utils.translation import gettext

from tutorloop import grading
from tutorloop.course.blocks import slug
from tutorloop.course.skills import skills_of
from tutorloop.errors import InputError
from tutorloop.files.tables import Table, parse_table
from tutorloop.web import catalogue, fitted, jobs, knowledge, sql
from tutorloop.web.access import Desk
from tutorloop.web.models import Classroom, Enrolment, Evidence, Fitted, Forecast, Progress

SOURCES = {"diagnostic": "The diagnostic or pre-test", "practice": "Lessons and practice"}
MAX_BYTES, MAX_ROWS = 20_000_000, 20_000
PENDING = "exam scores"  # an upload that is being fitted, or that gave no forecast
SCORE = ("exam_score", "exam", "final exam", "final", "score", "mark", "grade", "result")
_WHO = ("school id", "student id", "id", "username", "name", "student", "student name")

Scores = dict[str, float]  # by skill


def skill_scores(students: QuerySet[Enrolment], source: str) -> dict[int, Scores]:
    """The share that was right at once. A skill with no marked answer has no score."""
    if source == "diagnostic":
        kinds = ("diagnostic", "pretest")
        return test_scores(
            Progress.objects.filter(student__in=students, assignment__kind__in=kinds)
        )
    evidence = Evidence.objects.filter(student__in=students, work__counts=True).exclude(credit=None)
    practice = evidence.exclude(
        work__assignment__kind__in=("quiz", "diagnostic", "pretest", "posttest")
    )
    rows = practice.values_list("student", "question", "skills").annotate(right=Avg("credit"))
    return _means(
        (who, skill, right) for who, _, skills, right in rows for skill in skills.split("\n")
    )


def test_scores(tests: QuerySet[Progress]) -> dict[int, Scores]:
    """As each student's own page has them. A skill has none while an answer on it is waiting."""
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


def upload(desk: Desk, name: str, data: bytes, source: str) -> list[str]:
    """Start fitting, and give the names that matched no student. The scores are kept until then."""
    table = parse_table(name, data, [SCORE], MAX_BYTES)
    if len(table.numbers) > MAX_ROWS:
        raise InputError(
            gettext("{name} has over {max_rows:,} rows. Use fewer years.").format(
                name=name, max_rows=MAX_ROWS
            )
        )
    skills = {slug(skill): skill for skill in skills_of(desk.course).names}
    given = {skills[slug(column)]: column for column in table.header if slug(column) in skills}
    rows, strangers = (_own_scores(table, given), []) if given else _matched(desk, table, source)
    exam = table.marks(SCORE)
    if not any(score > 1 for score in exam):  # a spreadsheet stores 72% as 0.72
        exam = [100 * score for score in exam]
    # No names go with them, and of the rest only skills, so nothing else can enter a forecast.
    kept = [
        [row, score] for row, score in zip(rows, exam, strict=True) if row and not math.isnan(score)
    ]
    with sql.writing():
        fitted.save(desk.classroom.id, PENDING, source, b"", {"rows": kept})
        jobs.soon("knowledge.fit_exam", desk.classroom.id)
        desk.note(f"Uploaded {len(kept):,} exam scores.")
    return strangers


def _own_scores(table: Table, given: Mapping[str, str]) -> list[Scores]:
    columns = {skill: table.figures((column,)) for skill, column in given.items()}
    # A spreadsheet stores 75% as 0.75, but people also type 75.
    whole = 100 if any(v > 1 for values in columns.values() for v in values) else 1
    for skill, values in columns.items():
        top = max((v for v in values if not math.isnan(v)), default=whole)
        if any(v < 0 or v > 100 for v in values) or top < whole / 4:
            fault = f"give “{given[skill]}” as percentages, not as marks"
            raise InputError(
                gettext("{source}: {fault}, so that it means the same as the tutor's.").format(
                    source=table.source, fault=fault
                )
            )
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [{skill: v / whole for skill, v in row.items() if not math.isnan(v)} for row in rows]


def _matched(desk: Desk, table: Table, source: str) -> tuple[list[Scores], list[str]]:
    if not table.has(_WHO):
        raise InputError(
            gettext("{source} needs a column of names or IDs, or a column for each skill.").format(
                source=table.source
            )
        )
    known: dict[str, set[int]] = defaultdict(set)
    for number, *names in desk.students().values_list("id", "name", "school_id", "user__username"):
        for name in filter(None, names):
            known[plain_name(name)].add(number)
    scores, rows, strangers, seen = skill_scores(desk.students(), source), [], [], set()
    columns = [table.column((name,)) for name in _WHO if table.has((name,))]
    for number, *cells in zip(table.numbers, *columns, strict=True):
        found = next((min(ids) for c in cells if len(ids := known[plain_name(c)]) == 1), 0)
        if found in seen:
            raise InputError(
                gettext(
                    "{source}, row {number}: that student is there twice. Keep one row."
                ).format(source=table.source, number=number)
            )
        seen |= {found} - {0}
        rows.append(scores.get(found, {}))
        strangers += [] if found else [next(filter(None, cells), f"row {number}")]
    return rows, strangers


def plain_name(name: str) -> str:
    """ "Lee, Sam" is "Sam Lee"."""
    return " ".join(sorted(name.casefold().replace(",", " ").split()))


def adopt(classroom: Classroom, model: Fitted | None) -> None:
    """Use another class's model, or none."""
    with sql.writing():
        classroom.fitted.filter(name__in=(knowledge.FORECASTER, PENDING)).delete()
        Forecast.objects.filter(student__classroom=classroom).delete()
        if model:
            fitted.save(classroom.id, model.name, model.basis, bytes(model.data), model.report)
            jobs.soon("knowledge.forecast", classroom.id)
