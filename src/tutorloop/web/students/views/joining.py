"""Students joining a class by its code or its link."""

import re

from django import forms
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext, gettext_lazy

from tutorloop.errors import InputError
from tutorloop.web.accounts import throttle
from tutorloop.web.accounts.roles import user_of
from tutorloop.web.accounts.views import AccountForm, save_new, start_session
from tutorloop.web.core import sql
from tutorloop.web.core.pages import bound_if_posted, form_page
from tutorloop.web.core.passwords import keyed_digest
from tutorloop.web.models import Classroom, ClassSection, User
from tutorloop.web.students.roster import MAX_STUDENTS


class CodeForm(forms.Form):
    code = forms.CharField(
        label=gettext_lazy("Class code"),
        max_length=20,
        widget=forms.TextInput({"autocomplete": "off"}),
    )


def _proof(code: str) -> str:
    return keyed_digest("join", code)[:12]


def join_path(code: str) -> str:
    """Returns a class's link. It is too long to guess, so has no throttle for anyone to trip."""
    return reverse("join-class", args=[code, _proof(code)])


def _open_class(code: str) -> Classroom | None:
    joinable = Classroom.objects.filter(archived=False, code_expires__gt=timezone.now())
    return joinable.filter(code=code).first()


def invited_class(code: str, proof: str) -> Classroom | None:
    return _open_class(code) if constant_time_compare(proof, _proof(code)) else None


def enter_code(request: HttpRequest) -> HttpResponse:
    def act(form: CodeForm) -> HttpResponse:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
        throttle.check(request, "join", browser)
        if throttle.is_noisy(request, "join"):
            fault = gettext("Too many wrong codes from this network. Use your teacher's link.")
            raise InputError(fault)
        classroom = _open_class(re.sub(r"\W", "", form.cleaned_data["code"]).lower())
        if classroom is None:
            throttle.fail(request, "join", browser)
            fault = gettext("That code is wrong, or has expired. Check it with your teacher.")
            raise InputError(fault)
        return redirect(join_path(classroom.code))

    form = CodeForm(**bound_if_posted(request))
    return form_page(request, form, act, title=gettext("Join a class"), submit=gettext("Next"))


def join_class(request: HttpRequest, code: str, proof: str) -> HttpResponse:
    if not constant_time_compare(proof, _proof(code)):
        raise Http404
    if (classroom := _open_class(code)) is None:
        advice = gettext("This link has expired. Ask your teacher for a new one.")
        return render(request, "403.html", {"exception": advice}, status=403)
    known = request.user.is_authenticated
    form = (forms.Form if known else AccountForm)(**bound_if_posted(request))
    if classroom.sections.exists():
        sections = classroom.sections.all()
        form.fields["section"] = forms.ModelChoiceField(sections, label=gettext("Your section"))

    def act(form: forms.Form) -> HttpResponse:
        user = (
            form.unsaved(User.Role.STUDENT) if isinstance(form, AccountForm) else user_of(request)
        )
        if user.role != User.Role.STUDENT:
            raise InputError(gettext("You're signed in as staff. Sign out to join as a student."))
        section: ClassSection | None = form.cleaned_data.get("section")
        with sql.writing():
            if classroom.enrolments.count() >= MAX_STUDENTS:
                raise InputError(gettext("This class is full. Please tell your teacher."))
            if not known:
                save_new(user)
            # Or a second account would be a way to see a quiz before taking it.
            vetted = classroom.has_roster or classroom.assignments.exclude(kind="lessons").exists()
            enrolment, _ = classroom.enrolments.get_or_create(
                user=user, defaults={"name": user.name, "section": section, "approved": not vetted}
            )
        if not enrolment.active:
            fault = gettext("You were removed from this class. Your teacher can put you back.")
            raise InputError(fault)
        return start_session(request, user)

    title = gettext("Join {name}").format(name=classroom.name)
    return form_page(request, form, act, title=title, submit=gettext("Join"), or_sign_in=not known)
