"""What `tutorloop doctor` checks. Each returns a level and a detail, or raises the problem."""

import shutil
from collections.abc import Callable

from django.conf import settings
from django.core.checks import run_checks
from django.db import DatabaseError

from tutorloop import llm
from tutorloop.errors import InputError
from tutorloop.marking.freetext.reading import MINILM
from tutorloop.web.core import jobs, sql
from tutorloop.web.lms import services
from tutorloop.web.models import Platform, UnsentGrade, Version
from tutorloop.web.sso.views import provider

LOW_ROOM = 1e9  # bytes
LATE = 600  # seconds that a job may wait, behind others


def _database() -> tuple[str, str]:
    if sql.IS_POSTGRESQL:
        query = "SELECT current_setting('fsync'), current_setting('synchronous_commit')"
        if "off" in (sql.one_row(query) or ()):
            raise InputError("A power cut could lose turns. Turn fsync and synchronous_commit on.")
        return "ok", "PostgreSQL, with durable commits."
    try:
        whole = sql.one_row("PRAGMA quick_check") == ("ok",)
    except DatabaseError:
        whole = False
    if not whole:
        raise InputError("SQLite finds it damaged. Restore a backup.")
    return "ok", "SQLite finds it whole."


def _disk() -> tuple[str, str]:
    free = shutil.disk_usage(settings.DATA).free
    if free < LOW_ROOM:
        raise InputError(f"Only {free / 1e6:,.0f} MB is free for {settings.DATA}. Free some space.")
    return "ok", f"{free / 1e9:,.0f} GB is free for {settings.DATA}."


def _media() -> tuple[str, str]:
    names = {n for found in Version.objects.values_list("media", flat=True) for n in found.values()}
    if lost := sum(not (settings.MEDIA / name).is_file() for name in names):
        raise InputError(f"Files missing from {settings.MEDIA}: {lost}. Copy them from a backup.")
    return "ok", "Every picture and video is there."


def _https() -> tuple[str, str]:
    if not settings.SECURE_SSL_REDIRECT:
        return "note", "Other computers need it. Set TUTORLOOP_PUBLIC_URL to an https address."
    if found := run_checks(include_deployment_checks=True):
        raise InputError(" ".join(message.msg for message in found))
    return "ok", "Django's deployment check finds nothing."


def _jobs() -> tuple[str, str]:
    if failed := jobs.failures():
        raise InputError(f"Failed in the last day: {failed}. The server's log says where.")
    if (late := jobs.waiting_seconds()) > LATE:
        return "note", f"One has waited {late / 60:,.0f} minutes. Is serve or work running?"
    return "ok", "None has failed or is late."


def _free_text() -> tuple[str, str]:
    if not MINILM.present:
        return "note", "Its model is missing, so teachers get more to mark. Run: tutorloop models"
    return "ok", "Its model is here."


def _language_model() -> tuple[str, str]:
    if not (model := llm.configured(60)):
        return "ok", "None is set up, and none is needed."
    model.chat([{"role": "user", "content": "Say hello."}], 200)
    return "ok", f"{model.name} answers."


def _single_sign_on() -> tuple[str, str]:
    if not settings.SINGLE_SIGN_ON:
        return "ok", "None is set up."
    try:
        return "ok", f"{provider().load_server_metadata()['issuer']} answers."
    except (OSError, ValueError, KeyError):
        raise InputError("No provider answers at TUTORLOOP_OIDC_ISSUER. Check it.") from None


def _lms() -> tuple[str, str]:
    platforms = Platform.objects.filter(enabled=True)
    for platform in platforms:
        try:
            services.keys_of(platform)
            with services.explaining_errors():
                services.Connector(platform).get_access_token([services.SCORES])
        except InputError as error:
            raise InputError(f"{platform.name}: {error}") from None
    if failing := UnsentGrade.objects.filter(tries__gt=0).count():
        raise InputError(f"Grades that are failing to send: {failing}. Their classes say why.")
    return "ok", "Each one accepts our key." if platforms else "None is registered."


CHECKS: dict[str, Callable[[], tuple[str, str]]] = {
    "database": _database,
    "disk": _disk,
    "media": _media,
    "https": _https,
    "jobs": _jobs,
    "free text": _free_text,
    "language model": _language_model,
    "single sign-on": _single_sign_on,
    "lms": _lms,
}
