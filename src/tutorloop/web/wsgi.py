"""What each web process runs."""

import gc
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any
from wsgiref.headers import Headers

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from granian.utils.proxies import wrap_wsgi_with_proxy_headers
from whitenoise import WhiteNoise

from tutorloop.web.ops.workers import follow_supervisor


def _confine(headers: Headers, path: str, url: str) -> None:
    """Adds headers that stop an SVG, opened by itself, from running its scripts as our page."""
    headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
    headers["X-Content-Type-Options"] = "nosniff"


_django = get_wsgi_application()
fast_turns = import_module("tutorloop.web.chat.fast_turns")  # these need Django to be set up
monitoring = import_module("tutorloop.web.ops.monitoring")
_static = WhiteNoise(_django, Path(__file__).with_name("static"), "static", max_age=300)
# A media file is named by its digest, so it never changes and can't be guessed before it is shown.
_media = WhiteNoise(
    _django,
    settings.MEDIA,
    "media",
    autorefresh=True,
    max_age=365 * 86400,
    allow_all_origins=False,
    add_headers_function=_confine,
)


def _route(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    if (turn := fast_turns.try_turn(environ)) is not None:
        start_response("200 OK", fast_turns.RESPONSE_HEADERS)
        return [turn]
    handler = _media if environ["PATH_INFO"].startswith("/media/") else _static
    handler = monitoring.health if environ["PATH_INFO"] == "/health" else handler
    response: Iterable[bytes] = handler(environ, start_response)
    return response


_served = monitoring.measured(_route) if settings.METRICS_TOKEN else _route
# Those proxies are believed about who is calling, and whether they used HTTPS.
application = wrap_wsgi_with_proxy_headers(_served, trusted_hosts=settings.PROXIES)
follow_supervisor()
get_resolver().check()  # imports the views now, rather than during the first student's request
import_module("tutorloop.web.chat.language_model").warm_up()
gc.freeze()
