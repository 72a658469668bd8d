"""Keys that work once, for a few minutes, and stand for some facts."""

import secrets
import time
from typing import Any

from tutorloop.web.core import passwords, sql
from tutorloop.web.models import Ticket


def issue(purpose: str, facts: dict[str, Any], seconds: float = 600) -> str:
    key = secrets.token_urlsafe(24)
    with sql.writing(only=0):
        digest = passwords.keyed_digest(purpose, key)
        Ticket.objects.create(digest=digest, facts=facts, expires=time.time() + seconds)
    return key


def read(purpose: str, key: str) -> dict[str, Any] | None:
    digest = passwords.keyed_digest(purpose, key)
    valid = Ticket.objects.filter(digest=digest, expires__gt=time.time())
    return valid.values_list("facts", flat=True).first()


def spend(purpose: str, key: str) -> dict[str, Any] | None:
    """Uses a ticket up, and returns its facts. Of two who try at once, only one gets them."""
    if (facts := read(purpose, key)) is None:
        return None
    with sql.writing(only=0):
        spent = Ticket.objects.filter(digest=passwords.keyed_digest(purpose, key)).delete()[0]
    return facts if spent else None


def first_use(purpose: str, key: str, seconds: float) -> bool:
    """Says whether a key, checked some other way, is new. It is remembered for `seconds`."""
    fields = {"facts": {}, "expires": time.time() + seconds}
    with sql.writing(only=0):
        return Ticket.objects.get_or_create(fields, digest=passwords.keyed_digest(purpose, key))[1]


def forget_expired() -> None:
    Ticket.objects.filter(expires__lt=time.time()).delete()
