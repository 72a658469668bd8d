"""Queues work to do off the request. A job must be safe to repeat, as a killed one is rerun."""

from collections.abc import Callable
from datetime import timedelta
from typing import TypeVarTuple

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from tutorloop.web.core import sql
from tutorloop.web.core.server_log import log

Arguments = TypeVarTuple("Arguments")
QUICK, SLOW = "quick", "slow"  # each has its own process, so that a quick job never waits long
REFIT_AFTER = 600  # seconds that a slow refit waits, so that many changes share it
MAX_STARTS = 3  # of one job. More would mean that the fault is in the job


@task(queue_name=QUICK)
def run(path: str, *arguments: object) -> None:
    """Calls the function that `soon` queued."""
    try:
        with sql.named_lock(
            repr([path, *arguments])
        ):  # or an older result could replace a newer one
            import_string(path)(*arguments)
    except Exception:
        log.exception("The job %s failed.", path)
        raise


def soon(
    job: Callable[[*Arguments], None], *arguments: *Arguments, queue: str = QUICK, after: float = 0
) -> None:
    """Queues a call, unless the same one is waiting. Use the transaction that makes it due.

    The function's path is stored, so renaming a job needs a migration for those that are queued.
    """
    due = timezone.now() + timedelta(seconds=after)
    path = f"{job.__module__}.{job.__name__}"
    call = {"args": [path, *arguments], "kwargs": {}}
    waiting = DBTaskResult.objects.filter(status="READY", args_kwargs=call, run_after__lte=due)
    with transaction.atomic(savepoint=False):
        if not waiting.select_for_update().exists():  # so it can't start before our commit
            run.using(queue_name=queue, run_after=due).enqueue(path, *arguments)


def recover(queue: str) -> None:
    """Queues again the jobs that failed or were cut short.

    With SQLite a queue has one process, so only that one may call this, as it starts.
    """
    jobs = DBTaskResult.objects.filter(queue_name=queue)
    jobs.filter(status="SUCCESSFUL").delete()
    for job in jobs.filter(status__in=("RUNNING", "FAILED")):
        status = "READY" if len(job.worker_ids) < MAX_STARTS else "FAILED"
        with sql.named_lock(repr(job.args_kwargs["args"]), wait=False) as abandoned:
            if abandoned and status != job.status:
                jobs.filter(id=job.id, status=job.status).update(status=status)


def failures() -> int:
    return DBTaskResult.objects.filter(status="FAILED").count()


def forget_failures() -> None:
    yesterday = timezone.now() - timedelta(days=1)
    DBTaskResult.objects.filter(status="FAILED", started_at__lt=yesterday).delete()


def waiting_seconds() -> float:
    """Returns how long the job that is most overdue has been ready."""
    ready = DBTaskResult.objects.ready().order_by("run_after")
    oldest = ready.values_list("run_after", flat=True).first()
    return (timezone.now() - oldest).total_seconds() if oldest else 0
