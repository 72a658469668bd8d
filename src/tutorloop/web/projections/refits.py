"""Has a class's models refitted when what they learn from changes. Many changes share one refit."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop import events
from tutorloop.web import fitted, jobs, knowledge, sql
from tutorloop.web.projections.change import Change

_REFIT_AFTER, _PACE_AFTER = 600, 20  # seconds
_SETTLED = 10_000  # decisions, by when a refit changes little and would hold up the quick jobs
_CONDITIONS = (
    "SELECT p.conversation_id, COALESCE(p.condition_id, t.condition_id) FROM web_progress p"
    " LEFT JOIN web_visit v ON v.work_id = p.conversation_id"
    " LEFT JOIN web_participant t ON t.id = v.participant_id WHERE p.conversation_id IN ({})"
)


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    news = events.Finished | events.Correction
    changes = [c for c in changes if any(isinstance(e, news) for _, e, _ in c.entries)]
    conditions = dict(sql.rows_in(cursor, _CONDITIONS, [c.conversation for c in changes]))
    for classroom, condition, quiz in {
        (c.classroom, conditions[c.conversation], c.is_quiz) for c in changes
    }:
        _refit(classroom, condition, quiz=quiz)
    forecasts = [c for c in changes if c.is_quiz or c.corrections]
    for classroom in {change.classroom for change in forecasts}:
        if fitted.find(classroom, knowledge.FORECASTER):
            only = [forecasts[0].student] if len(forecasts) == 1 else []
            jobs.soon("knowledge.forecast", classroom, *only)


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)


def _refit(classroom: int, condition: int | None, *, quiz: bool) -> None:
    owner = (0, condition) if condition else (classroom,)
    jobs.soon("knowledge.refit", classroom, queue=jobs.SLOW, after=_REFIT_AFTER)
    if quiz:
        jobs.soon("teaching.tactics", *owner, queue=jobs.SLOW, after=_REFIT_AFTER)
        return
    paced = fitted.find(classroom, "pacing")
    if paced and fitted.report(paced.version).get("decisions", 0) > _SETTLED and not condition:
        jobs.soon("teaching.pace", *owner, queue=jobs.SLOW, after=_REFIT_AFTER)
    else:
        jobs.soon("teaching.pace", *owner, after=_PACE_AFTER)
