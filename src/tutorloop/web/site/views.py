"""The home page and the admin's page."""

import sys
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_safe
from django.views.defaults import bad_request
from django.views.i18n import JavaScriptCatalog

from tutorloop import llm
from tutorloop.web.accounts import users
from tutorloop.web.accounts.roles import for_admins, user_of
from tutorloop.web.assignments.views import student_work
from tutorloop.web.chat import guests, language_model
from tutorloop.web.core import jobs, outages
from tutorloop.web.core.pages import confirm, download, full_link, in_language
from tutorloop.web.models import Platform, Staff, Token, User
from tutorloop.web.students import records


def failed(request: HttpRequest) -> HttpResponse:
    """Shows the error page, without the request, since even a sign-in needs the database."""
    outage = outages.cause_of(sys.exception())
    page = render_to_string("500.html", {"outage": outage})
    return HttpResponse(page, status=503 if outage else 500)


def refused(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Shows a bad request, or an outage if Django blames the browser for an unsaved sign-in."""
    return failed(request) if outages.cause_of(exception) else bad_request(request, exception)


@require_safe
def words(request: HttpRequest) -> HttpResponseBase:
    with in_language(request.GET.get("language", "")):
        return JavaScriptCatalog.as_view(packages=["tutorloop.web"])(request)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        courses = guests.open_courses().order_by("version__title")
        context = {"courses": courses.values("slug", "version__title"), "demo": settings.DEMO}
        return render(request, "site/home.html", {**context, "unused": not User.objects.exists()})
    if request.user.role == User.Role.STUDENT:
        return student_work.home(request)
    posts = Staff.objects.filter(user=request.user).select_related("classroom__course__version")
    posts = posts.defer("classroom__course__version__files")
    classes = [post.classroom for post in posts.order_by("classroom__archived", "-classroom_id")]
    return render(request, "site/classes.html", {"classes": classes})


@require_safe
def privacy(request: HttpRequest) -> HttpResponse:
    """Shows what this server keeps and sends, as it is set up."""
    found = language_model.setup()
    served = found and isinstance(found.model, llm.ServerModel) and found.model.url
    context = {"days": settings.KEEP_DAYS, "model": served and urlsplit(served).hostname}
    context |= {"sso": bool(settings.SINGLE_SIGN_ON), "lms": Platform.objects.exists()}
    return render(request, "site/privacy.html", context)


@for_admins
def administer(request: HttpRequest) -> HttpResponse:
    from tutorloop.marking.freetext.reading import MINILM

    context: dict[str, object] = {"public_url": settings.PUBLIC_URL, "embeds": MINILM.present}
    context["failed"] = jobs.failures()
    if request.method == "POST":
        context["link"] = full_link(request, reverse("invitation", args=[users.invite("teacher")]))
    if username := request.GET.get("username", "").strip().casefold():
        context["found"] = User.objects.filter(username=username).first()
    context["staff"] = User.objects.exclude(role=User.Role.STUDENT).order_by("name")
    return render(request, "site/admin.html", context)


@for_admins
def manage_account(request: HttpRequest, account: int, action: str) -> HttpResponseBase:
    user = get_object_or_404(User.objects.exclude(id=user_of(request).id), id=account)
    if action in ("export", "erase") and user.role != User.Role.STUDENT:
        raise PermissionDenied(gettext("That is only for students' accounts."))
    if action == "export":
        return download("student.json", records.export_student(user, user.enrolment_set.all()))

    def act() -> HttpResponse:
        if action == "reset":
            cards = [(user.name, user.username, users.reset_passwords([user])[0])]
            site = full_link(request, "/")
            return render(request, "students/cards.html", {"cards": cards, "site": site})
        if action == "erase":
            records.erase(user.enrolment_set.all())
        else:
            User.objects.filter(id=user.id).update(is_active=action == "enable")
            Token.objects.filter(conversation__user=user).delete()
        return redirect("admin")

    title, intro = {
        "reset": (gettext("Reset the password of"), gettext("The old password stops working.")),
        "erase": (
            gettext("Erase"),
            gettext("Their account and their work in every class go for good."),
        ),
        "disable": (gettext("Disable"), gettext("They can't sign in until you enable them again.")),
        "enable": (gettext("Enable"), gettext("They can sign in again.")),
    }[action]
    return confirm(request, act, title=f"{title} {user.name}?", intro=intro, submit=action.title())
