"""What the pages share: forms, downloads and long lists."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from django import forms
from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.html import format_html, format_html_join
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.translation import gettext

from tutorloop.errors import InputError

F = TypeVar("F", bound=forms.BaseForm)
PAGE_SIZE = 100
_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "txt": "text/tab-separated-values; charset=utf-8",
    "zip": "application/zip",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def in_language(code: str) -> translation.override:
    """Switches to a language if the pages have it. Otherwise they stay in the browser's."""
    try:
        return translation.override(translation.get_supported_language_variant(code.lower()))
    except LookupError:
        return translation.override(translation.get_language())


def bound_if_posted(request: HttpRequest) -> dict[str, Any]:
    """Returns the arguments that bind a form if it was sent."""
    sent = {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}
    return {"label_suffix": "", **sent}


def whole_number(text: str | None) -> int:
    """Reads an id or a count from a request. Anything else is 0, which no row has as its id."""
    return int(text) if text and text.isdecimal() and len(text) < 16 else 0


def form_page(
    request: HttpRequest, form: F, act: Callable[[F], HttpResponse], **context: Any
) -> HttpResponse:
    """Shows a form, or acts on it. An `InputError` goes on the form, with what was typed."""
    if form.is_valid():
        try:
            return act(form)
        except InputError as error:
            form.add_error(None, str(error))
    template = context.pop("template", "form.html")
    return render(request, template, {"form": form, **context}, status=400 if form.errors else 200)


def confirm(request: HttpRequest, act: Callable[[], HttpResponse], **context: Any) -> HttpResponse:
    return form_page(request, forms.Form(**bound_if_posted(request)), lambda _: act(), **context)


def redirect_within(path: str) -> HttpResponse:
    """Redirects to a path that a browser gave, or home if it is not one of this site's."""
    ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return redirect(path if ours else "/")


def download(name: str, content: bytes | Iterable[str]) -> HttpResponse | StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    headers["Content-Type"] = _TYPES[name.rpartition(".")[2]]
    if isinstance(content, bytes):
        return HttpResponse(content, headers=headers)
    return StreamingHttpResponse(content, headers=headers)


def page_of(request: HttpRequest, items: QuerySet[Any], size: int = PAGE_SIZE) -> "Page[Any]":
    return Paginator(items, size).get_page(request.GET.get("page"))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = gettext(
        "That page was open for too long, or cookies are off. Go back, reload it and try again."
    )
    return render(request, "403.html", {"exception": advice}, status=403)


class DateAndTime(forms.DateTimeField):
    """A date and time in the class's time zone, which is active while its pages are."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and not 2000 <= value.year < 2200:
            raise forms.ValidationError(gettext("Check the year."))


class Checkboxes(forms.CheckboxSelectMultiple):
    """A list of checkboxes. Django's own renders a template for each, which is slow."""

    def render(
        self, name: str, value: Any, attrs: Mapping[str, Any] | None = None, renderer: Any = None
    ) -> Any:
        ticked = {str(item) for item in value or ()}
        boxes = format_html_join(
            "",
            '<label><input type="checkbox" name="{}" value="{}"{}> {}</label>',
            ((name, key, " checked" * (str(key) in ticked), label) for key, label in self.choices),
        )
        return format_html('<div class="ticks">{}</div>', boxes)


def full_link(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


BOM = "\ufeff"  # without it, Excel reads accented names in another encoding
