"""Keeps a class's students and staff as its LMS has them."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import msgspec
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.web.accounts import users
from tutorloop.web.chat import conversations
from tutorloop.web.core import sql
from tutorloop.web.lms.claims import Member, role_of
from tutorloop.web.models import Context, Enrolment, Identity, Progress, Staff, User
from tutorloop.web.students import roster

MAX_PAGES = 1000


def provider_of(platform: int, *, staff: bool = False) -> str:
    """Names an LMS's students or staff, since one person may be both but an account can't."""
    return f"lms {platform} {'staff' if staff else 'student'}"


def staff_account(platform: int, subject: str, name: str, role: str) -> User:
    provider = provider_of(platform, staff=True)
    with sql.writing():
        user = users.for_identities(provider, {subject: name}, role)[subject]
        if role == User.Role.TEACHER and not user.teaches:
            user.role = role
            user.save(update_fields=["role"])
    return user


def appoint(context: Context, user: User, role: str) -> None:
    with sql.writing():
        post = {"teaches": role == User.Role.TEACHER}
        Staff.objects.update_or_create(post, classroom_id=context.pk, user=user)


def enrolment_of(context: Context, subject: str, name: str) -> Enrolment:
    enrolments = Enrolment.objects.filter(
        classroom=context.pk,
        user__identities__provider=provider_of(context.platform_id),
        user__identities__subject=subject,
    ).select_related("user", "classroom__course")
    if not (enrolment := enrolments.filter(active=True).first()):
        _enrol(context, {subject: name})
    return enrolment or enrolments.get()


def _enrol(context: Context, names: Mapping[str, str]) -> list[int]:
    """Enrols the LMS's students, and returns their accounts' ids."""
    enrolments = context.classroom.enrolments
    with sql.writing():
        found = users.for_identities(provider_of(context.platform_id), names, "student").values()
        numbers = [user.id for user in found]
        seated = set(enrolments.values_list("user", flat=True))
        if len(seated.union(numbers)) > roster.MAX_STUDENTS:
            raise InputError(gettext("This class is full. Please tell your teacher."))
        new = (user for user in found if user.id not in seated)
        enrolments.bulk_create(Enrolment(classroom_id=context.pk, user=u, name=u.name) for u in new)
        enrolments.filter(active=False, user__in=numbers).update(active=True)
    return numbers


def sync_due() -> None:
    """Syncs one roster that is due: when a teacher asks, and daily while the class is in use."""
    now = timezone.now()
    in_use = Progress.objects.filter(
        student__classroom=OuterRef("pk"), active__gt=(now - timedelta(days=30)).timestamp()
    )
    failed = Q(synced__lt=now - timedelta(minutes=10)) & ~Q(problem="")
    due = Q(Exists(in_use), failed | Q(synced__lt=now - timedelta(days=1))) | Q(synced=None)
    contexts = Context.objects.filter(due, classroom__archived=False, platform__enabled=True)
    if context := contexts.exclude(members_url="").first():
        try:
            problem = ""
            _apply(context, _fetch(context), now)
        except InputError as error:
            problem = str(error)
        Context.objects.filter(pk=context.pk).update(synced=now, problem=problem)


def _fetch(context: Context) -> list[Member]:
    from pylti1p3.names_roles import NamesRolesProvisioningService

    from tutorloop.web.lms import services

    url: str | None = context.members_url
    connector, members = services.Connector(context.platform), []
    service = NamesRolesProvisioningService(connector, {"context_memberships_url": url or ""})
    with services.explaining_errors():
        for _ in range(MAX_PAGES):
            page, url = service.get_members_page(url)
            members += msgspec.convert(page, list[Member])
            if not url:
                break
    if url or not members:  # taking that at its word would empty the class
        raise InputError("The LMS's list of members was empty or had no end.")
    return [member for member in members if member.status == "Active"]


def _apply(context: Context, members: list[Member], began: datetime) -> None:
    """Matches a class to the LMS's list. Leavers keep their work, and staff join at a launch."""
    roles = {str(member.user_id): role_of(member.roles) for member in members}
    names = {str(m.user_id): m.full_name for m in members if roles[str(m.user_id)] == "student"}
    with sql.writing():
        gone = context.classroom.enrolments.exclude(user__in=_enrol(context, names)).filter(
            user__identities__provider=provider_of(context.platform_id), joined__lt=began
        )
        conversations.revoke_tokens(Progress.objects.filter(student__in=gone))
        gone.update(active=False)
        provider = provider_of(context.platform_id, staff=True)
        staff = Identity.objects.filter(provider=provider, user__staff__classroom=context.pk)
        for subject, user in list(staff.values_list("subject", "user")):
            post = context.classroom.staff.filter(user=user)
            if roles.get(subject) in ("teacher", "assistant"):
                post.update(teaches=roles[subject] == "teacher")
            else:
                post.delete()
