"""The queue of jobs."""

from django_tasks_db.models import DBTaskResult

from tutorloop.web.core import jobs
from tutorloop.web.labelling import training


def test_a_job_cut_short_is_run_again_but_not_for_ever(school):
    jobs.soon(training.delete_unused_files, queue="slow")
    jobs.soon(training.delete_unused_files, queue="slow")
    job = DBTaskResult.objects.get(args_kwargs__args__0__endswith="unused_files", status="READY")
    statuses = []
    for _ in range(3):
        job.claim("killed")
        jobs.recover("slow")
        job.refresh_from_db()
        statuses.append(job.status)
    assert statuses == ["READY", "READY", "FAILED"]
