"""Signing in through the school's OpenID Connect provider."""

from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import Resolver404, resolve, reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext
from django.views.decorators.http import require_safe

from tutorloop.errors import InputError
from tutorloop.web.accounts import users
from tutorloop.web.accounts.views import SIGNED_OUT, link_key, start_session
from tutorloop.web.core import passwords, sql
from tutorloop.web.core.pages import full_link
from tutorloop.web.core.server_log import log
from tutorloop.web.models import Enrolment, Identity, User
from tutorloop.web.students import records
from tutorloop.web.students.views.joining import invited_class


@cache
def provider() -> Any:
    from authlib.integrations.django_client import OAuth

    if not (given := settings.SINGLE_SIGN_ON):
        raise Http404
    options = {"scope": "openid profile email", "code_challenge_method": "S256"}
    return OAuth().register(
        "school",
        client_id=given["client"],
        client_secret=given["secret"],
        server_metadata_url=f"{given['issuer'].rstrip('/')}/.well-known/openid-configuration",
        client_kwargs=options | {"default_timeout": 10},
    )


def _refuse(request: HttpRequest, reason: str) -> HttpResponse:
    messages.error(request, reason)
    return redirect("sign-in")


@require_safe
def begin(request: HttpRequest) -> HttpResponse:
    client, link = provider(), request.GET.get("link", "")
    linking = request.user.is_authenticated and constant_time_compare(link, link_key(request))
    request.session["sso"] = {"next": request.GET.get("next", "/")[:500], "linking": linking}
    # The provider may still know the last person at this computer.
    afresh = {"prompt": "login"} if linking or request.COOKIES.get(SIGNED_OUT) else {}
    try:
        back = full_link(request, reverse("sso-return"))
        response: HttpResponse = client.authorize_redirect(request, back, **afresh)
    except (OSError, ValueError):
        log.exception("The single sign-on provider could not be reached.")
        return _refuse(request, gettext("Your school's sign-in can't be reached. Try again soon."))
    return response


@require_safe
def finish(request: HttpRequest) -> HttpResponse:
    client, asked = provider(), request.session.pop("sso", {})
    try:
        token = client.authorize_access_token(request, leeway=60)
        claims = token["userinfo"]
        if settings.SINGLE_SIGN_ON and settings.SINGLE_SIGN_ON["claim"] not in claims:
            offered = "userinfo_endpoint" in client.server_metadata
            more = client.userinfo(token=token) if offered else {}
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
    except Exception:  # the library's errors share no base
        log.exception("A single sign-on was refused.")
        return _refuse(request, gettext("Your school's sign-in didn't go through. Try again."))
    try:
        linking = request.user if asked.get("linking") else None
        user = _account(claims, asked.get("next", "/"), linking)
    except InputError as error:
        return _refuse(request, str(error))
    response = start_session(request, user, asked.get("next", "/"))
    response.delete_cookie(SIGNED_OUT)
    return response


def _account(claims: dict[str, Any], destination: str, linking: Any) -> User:
    """Finds the account, or makes one for someone who is on a roster or holds a link to join."""
    assert settings.SINGLE_SIGN_ON
    issuer, subject = f"sso {claims['iss']}", str(claims["sub"])
    login = str(claims.get(claim := settings.SINGLE_SIGN_ON["claim"], ""))
    if claim == "email" and claims.get("email_verified") is not True:
        login = ""
    with sql.writing():
        known = Identity.objects.filter(provider=issuer, subject=subject).first()
        if linking and known and known.user != linking:
            raise InputError(gettext("That school account is linked to another account here."))
        if linking and not known:
            known = linking.identities.create(provider=issuer, subject=subject)
        digest = passwords.keyed_digest("login", login.strip().casefold())
        enrolments = Enrolment.objects.filter(login_digest=digest, user__identities=None)
        role = _role_offered(destination) or ("student" if enrolments.exists() else None)
        if not (known or role):
            raise InputError(gettext("You're not in a class here yet. Join one with its code."))
        names = {subject: str(claims.get("name", ""))}
        user = users.for_identities(issuer, names, role or "")[subject]
        users.refuse_if_disabled(user)
        if user.role == User.Role.STUDENT:
            records.hand_over(enrolments, user)
    return user


def _role_offered(path: str) -> str | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None
    if match.url_name == "invitation" and users.invitation(match.kwargs["key"]).exists():
        return User.Role.ASSISTANT  # which can do nothing until the invitation is accepted
    joining = match.url_name == "join-class" and invited_class(**match.kwargs)
    return User.Role.STUDENT if joining else None
