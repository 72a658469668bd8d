"""Work that is done off the request. A job can be run twice, so a killed one is just run again."""

import logging
from datetime import timedelta

from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks_db.models import DBTaskResult

QUICK, SLOW = "quick", "slow"  # each has its own process, so that a quick job never waits long


@task(queue_name=QUICK)
def run(name: str, *arguments: int | str) -> None:
    """By name, so that the web processes never import what fits a model."""
    try:
        import_string(f"tutorloop.web.training.{name}")(*arguments)
    except Exception:
        logging.getLogger("django").exception("The job %s failed.", name)
        raise


def soon(name: str, *arguments: int | str, queue: str = QUICK, after: float = 0) -> None:
    """Call it within the transaction that makes the job due. One already waiting will do."""
    due = timezone.now() + timedelta(seconds=after)
    call = {"args": [name, *arguments], "kwargs": {}}
    if not DBTaskResult.objects.filter(
        status="READY", args_kwargs=call, run_after__lte=due
    ).exists():
        run.using(queue_name=queue, run_after=due).enqueue(name, *arguments)


def failures() -> int:
    recent = timezone.now() - timedelta(days=1)
    return DBTaskResult.objects.filter(status="FAILED", started_at__gt=recent).count()
