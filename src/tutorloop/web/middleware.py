"""What every response carries."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'self';"
        " frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Handler = Callable[[HttpRequest], HttpResponse]


def guard(handle: Handler) -> Handler:
    def guarded(request: HttpRequest) -> HttpResponse:
        request.get_host()  # refuses other names, so that no web page can reach a private server
        response = handle(request)
        for name, value in HEADERS.items():
            response.headers[name] = value
        return response

    return guarded
