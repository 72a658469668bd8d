"""Reads the operator's settings, and says which one is wrong."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tutorloop.errors import InputError

DATABASE = "tutorloop.sqlite3"


def amount(name: str, default: float, unit: str) -> float:
    if not (text := os.environ.get(name, "").strip()):
        return default
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e5:
        raise InputError(f"{name} is “{text}”. Give a number of {unit}, like 30.")
    return float(text)


def is_secure(url: str) -> bool:
    """Says whether an address uses HTTPS, or else never leaves this machine."""
    try:
        scheme, host = urlsplit(url).scheme, urlsplit(url).hostname
    except ValueError:
        return False
    local = scheme == "http" and host in ("localhost", "127.0.0.1", "::1")
    return local or (scheme == "https" and bool(host))


def database_url() -> str:
    return os.environ.get("TUTORLOOP_DATABASE_URL", "").strip()


def sqlite(data: Path) -> dict[str, Any]:
    # FULL, so that an acknowledged turn survives a power cut. Secure deletion, so that an erased
    # student's words don't linger in the file.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data / DATABASE,
        "CONN_MAX_AGE": None,
        "OPTIONS": {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 20},
    }


def postgresql(url: str) -> dict[str, Any]:
    if not find_spec("psycopg"):
        raise InputError('PostgreSQL needs an extra. Install it with: pip install ".[postgres]"')
    import dj_database_url

    try:
        found = dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    except ValueError:
        found = {}
    if found.get("ENGINE") != "django.db.backends.postgresql" or not found["NAME"]:
        example = "postgresql://USER:PASSWORD@HOST/NAME, with any odd characters percent-encoded"
        raise InputError(f"TUTORLOOP_DATABASE_URL can't be read. Write it like {example}.")
    given = found.get("OPTIONS")
    # A server that vanishes must neither hang the others nor keep its locks.
    patience = "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3"
    options = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "options": patience}
    return found | {"OPTIONS": options | (given if isinstance(given, dict) else {})}


def single_sign_on() -> dict[str, str] | None:
    names = ("TUTORLOOP_OIDC_ISSUER", "TUTORLOOP_OIDC_CLIENT_ID", "TUTORLOOP_OIDC_CLIENT_SECRET")
    issuer, client, secret = given = [os.environ.get(name, "").strip() for name in names]
    if not any(given):
        return None
    if not all(given):
        raise InputError(f"Single sign-on also needs {names[given.index('')]}.")
    if not is_secure(issuer):
        raise InputError(f"{names[0]} is “{issuer}”. Give an address that begins with https://")
    claim = os.environ.get("TUTORLOOP_OIDC_LOGIN_CLAIM", "").strip() or "email"
    return {"issuer": issuer, "client": client, "secret": secret, "claim": claim}
