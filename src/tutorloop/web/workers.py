"""The processes that run jobs, and keeping them alive."""

import multiprocessing
import os
import signal
import sys
import threading
import time

_MAX_STARTS = 3  # of one job. More would mean that it is what kills the process


def supervise() -> None:
    for queue in ("quick", "slow"):
        threading.Thread(target=_keep_running, args=[queue], daemon=True).start()


def _keep_running(queue: str) -> None:
    first = True
    while threading.main_thread().is_alive():
        time.sleep(1)  # the web processes start first
        context = multiprocessing.get_context("spawn")
        process = context.Process(target=_work, args=[queue, first], daemon=True)
        process.start()
        process.join()
        first = False


def follow_supervisor() -> None:
    """If the supervisor is killed outright, don't linger."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _work(queue: str, first: bool) -> None:
    follow_supervisor()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if queue == "slow" and sys.platform != "win32":
        os.nice(19)
    import django
    from django.core.management import call_command

    django.setup()
    recover(queue)
    if queue == "slow" and first:
        from tutorloop.web import jobs

        jobs.soon("text.prepare", queue=queue)
    # A slow job's process ends with it, which gives back whatever memory it took.
    options = {"interval": 0.2, "max_tasks": 200} if queue == "quick" else {"max_tasks": 1}
    call_command("db_worker", queue_name=queue, startup_delay=False, verbosity=0, **options)


def recover(queue: str) -> None:
    """A queue has one process, so whatever it finds running was cut short."""
    from django_tasks_db.models import DBTaskResult

    jobs = DBTaskResult.objects.filter(queue_name=queue)
    jobs.filter(status="SUCCESSFUL").delete()
    for job in jobs.filter(status="RUNNING"):
        job.status = "READY" if len(job.worker_ids) < _MAX_STARTS else "FAILED"
        job.save(update_fields=["status"])
