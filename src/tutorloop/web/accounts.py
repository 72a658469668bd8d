"""Passwords and invitations for accounts."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.web import passwords, sql, throttle
from tutorloop.web.models import Classroom, Invitation, Token, User

INVITATION_LIFE = timedelta(days=7)


def find(username: str) -> User:
    user = User.objects.filter(username=username.strip().casefold()).first()
    if user is None:
        raise InputError(
            gettext("There is no account called “{username}”. Check its spelling.").format(
                username=username
            )
        )
    return user


def reset_passwords(users: Sequence[User]) -> list[str]:
    """New random passwords. Every sign-in and token of those accounts ends."""
    made = [passwords.card_password() for _ in users]
    with sql.writing() as cursor:
        rows = [(stored, user.id) for (_, stored), user in zip(made, users, strict=True)]
        cursor.executemany("UPDATE web_user SET password = %s WHERE id = %s", rows)
        Token.objects.filter(conversation__user__in=[user.id for user in users]).delete()
        throttle.forgive("sign-in", *(user.username for user in users))
    return [password for password, _ in made]


def invite(role: str, classroom: Classroom | None = None, sections: Sequence[int] = ()) -> str:
    """The key of a link that works once."""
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
