"""Slows guessing, without shutting out a school that shares one address.

An address is never blocked. Many failures from it only tighten what is allowed for each account,
so anyone who gets their password right at once still gets in.
"""

import time

from django.http import HttpRequest
from django.utils.translation import gettext

from tutorloop.errors import InputError
from tutorloop.web.core.passwords import keyed_digest
from tutorloop.web.models import FailedAttempt

WINDOW = 600  # seconds
EACH, EACH_WHEN_NOISY, NOISY = 10, 3, 500


def _count(name: str) -> int:
    recent = FailedAttempt.objects.filter(at__gt=time.time() - WINDOW)
    return recent.filter(key=keyed_digest("failure", name)).count()


def _address(request: HttpRequest, purpose: str) -> str:
    return f"{purpose} from {request.META['REMOTE_ADDR']}"


def is_noisy(request: HttpRequest, purpose: str) -> bool:
    return _count(_address(request, purpose)) >= NOISY


def check(request: HttpRequest, purpose: str, who: str) -> None:
    if _count(f"{purpose} as {who}") >= (EACH_WHEN_NOISY if is_noisy(request, purpose) else EACH):
        fault = gettext("Too many tries. Wait {window} minutes, or ask your teacher.")
        raise InputError(fault.format(window=WINDOW // 60))


def fail(request: HttpRequest, purpose: str, who: str) -> None:
    now, names = time.time(), (f"{purpose} as {who}", _address(request, purpose))
    FailedAttempt.objects.filter(at__lt=now - WINDOW).delete()
    FailedAttempt.objects.bulk_create(
        FailedAttempt(key=keyed_digest("failure", name), at=now) for name in names
    )


def forgive(purpose: str, *who: str) -> None:
    keys = [keyed_digest("failure", f"{purpose} as {name}") for name in who]
    FailedAttempt.objects.filter(key__in=keys).delete()
