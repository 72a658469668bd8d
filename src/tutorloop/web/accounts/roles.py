"""Keeps each page to the roles that may open it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext

from tutorloop.web.models import User

View = Callable[..., HttpResponseBase]


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def for_roles(*roles: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, **named: Any) -> HttpResponseBase:
            if user_of(request).role not in roles:
                raise PermissionDenied(gettext("Your account can't open this page."))
            return view(request, **named)

        return guarded

    return decorate


for_admins = for_roles("admin")
for_teachers = for_roles("admin", "teacher")
for_students = for_roles("student")
