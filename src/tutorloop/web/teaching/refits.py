"""Queues a refit of a class's policies, or a study condition's, when it has new results."""

from collections.abc import Sequence

from django.db.backends.utils import CursorWrapper

from tutorloop.web.core import fitted_models, jobs, sql
from tutorloop.web.core.fitted_models import Kind, ModelKey
from tutorloop.web.projections.change import Change
from tutorloop.web.teaching.training import refit_pacing, refit_tactics

_PACE_AFTER = 20  # seconds
_SETTLED = 10_000  # decisions, by when a refit changes little and would hold up the quick jobs
_CONDITIONS = (
    "SELECT p.conversation_id, s.classroom_id, c.id FROM web_progress p"
    " LEFT JOIN web_visit v ON v.work_id = p.conversation_id"
    " LEFT JOIN web_participant t ON t.id = v.participant_id"
    " JOIN web_condition c ON c.id = COALESCE(p.condition_id, t.condition_id)"
    " JOIN web_study s ON s.id = c.study_id WHERE p.conversation_id IN ({})"
)


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    changes = [change for change in changes if change.has_results]
    rows = sql.rows_in(cursor, _CONDITIONS, [change.conversation for change in changes])
    in_study = {conversation: owner for conversation, *owner in rows}
    for classroom, condition, quiz in {
        (*in_study.get(c.conversation, (c.classroom, None)), c.is_quiz) for c in changes
    }:
        if quiz or (not condition and _is_settled(classroom)):
            job = refit_tactics if quiz else refit_pacing
            jobs.soon(job, classroom, condition, queue=jobs.SLOW, after=jobs.REFIT_AFTER)
        else:
            jobs.soon(refit_pacing, classroom, condition, after=_PACE_AFTER)


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    apply(cursor, changes)


def _is_settled(classroom: int) -> bool:
    report = fitted_models.live_report(ModelKey(classroom, Kind.PACING))
    return bool(report.get("decisions", 0) > _SETTLED)
