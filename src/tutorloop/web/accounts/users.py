"""Finds and makes accounts, resets their passwords, and invites staff."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.web.accounts import throttle
from tutorloop.web.core import passwords, sql
from tutorloop.web.models import Classroom, Identity, Invitation, Token, User

INVITATION_LIFE = timedelta(days=7)


def find(username: str) -> User:
    user = User.objects.filter(username=username.strip().casefold()).first()
    if user is None:
        fault = gettext("There is no account called “{username}”. Check its spelling.")
        raise InputError(fault.format(username=username))
    return user


def refuse_if_disabled(user: User) -> User:
    # For ways in that have no password, whose check would refuse a disabled account.
    if not user.is_active:
        raise InputError(gettext("Your tutorloop account is disabled. Ask its admin."))
    return user


def for_identities(provider: str, names: Mapping[str, str], role: str) -> dict[str, User]:
    """Finds or makes the accounts that a provider vouches for, by subject. New ones get `role`."""
    with sql.writing():
        known = Identity.objects.filter(provider=provider, subject__in=list(names))
        users = {identity.subject: identity.user for identity in known.select_related("user")}
        new = {}
        for subject in (subject for subject in names if subject not in users):
            username = f"{provider[:3]}-{passwords.random_code(12)}"
            name = " ".join(names[subject].replace("\0", "").split())[:100] or username
            new[subject] = User(username=username, name=name, role=role, password="!")
        User.objects.bulk_create(new.values())
        Identity.objects.bulk_create(
            Identity(user=user, provider=provider, subject=subject) for subject, user in new.items()
        )
    return users | new


def reset_passwords(users: Sequence[User]) -> list[str]:
    """Gives accounts new random passwords, and ends their sign-ins and tokens."""
    made = [passwords.card_password() for _ in users]
    with sql.writing() as cursor:
        rows = [(stored, user.id) for (_, stored), user in zip(made, users, strict=True)]
        cursor.executemany("UPDATE web_user SET password = %s WHERE id = %s", rows)
        Token.objects.filter(conversation__user__in=[user.id for user in users]).delete()
        throttle.forgive("sign-in", *(user.username for user in users))
    return [password for password, _ in made]


def invitation(key: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=passwords.digest(key), expires__gt=timezone.now())


def invite(role: str, classroom: Classroom | None = None, sections: Sequence[int] = ()) -> str:
    """Makes an invitation that works once, and returns the key for its link."""
    key, expires = secrets.token_urlsafe(18), timezone.now() + INVITATION_LIFE
    with sql.writing():
        invitation = Invitation.objects.create(
            digest=passwords.digest(key),
            role=role,
            classroom=classroom,
            whole_class=not sections,
            expires=expires,
        )
        invitation.sections.set(sections)
    return key


DEMO_TEACHER = "demo teacher"  # with a space, so that no real account can have the name


def demo_teacher() -> User:
    fields = {"name": "Demo teacher", "role": User.Role.TEACHER, "password": "!"}
    return User.objects.get_or_create(fields, username=DEMO_TEACHER)[0]
