"""The list of courses: starting, copying, uploading, downloading and trying one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.course.blocks import slug as slugify
from tutorloop.course.linking import version_of
from tutorloop.files.tables import to_bytes
from tutorloop.importers.banks import sheet
from tutorloop.importers.formats import format_list
from tutorloop.web.accounts.roles import for_teachers, user_of
from tutorloop.web.core import passwords
from tutorloop.web.core.pages import bound_if_posted, download, form_page
from tutorloop.web.courses import catalogue, uploads
from tutorloop.web.models import StoredCourse, User, Version


class UploadForm(forms.Form):
    file = forms.FileField()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        words = gettext(
            "A zip of a course's folder, one lesson's .md file, or any of these: {formats}."
        )
        self.fields["file"].help_text = words.format(formats=format_list())


def _may_change(user: User, course: StoredCourse) -> bool:
    return course.owner_id == user.id or (course.owner_id is None and user.role == User.Role.ADMIN)


def offered_course(request: HttpRequest, slug: str, *, changing: bool = False) -> StoredCourse:
    course = get_object_or_404(catalogue.offered_to(user_of(request)), slug=slug)
    if changing and not _may_change(user_of(request), course):
        fault = gettext("Only its owner can change this course. Make a copy of your own.")
        raise PermissionDenied(fault)
    return course


def _add(owner: User, name: str, version: str) -> str:
    slug = f"{slugify(name)[:80] or 'course'}-{passwords.random_code(6)}"
    return StoredCourse.objects.create(slug=slug, version_id=version, owner=owner).slug


class TitleForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("The course's title"), max_length=100)


@for_teachers
def new_course(request: HttpRequest) -> HttpResponse:
    def act(form: TitleForm) -> HttpResponse:
        title = " ".join(form.cleaned_data["title"].replace("<!--", "").split())
        files = {"course.md": f"---\ntitle: {title}\n---\n"}
        fields = {"title": title, "lessons": 0, "files": files, "media": {}}
        version = Version.objects.get_or_create(fields, id=version_of(files, {}))[0]
        return redirect("workspace", _add(user_of(request), title, version.id))

    form, title = TitleForm(**bound_if_posted(request)), gettext("Write a course")
    return form_page(request, form, act, title=title, submit=gettext("Start it"))


@require_POST
@for_teachers
def copy_course(request: HttpRequest, slug: str) -> HttpResponse:
    version = offered_course(request, slug).version
    news = gettext("This copy is yours. Give it its own name, under “Title and welcome”.")
    messages.success(request, news)
    return redirect("workspace", _add(user_of(request), version.title, version.id))


@for_teachers
def template(request: HttpRequest) -> HttpResponseBase:
    return download("questions.xlsx", to_bytes([*sheet.COLUMNS], sheet.EXAMPLES, ".xlsx"))


@for_teachers
def courses(request: HttpRequest) -> HttpResponse:
    user = user_of(request)

    def act(form: UploadForm) -> HttpResponse:
        upload = form.cleaned_data["file"]
        version, remarks = uploads.store_upload(upload, None)
        _add(user, upload.name.partition(".")[0], version)
        return _stored(request, gettext("The course is added."), remarks)

    editable = set(catalogue.editable_by(user).values_list("slug", flat=True))
    offered = catalogue.offered_to(user, unwritten=True)
    listed = [(course, _may_change(user, course), course.slug in editable) for course in offered]
    form = UploadForm(**bound_if_posted(request))
    context = {"courses": listed, "submit": gettext("Add it")}
    return form_page(request, form, act, template="courses/courses.html", **context)


@for_teachers
def update_course(request: HttpRequest, slug: str) -> HttpResponse:
    course = offered_course(request, slug, changing=True)

    def act(form: UploadForm) -> HttpResponse:
        version, remarks = uploads.store_upload(form.cleaned_data["file"], course.version_id)
        catalogue.release(course, version, user_of(request))
        news = gettext("It is updated. To fix past marks, regrade the question.")
        return _stored(request, news, remarks)

    intro = gettext(
        "Work that has begun keeps the version that it began with. One lesson's file replaces"
        " the lesson of the same name; a zip replaces them all."
    )
    title = gettext("Update {version}").format(version=course.version.title)
    form = UploadForm(**bound_if_posted(request))
    return form_page(request, form, act, title=title, intro=intro, submit=gettext("Upload"))


def _stored(request: HttpRequest, message: str, remarks: list[str]) -> HttpResponse:
    messages.success(request, message)
    if remarks:
        return render(request, "courses/remarks.html", {"remarks": remarks})
    return redirect("courses")


@for_teachers
def download_course(request: HttpRequest, slug: str) -> HttpResponseBase:
    return download(f"{slug}.zip", uploads.as_zip(offered_course(request, slug).version))
