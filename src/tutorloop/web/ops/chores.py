"""What is done by the clock, rather than because something happened."""

import time
from collections.abc import Callable

from django.contrib.sessions.backends.db import SessionStore
from django.db import close_old_connections

from tutorloop.web.assignments import deadlines
from tutorloop.web.core import jobs, sql, tickets
from tutorloop.web.core.server_log import log
from tutorloop.web.lms import grades, members
from tutorloop.web.students import retention


def _tidy() -> None:
    with sql.writing():
        SessionStore.clear_expired()
        tickets.forget_expired()
        jobs.forget_failures()


def _adopt_jobs() -> None:
    """Takes over the unfinished jobs of another server, which may never come back."""
    for queue in (jobs.QUICK, jobs.SLOW) if sql.IS_POSTGRESQL else ():
        jobs.recover(queue)


# With the seconds between runs.
_CHORES: dict[Callable[[], None], float] = {
    grades.send_due: 1,
    members.sync_due: 2,
    deadlines.hand_in_overdue: 5,
    _adopt_jobs: 10,
    _tidy: 300,
    retention.enforce: 60,
}


def do_forever() -> None:
    due = dict.fromkeys(_CHORES, 0.0)
    while True:
        for chore, gap in _CHORES.items():
            if time.monotonic() < due[chore]:
                continue
            try:
                close_old_connections()
                with sql.named_lock(chore.__name__, wait=False) as ours:
                    if ours:
                        chore()
            except Exception:
                log.exception("The chore %s failed, and will be tried again.", chore.__name__)
                gap = 10
            due[chore] = time.monotonic() + gap
        time.sleep(0.5)
