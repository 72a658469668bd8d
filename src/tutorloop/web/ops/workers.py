"""The processes that run jobs, and keeping them alive."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def supervised() -> Iterator[None]:
    """Runs the job processes during a block. At its end they are cut short, which loses nothing."""
    stopping, running = threading.Event(), {}

    def keep_running(queue: str) -> None:
        context = multiprocessing.get_context("spawn")
        while not stopping.wait(1):  # the web processes start first
            process = context.Process(target=_work, args=[queue, queue not in running], daemon=True)
            process.start()
            running[queue] = process
            process.join()

    for queue in ("quick", "slow"):
        threading.Thread(target=keep_running, args=[queue], daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        for process in running.values():
            process.kill()


def work_until_stopped() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with supervised():
        while True:
            time.sleep(3600)


def follow_supervisor() -> None:
    """Ends this process if its supervisor is killed outright."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _work(queue: str, first: bool) -> None:
    follow_supervisor()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(19 if queue == "slow" else 5)
    import django
    from django.core.management import call_command

    django.setup()
    from tutorloop.web.core import jobs
    from tutorloop.web.core.server_log import log
    from tutorloop.web.labelling import training
    from tutorloop.web.ops import chores

    # A slow job's process ends with it, which gives back whatever memory it took.
    options = {"interval": 0.2, "max_tasks": 200} if queue == "quick" else {"max_tasks": 1}
    try:
        jobs.recover(queue)
        if queue == "quick":
            threading.Thread(target=chores.do_forever, daemon=True).start()
        elif first:
            jobs.soon(training.prepare, queue=queue)
        call_command("db_worker", queue_name=queue, startup_delay=False, verbosity=0, **options)
    except Exception:
        log.exception("A job process stopped, and will be started again.")
        time.sleep(3)
