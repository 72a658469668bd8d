"""Erases what has been left unused for longer than the operator keeps it."""

import time
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from tutorloop.web.core import sql
from tutorloop.web.core.server_log import log
from tutorloop.web.models import Conversation, Enrolment, Progress, User
from tutorloop.web.students import records

BATCH = 30  # of students at a time, so that those at work are never held up for long


def enforce() -> None:
    if not settings.KEEP_DAYS:
        return
    moment = timezone.now() - timedelta(days=settings.KEEP_DAYS)
    recent = Progress.objects.filter(student=OuterRef("pk"), active__gt=moment.timestamp())
    idle = Enrolment.objects.filter(~Exists(recent), joined__lt=moment)
    students = list(idle.values_list("id", flat=True)[:BATCH])
    for student in students:
        records.erase(idle.filter(id=student))
        time.sleep(0.05)
    # By owner, which has an index. Only guests and staff have chats outside a class.
    owners = Q(user=None) | Q(user__in=User.objects.exclude(role="student"))
    casual = Conversation.objects.filter(owners, active__lt=moment.timestamp())
    conversation_ids = list(casual.values_list("id", flat=True)[: 10 * BATCH])
    with sql.writing():
        casual.filter(id__in=conversation_ids).delete()
        User.objects.filter(role="student", enrolment=None, last_login__lt=moment).delete()
    if students or conversation_ids:
        log.info(
            "Retention erased %d students and %d other chats.", len(students), len(conversation_ids)
        )
