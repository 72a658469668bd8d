"""The home page, the courses, and the admin's page."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from tutorloop.course.blocks import slug as slugify
from tutorloop.dialogue import Plan
from tutorloop.web import (
    accounts,
    catalogue,
    conversations,
    guests,
    jobs,
    labels,
    passwords,
    records,
    uploads,
)
from tutorloop.web.access import for_admins, for_teachers, user_of
from tutorloop.web.models import Course, Staff, Token, User
from tutorloop.web.views import learning
from tutorloop.web.views.joining import full_link
from tutorloop.web.views.shared import confirm, download, form_page, posted


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        courses = guests.open_courses().order_by("version__title")
        context = {"courses": courses.values("slug", "version__title"), "demo": settings.DEMO}
        return render(request, "home.html", {**context, "unused": not User.objects.exists()})
    if request.user.role == User.Role.STUDENT:
        return learning.home(request)
    posts = Staff.objects.filter(user=request.user).select_related("classroom")
    classes = [post.classroom for post in posts.order_by("classroom__archived", "-classroom_id")]
    return render(request, "classes.html", {"classes": classes})


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="A zip of the course's folder, one lesson's .md file, or an OATutor archive."
    )


def _may_change(user: User, course: Course) -> bool:
    return course.owner_id == user.id or (course.owner_id is None and user.role == User.Role.ADMIN)


def _course(request: HttpRequest, slug: str, *, changing: bool = False) -> Course:
    course = get_object_or_404(catalogue.offered_to(user_of(request)), slug=slug)
    if changing and not _may_change(user_of(request), course):
        raise PermissionDenied(
            "Only its owner can change this course. Download it to make your own."
        )
    return course


@for_teachers
def courses(request: HttpRequest) -> HttpResponse:
    user = user_of(request)

    def act(form: UploadForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        name = slugify(upload.name.partition(".")[0])[:80] or "course"
        version, remarks = uploads.store_upload(upload, None)
        Course.objects.create(slug=f"{name}-{passwords.code(6)}", version_id=version, owner=user)
        return _stored(request, "The course is added.", remarks)

    listed = [(course, _may_change(user, course)) for course in catalogue.offered_to(user)]
    form = UploadForm(**posted(request))
    return form_page(request, form, act, template="courses.html", courses=listed, submit="Add it")


@for_teachers
def update_course(request: HttpRequest, slug: str) -> HttpResponse:
    course = _course(request, slug, changing=True)

    def act(form: UploadForm) -> HttpResponse:
        version, remarks = uploads.store_upload(form.cleaned_data["file"], course.version_id)
        Course.objects.filter(slug=slug).update(version=version, uploaded=True)
        labels.refit_classes(course.classroom_set.all())
        return _stored(request, "It is updated. To fix past marks, regrade the question.", remarks)

    intro = "Work that has begun keeps the version that it began with. One lesson's file replaces"
    intro += " the lesson of the same name; a zip replaces them all."
    title, form = f"Update {course.version.title}", UploadForm(**posted(request))
    return form_page(request, form, act, title=title, intro=intro, submit="Upload")


def _stored(request: HttpRequest, message: str, remarks: list[str]) -> HttpResponse:
    messages.success(request, message)
    return render(request, "remarks.html", {"remarks": remarks}) if remarks else redirect("courses")


@for_teachers
def download_course(request: HttpRequest, slug: str) -> HttpResponseBase:
    return download(f"{slug}.zip", uploads.as_zip(_course(request, slug).version))


@require_POST
@for_teachers
def set_guests(request: HttpRequest, slug: str) -> HttpResponse:
    guests.allow(_course(request, slug, changing=True).slug, request.POST.get("guests") == "on")
    return redirect("courses")


@require_POST
@for_teachers
def try_course(request: HttpRequest, slug: str) -> HttpResponse:
    version = _course(request, slug).version_id
    return redirect("chat", conversations.begin(slug, version, Plan(), user=user_of(request).id)[0])


@for_admins
def administer(request: HttpRequest) -> HttpResponse:
    from tutorloop.marking.freetext.reading import MINILM

    context: dict[str, object] = {"public_url": settings.PUBLIC_URL, "embeds": MINILM.present}
    context["failed"] = jobs.failures()
    if request.method == "POST":
        context["link"] = full_link(
            request, reverse("invitation", args=[accounts.invite("teacher")])
        )
    if username := request.GET.get("username", "").strip().casefold():
        context["found"] = User.objects.filter(username=username).first()
    context["staff"] = User.objects.exclude(role=User.Role.STUDENT).order_by("name")
    return render(request, "admin.html", context)


@for_admins
def manage_account(request: HttpRequest, account: int, action: str) -> HttpResponseBase:
    user = get_object_or_404(User.objects.exclude(id=user_of(request).id), id=account)
    if action in ("export", "erase") and user.role != User.Role.STUDENT:
        raise PermissionDenied("That is only for students' accounts.")
    if action == "export":
        return download("student.json", records.export_student(user, user.enrolment_set.all()))

    def act() -> HttpResponse:
        if action == "reset":
            cards = [(user.name, user.username, accounts.reset_passwords([user])[0])]
            return render(request, "cards.html", {"cards": cards, "site": full_link(request, "/")})
        if action == "erase":
            records.erase(user.enrolment_set.all())
        else:
            User.objects.filter(id=user.id).update(is_active=action == "enable")
            Token.objects.filter(conversation__user=user).delete()
        return redirect("admin")

    title, intro = {
        "reset": ("Reset the password of", "The old password stops working."),
        "erase": ("Erase", "Their account and their work in every class go for good."),
        "disable": ("Disable", "They can't sign in until you enable them again."),
        "enable": ("Enable", "They can sign in again."),
    }[action]
    return confirm(request, act, title=f"{title} {user.name}?", intro=intro, submit=action.title())
