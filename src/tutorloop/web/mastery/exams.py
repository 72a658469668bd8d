"""The scores that a class's exam forecast is made from."""

import math
from collections import defaultdict
from collections.abc import Mapping

from django.utils.translation import gettext

from tutorloop.course.blocks import slug
from tutorloop.course.skills import skills_of
from tutorloop.errors import InputError
from tutorloop.files.tables import Table, parse_table
from tutorloop.web.access import StaffAccess
from tutorloop.web.core import fitted_models, jobs, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.mastery import training
from tutorloop.web.mastery.skill_scores import Scores, from_source
from tutorloop.web.models import Classroom, FittedModel, Forecast

SOURCES = {"diagnostic": "The diagnostic or pre-test", "practice": "Lessons and practice"}
MAX_BYTES, MAX_ROWS = 20_000_000, 20_000
SCORE = ("exam_score", "exam", "final exam", "final", "score", "mark", "grade", "result")
_WHO = ("school id", "student id", "id", "username", "name", "student", "student name")


def upload(access: StaffAccess, name: str, data: bytes, source: str) -> list[str]:
    """Keeps exam scores until they are fitted, and returns the names that matched no student."""
    table = parse_table(name, data, [SCORE], MAX_BYTES)
    if len(table.numbers) > MAX_ROWS:
        fault = gettext("{name} has over {max_rows:,} rows. Use fewer years.")
        raise InputError(fault.format(name=name, max_rows=MAX_ROWS))
    skills = {slug(skill): skill for skill in skills_of(access.course).names}
    given = {skills[slug(column)]: column for column in table.header if slug(column) in skills}
    rows, strangers = (_own_scores(table, given), []) if given else _matched(access, table, source)
    exam = table.marks(SCORE)
    if not any(score > 1 for score in exam):  # a spreadsheet stores 72% as 0.72
        exam = [100 * score for score in exam]
    # No names go with them, and of the rest only skills, so nothing else can enter a forecast.
    pairs = zip(rows, exam, strict=True)
    kept = [[row, score] for row, score in pairs if row and not math.isnan(score)]
    with sql.writing():
        key = ModelKey(access.classroom.id, Kind.EXAM_SCORES)
        fitted_models.save(key, basis=source, report={"rows": kept})
        jobs.soon(training.fit_forecaster, access.classroom.id)
        access.audit(f"Uploaded {len(kept):,} exam scores.")
    return strangers


def _own_scores(table: Table, given: Mapping[str, str]) -> list[Scores]:
    columns = {skill: table.figures((column,)) for skill, column in given.items()}
    # A spreadsheet stores 75% as 0.75, but people also type 75.
    whole = 100 if any(v > 1 for values in columns.values() for v in values) else 1
    for skill, values in columns.items():
        top = max((v for v in values if not math.isnan(v)), default=whole)
        if any(v < 0 or v > 100 for v in values) or top < whole / 4:
            fault = f"give “{given[skill]}” as percentages, not as marks"
            refusal = gettext("{source}: {fault}, so that it means the same as the tutor's.")
            raise InputError(refusal.format(source=table.source, fault=fault))
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [{skill: v / whole for skill, v in row.items() if not math.isnan(v)} for row in rows]


def _matched(access: StaffAccess, table: Table, source: str) -> tuple[list[Scores], list[str]]:
    if not table.has(_WHO):
        fault = gettext("{source} needs a column of names or IDs, or a column for each skill.")
        raise InputError(fault.format(source=table.source))
    known: dict[str, set[int]] = defaultdict(set)
    students = access.students().values_list("id", "name", "school_id", "user__username")
    for number, *names in students:
        for name in filter(None, names):
            known[plain_name(name)].add(number)
    scores, rows, strangers, seen = from_source(access.students(), source), [], [], set()
    columns = [table.column((name,)) for name in _WHO if table.has((name,))]
    for number, *cells in zip(table.numbers, *columns, strict=True):
        found = next((min(ids) for c in cells if len(ids := known[plain_name(c)]) == 1), 0)
        if found in seen:
            fault = gettext("{source}, row {number}: that student is there twice. Keep one row.")
            raise InputError(fault.format(source=table.source, number=number))
        seen |= {found} - {0}
        rows.append(scores.get(found, {}))
        strangers += [] if found else [next(filter(None, cells), f"row {number}")]
    return rows, strangers


def plain_name(name: str) -> str:
    """Puts a name in a form for matching, so that "Lee, Sam" is "Sam Lee"."""
    return " ".join(sorted(name.casefold().replace(",", " ").split()))


def adopt(classroom: Classroom, model: FittedModel | None) -> None:
    """Gives a class another class's forecaster, or none."""
    with sql.writing():
        classroom.fitted.filter(kind__in=(Kind.FORECASTER, Kind.EXAM_SCORES)).delete()
        Forecast.objects.filter(student__classroom=classroom).delete()
        if model:
            key = ModelKey(classroom.id, Kind.FORECASTER)
            fitted_models.save(key, basis=model.basis, data=bytes(model.data), report=model.report)
            jobs.soon(training.forecast, classroom.id, None)
