"""The scores that a class's exam forecast is made from."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db.models import Avg, IntegerField, QuerySet
from django.db.models.functions import Cast
from django.utils.translation import gettext

from tutorloop.course.blocks import slug
from tutorloop.course.skills import skills_of
from tutorloop.errors import InputError
from tutorloop.tables import Table, parse_table
from tutorloop.web import fitted, jobs, knowledge, sql
from tutorloop.web.access import Desk
from tutorloop.web.models import Classroom, Enrolment, Evidence, Fitted, Forecast

SOURCES = {"diagnostic": "The diagnostic or pre-test", "practice": "Lessons and practice"}
MAX_BYTES, MAX_ROWS = 20_000_000, 20_000
PENDING = "exam scores"  # an upload that is being fitted, or that gave no forecast
SCORE = ("exam_score", "exam", "final exam", "final", "score", "mark", "grade", "result")
_WHO = ("school id", "student id", "id", "username", "name", "student", "student name")

Scores = dict[str, float]  # by skill


def skill_scores(students: QuerySet[Enrolment], source: str) -> dict[int, Scores]:
    """The share that was right at once. A skill with no marked answer has no score."""
    evidence = Evidence.objects.filter(student__in=students, work__counts=True)
    if source == "diagnostic":
        kinds = ("diagnostic", "pretest")
        evidence = evidence.filter(work__assignment__kind__in=kinds, work__finished__isnull=False)
    else:
        evidence = evidence.exclude(
            work__assignment__kind__in=("quiz", "diagnostic", "pretest", "posttest")
        )
    return shares(evidence)


def shares(evidence: QuerySet[Evidence]) -> dict[int, Scores]:
    evidence = evidence.exclude(correct=None)
    found: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    rows = evidence.values_list("student", "question", "skills").annotate(
        right=Avg(Cast("correct", IntegerField()))
    )
    for student, _, skills, right in rows:
        for skill in skills.split("\n"):
            found[student][skill].append(right)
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
    exam = table.figures(SCORE)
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
            known[_plain(name)].add(number)
    scores, rows, strangers, seen = skill_scores(desk.students(), source), [], [], set()
    columns = [table.column((name,)) for name in _WHO if table.has((name,))]
    for number, *cells in zip(table.numbers, *columns, strict=True):
        found = next((min(ids) for c in cells if len(ids := known[_plain(c)]) == 1), 0)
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


def _plain(name: str) -> str:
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
