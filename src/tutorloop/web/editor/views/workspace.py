"""A course's lessons, for those who write it, and publishing and going back."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from typing import Any, Concatenate

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from tutorloop.authoring import drafting
from tutorloop.course import language
from tutorloop.errors import InputError
from tutorloop.web.accounts.roles import View, for_teachers, user_of
from tutorloop.web.chat import language_model
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, confirm, form_page
from tutorloop.web.courses import catalogue
from tutorloop.web.editor import drafts
from tutorloop.web.editor.drafts import Workspace

MAX_DIFF = 3000  # lines of each file that are shown


def for_editors(view: Callable[Concatenate[HttpRequest, Workspace, ...], HttpResponseBase]) -> View:
    @for_teachers
    @wraps(view)
    def guarded(request: HttpRequest, slug: str, **named: Any) -> HttpResponseBase:
        get_object_or_404(catalogue.editable_by(user_of(request)), slug=slug)
        return view(request, Workspace(slug, user_of(request)), **named)

    return guarded


class LessonForm(forms.Form):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=100)
    quiz = forms.BooleanField(
        label=gettext_lazy("It is a quiz: one attempt each, and no hints"), required=False
    )
    notes = forms.CharField(
        label=gettext_lazy("Notes to draft it from"),
        required=False,
        max_length=drafting.MAX_NOTES,
        widget=forms.Textarea({"rows": 5}),
        help_text=gettext_lazy(
            "They go to the language model, which may take a minute or two. Leave this empty"
            " to write it yourself."
        ),
    )


@for_editors
def lessons(request: HttpRequest, space: Workspace) -> HttpResponse:
    def act(form: LessonForm) -> HttpResponse:
        title, body = " ".join(form.cleaned_data["title"].replace("<!--", "").split()), ""
        if notes := form.cleaned_data.get("notes"):
            text, faults = language_model.draft_for(space.user, notes)
            body = text.partition("\n---\n\n")[2]
            for fault in faults:
                messages.warning(request, gettext("Left out. {fault}").format(fault=fault))
        kind = "kind: quiz\n" * form.cleaned_data["quiz"]
        with sql.writing():
            file = Workspace(space.row.slug, space.user).add_lesson(
                title, f"---\ntitle: {title}\n{kind}---\n\n{body}"
            )
        return redirect("editor", space.row.slug, file)

    form, course = LessonForm(**bound_if_posted(request)), space.course()
    if not language_model.setup():
        del form.fields["notes"]
    names = dict.fromkeys([*space.order(course), *course.lessons])
    listed = [(course.lessons[name], course.lessons[name].file in space.drafts) for name in names]
    translated = language.FILE in space.files
    return form_page(
        request,
        form,
        act,
        template="editor/workspace.html",
        space=space,
        title=course.title,
        lessons=listed,
        translated=translated,
        submit=gettext("Start writing"),
    )


@require_POST
@for_editors
def arrange(request: HttpRequest, space: Workspace) -> HttpResponse:
    with sql.writing():
        space = Workspace(space.row.slug, space.user)
        order = space.order(space.course())
        if (name := request.POST.get("up")) in order[1:]:
            order.insert(order.index(name) - 1, order.pop(order.index(name)))
            space.reorder(order)
        elif "language" in request.POST:
            space.write(language.FILE, space.files.get(language.FILE, language.template()))
            return redirect("editor", space.row.slug, language.FILE)
        elif "settings" in request.POST:
            if "course.md" not in space.files:
                space.reorder(order)
            return redirect("editor", space.row.slug, "course.md")
    return redirect("workspace", space.row.slug)


@for_editors
def remove(request: HttpRequest, space: Workspace, file: str, action: str) -> HttpResponse:
    """Deletes a file, or takes it back to how it was published."""

    def act() -> HttpResponse:
        with sql.writing():
            fresh = Workspace(space.row.slug, space.user)
            course = fresh.course()
            text = None if action == "delete" else fresh.published.files.get(file)
            fresh.write(file, text)
            if text is None and drafts.is_lesson(file):
                order = fresh.order(course)
                fresh.reorder([name for name in order if course.lessons[name].file != file])
        return redirect("workspace", space.row.slug)

    if action == "delete":
        title = gettext("Delete {file}?")
        intro = gettext(
            "Students keep it until you publish. Changes to it that were never published are lost."
        )
    else:
        title = gettext("Discard the changes to {file}?")
        intro = gettext("Everyone's unpublished changes to it are lost.")
    return confirm(request, act, title=title.format(file=file), intro=intro, submit=action.title())


def _differences(
    old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yields each file that differs, with its lines, each after a sign: +, -, @ or a space."""
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            before, after = (files.get(name, "").splitlines() for files in (old, new))
            lines = difflib.unified_diff(before, after, n=2)
            yield name, [(line[0], line[1:]) for line in list(lines)[3:MAX_DIFF]]


class PublishForm(forms.Form):
    token = forms.CharField(widget=forms.HiddenInput)


@for_editors
def publish(request: HttpRequest, space: Workspace) -> HttpResponse:
    form, error = PublishForm(**bound_if_posted(request)), ""
    if form.is_valid():
        try:
            drafts.publish(space, form.cleaned_data["token"])
        except InputError as refusal:
            error, space = str(refusal), Workspace(space.row.slug, space.user)
        else:
            news = gettext(
                "Published. Students who are partway through keep the version that they began."
            )
            messages.success(request, news)
            return redirect("workspace", space.row.slug)
    published = space.published.files
    overtaken = [
        d.name for d in space.changed if d.basis != drafts.digest_of(published.get(d.name))
    ]
    context = {"space": space, "error": error, "overtaken": overtaken}
    context["differences"] = [*_differences(published, space.files)]
    return render(request, "editor/publish.html", context, status=400 if error else 200)


@require_safe
@for_editors
def versions(request: HttpRequest, space: Workspace) -> HttpResponse:
    releases = space.row.releases.select_related("by").order_by("-id")[:200]
    return render(request, "editor/versions.html", {"space": space, "releases": releases})


@for_editors
def compare(request: HttpRequest, space: Workspace, release: int) -> HttpResponse:
    found = get_object_or_404(space.row.releases.all(), id=release)
    if request.method == "POST":
        catalogue.release(space.row, found.version_id, space.user)
        news = gettext("That version is published again. Unpublished changes are kept.")
        messages.success(request, news)
        return redirect("versions", space.row.slug)
    differences = [*_differences(space.published.files, found.version.files)]
    context = {"space": space, "release": found, "differences": differences}
    return render(request, "editor/compare.html", context)
