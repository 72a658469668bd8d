"""What happens around every request."""

import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

CONTENT_POLICY = "default-src 'self'; base-uri 'none'; object-src 'none'"
HEADERS = {
    "Content-Security-Policy": f"{CONTENT_POLICY}; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
MAX_BODY = 64 * 1024
MAX_UPLOAD = 100_000_000

Handler = Callable[[HttpRequest], HttpResponse]


def secure_headers(handle: Handler) -> Handler:
    def guarded(request: HttpRequest) -> HttpResponse:
        request.get_host()  # refuses other names, so that no web page can reach a private server
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest  # PostgreSQL can't even look for it
        response = handle(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return guarded


def limit_and_keep_alive(handle: Handler) -> Handler:
    """Limits the size of a request by who sends it, and keeps a sign-in alive while it is used."""

    def attended(request: HttpRequest) -> HttpResponse:
        user, length = request.user, request.META.get("CONTENT_LENGTH") or ""
        api = request.path.startswith("/api/")
        if length.isdecimal() and int(length) > MAX_BODY:
            if api or not (user.is_authenticated and user.teaches):
                return JsonResponse({"detail": "The request is larger than 64 KB."}, status=413)
            if int(length) > MAX_UPLOAD:
                return HttpResponse(f"The file is over {MAX_UPLOAD // 10**6} MB.", status=413)
        # A page that refreshes itself is not a sign that anyone is there.
        if not api and user.is_authenticated and "X-Background" not in request.headers:
            if time.time() - request.session.get("seen", 0) > settings.SESSION_COOKIE_AGE / 60:
                request.session["seen"] = time.time()
        with timezone.override(None):  # a class's page sets its own
            return handle(request)

    return attended
