"""The health check and the metrics. They answer at any host name, since probes use addresses."""

import json
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import Error, close_old_connections
from django.utils.crypto import constant_time_compare

from tutorloop.web.core import jobs, sql
from tutorloop.web.models import UnsentGrade

LEAST_ROOM = 10_000_000  # bytes
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)

Application = Callable[[dict[str, Any], Any], Iterable[bytes]]


def health(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    close_old_connections()
    found = {"database": False, "disk": False}
    with suppress(Error):
        found["database"] = bool(sql.one_row("SELECT 1 FROM web_setting"))
    with suppress(OSError):
        found["disk"] = shutil.disk_usage(settings.DATA).free > LEAST_ROOM
    status = "200 OK" if all(found.values()) else "503 Service Unavailable"
    start_response(status, [("Content-Type", "application/json"), ("Cache-Control", "no-store")])
    return [json.dumps(found).encode()]


def measured(application: Application) -> Application:
    """Times requests. Each process counts into its own file, and `/metrics` adds them up."""
    from prometheus_client import Histogram

    about = "Time to answer, from when a thread takes the request."
    seconds = Histogram("tutorloop_request_seconds", about, ["kind", "status"], buckets=_BUCKETS)

    def serve(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if (path := environ["PATH_INFO"]) == "/metrics":
            return _metrics(environ, start_response)
        part, began = path.removeprefix("/").partition("/")[0], time.perf_counter()
        kind = part if part in ("api", "health", "lti", "media", "static") else "page"
        kind = "turn" if kind == "api" and path.endswith("/turns") else kind

        def start(status: str, *rest: Any) -> Any:
            seconds.labels(kind, status[:3]).observe(time.perf_counter() - began)
            return start_response(status, *rest)

        return application(environ, start)

    return serve


def _metrics(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
    from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
    from prometheus_client.multiprocess import MultiProcessCollector

    given = environ.get("HTTP_AUTHORIZATION", "")
    if not constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}"):
        start_response("401 Unauthorized", [("WWW-Authenticate", "Bearer")])
        return [b"Send TUTORLOOP_METRICS_TOKEN as a bearer token."]
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Gauges())
    start_response("200 OK", [("Content-Type", CONTENT_TYPE_LATEST)])
    return [generate_latest(registry)]


class _Gauges:
    def collect(self) -> Iterable[Any]:
        from prometheus_client.core import GaugeMetricFamily

        close_old_connections()
        found: dict[str, float] = {"disk_free_bytes": shutil.disk_usage(settings.DATA).free}
        try:
            found["jobs_failed"] = jobs.failures()
            found["job_wait_seconds"] = jobs.waiting_seconds()
            found["grades_unsent"] = UnsentGrade.objects.count()
            found["grades_failing"] = UnsentGrade.objects.filter(tries__gt=0).count()
            found["database_up"] = 1
        except Error:
            found["database_up"] = 0
        return [GaugeMetricFamily(f"tutorloop_{name}", name, n) for name, n in found.items()]
