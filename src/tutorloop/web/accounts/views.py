"""Signing in and out, and the ways to get an account: set-up and invitations."""

import re
import time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.password_validation import validate_password
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from tutorloop.errors import InputError
from tutorloop.web.accounts import throttle, users
from tutorloop.web.accounts.roles import user_of
from tutorloop.web.core import passwords, sql
from tutorloop.web.core.pages import bound_if_posted, confirm, form_page, redirect_within
from tutorloop.web.models import Staff, Token, User

SIGNED_OUT = "signed-out"  # a cookie, so that single sign-on asks who is there now
_PLAIN = {"autocapitalize": "none", "autocorrect": "off", "spellcheck": "false"}


def _password(label: Any, purpose: str, **more: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": purpose})
    return forms.CharField(label=label, widget=widget, max_length=200, strip=False, **more)


def _new_password(label: Any) -> forms.CharField:
    advice = gettext("At least 8 characters. A few words together work well.")
    return _password(label, "new-password", validators=[validate_password], help_text=advice)


class SignInForm(forms.Form):
    username = forms.CharField(
        max_length=40, widget=forms.TextInput({"autocomplete": "username", **_PLAIN})
    )
    password = _password(gettext_lazy("Password"), "current-password")


class AccountForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Your name"), max_length=100)
    username = forms.CharField(
        label=gettext_lazy("Choose a username"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "username", **_PLAIN}),
    )
    password = _new_password(gettext_lazy("Choose a password"))

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"].casefold()
        if not re.fullmatch(r"[\w.-]{2,40}", username):
            fault = gettext("Use letters, digits, dots and dashes, with no spaces.")
            raise forms.ValidationError(fault)
        return username

    def unsaved(self, role: str) -> User:
        """Builds the account without saving it, since hashing is too slow for a transaction."""
        typed = self.cleaned_data
        user = User(name=typed["name"], username=typed["username"], role=role)
        user.set_password(self.cleaned_data["password"])
        return user


class PasswordForm(forms.Form):
    old = _password(gettext_lazy("Your password now"), "current-password")
    new = _new_password(gettext_lazy("New password"))


def save_new(user: User) -> None:
    try:
        with sql.writing():
            user.save()
    except IntegrityError:
        fault = gettext("That username is taken. Choose another, or sign in if it's yours.")
        raise InputError(fault) from None


def start_session(request: HttpRequest, user: User, destination: str = "/") -> HttpResponse:
    with sql.writing(only=user.id):
        auth.login(request, user)
    request.session["seen"] = time.time()
    response = redirect_within(destination)
    if user.role != User.Role.STUDENT:
        # Tries from this browser are counted apart, so a class can't lock its teacher out.
        mark = passwords.keyed_digest("browser", user.username)
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(
            "browser", mark, 365 * 86400, secure=secure, httponly=True, samesite="Lax"
        )
    return response


def _verify(request: HttpRequest, username: str, password: str) -> User:
    mark = passwords.keyed_digest("browser", username)
    who = mark if constant_time_compare(request.COOKIES.get("browser", ""), mark) else username
    throttle.check(request, "sign-in", who)
    if re.fullmatch(r"\s*\w{4}-\w{4}-\w{4}\s*", password):  # from a card, however it was typed
        stored = User.objects.filter(username=username, password__startswith="card$")
        password = password.strip().lower() if stored.exists() else password
    user = auth.authenticate(request, username=username, password=password)
    if not isinstance(user, User):
        throttle.fail(request, "sign-in", who)
        fault = gettext("That username and password don't match. Your teacher can reset it.")
        raise InputError(fault)
    return user


def sign_in(request: HttpRequest) -> HttpResponse:
    def act(form: SignInForm) -> HttpResponse:
        typed = form.cleaned_data
        user = _verify(request, typed["username"].casefold(), typed["password"])
        return start_session(request, user, request.GET.get("next", "/"))

    form = SignInForm(**bound_if_posted(request))
    title = gettext("Sign in")
    return form_page(
        request, form, act, template="accounts/sign_in.html", title=title, submit=title
    )


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)  # its tokens go with the session
    response = redirect("home")
    if settings.SINGLE_SIGN_ON:
        response.set_cookie(SIGNED_OUT, "1", httponly=True, samesite="Lax")
    # An idle page keeps its student's unsent replies, and has cleared the rest itself.
    cleared = ['"cache"'] * request.is_secure() + ['"storage"'] * ("idle" not in request.POST)
    if cleared:
        response["Clear-Site-Data"] = ", ".join(cleared)
    return response


def link_key(request: HttpRequest) -> str:
    """Returns a key that stops another site from starting to link this account."""
    return passwords.keyed_digest("link", request.session.session_key or "")


@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    def act(form: PasswordForm) -> HttpResponse:
        user = _verify(request, user_of(request).username, form.cleaned_data["old"])
        user.set_password(form.cleaned_data["new"])
        user.save(update_fields=["password"])
        Token.objects.filter(conversation__user=user).delete()
        auth.update_session_auth_hash(request, user)
        news = gettext("Your password is changed, and other devices are signed out.")
        messages.success(request, news)
        return redirect("home")

    form = PasswordForm(**bound_if_posted(request))
    return form_page(
        request,
        form,
        act,
        template="accounts/password.html",
        link=link_key(request),
        title=gettext("Change your password"),
        submit=gettext("Change it"),
    )


def set_up(request: HttpRequest, key: str) -> HttpResponse:
    admins = User.objects.filter(role=User.Role.ADMIN)
    if not constant_time_compare(key, passwords.setup_key()) or admins.exists():
        raise Http404

    def act(form: AccountForm) -> HttpResponse:
        user = form.unsaved(User.Role.ADMIN)
        with sql.writing():
            if admins.exists():
                raise Http404
            save_new(user)
        return start_session(request, user)

    intro = gettext(
        "This first account can teach, invite other teachers and look after the server."
    )
    form = AccountForm(**bound_if_posted(request))
    return form_page(
        request, form, act, title=gettext("Welcome"), intro=intro, submit=gettext("Make my account")
    )


def accept_invitation(request: HttpRequest, key: str) -> HttpResponse:
    valid = users.invitation(key)
    invitation = get_object_or_404(valid.select_related("classroom"))
    classroom, teaches = invitation.classroom, invitation.role != User.Role.ASSISTANT

    def join(user: User) -> HttpResponse:
        if user.role == User.Role.STUDENT:
            raise InputError(
                gettext("A student's account can't be staff. Sign out, and open the link again.")
            )
        with sql.writing():
            sections = list(invitation.sections.all())
            if not valid.delete()[0]:
                raise Http404
            user.role = invitation.role if user.role == User.Role.ASSISTANT else user.role
            save_new(user)
            if classroom:
                fields = {"teaches": teaches, "whole_class": invitation.whole_class}
                post, made = Staff.objects.get_or_create(fields, classroom=classroom, user=user)
                post.sections.add(*sections if made else ())
        return start_session(request, user)

    title = gettext("Join as a teacher")
    if classroom:
        title = gettext("Join the staff of {name}").format(name=classroom.name)
    words: dict[str, Any] = {"title": title, "submit": gettext("Accept")}
    if request.user.is_authenticated:
        return confirm(request, lambda: join(user_of(request)), **words)
    form = AccountForm(**bound_if_posted(request))
    return form_page(
        request, form, lambda f: join(f.unsaved(invitation.role)), or_sign_in=True, **words
    )


@require_POST
def enter_demo(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    teacher = users.demo_teacher()
    post = Staff.objects.filter(user=teacher, classroom__simulated=True).first()
    return start_session(request, teacher, f"/classes/{post.classroom_id}/" if post else "/")
