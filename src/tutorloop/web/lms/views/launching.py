"""The pages that an LMS shows in its frame, where there may be no cookies.

They act on a signed launch or a ticket, never on a sign-in, so they need no CSRF token.
"""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from tutorloop.errors import InputError
from tutorloop.web.accounts import users
from tutorloop.web.accounts.views import start_session
from tutorloop.web.assignments import homework
from tutorloop.web.assignments.time_notices import time_allowed
from tutorloop.web.chat import conversations
from tutorloop.web.chat.views import chat
from tutorloop.web.core import sql, tickets
from tutorloop.web.core.environment import is_secure
from tutorloop.web.core.middleware import CONTENT_POLICY
from tutorloop.web.core.pages import full_link
from tutorloop.web.core.server_log import log
from tutorloop.web.courses import catalogue
from tutorloop.web.lms import linking, members
from tutorloop.web.lms.claims import Launch, role_of
from tutorloop.web.models import Assignment, Conversation, Enrolment, Link, Platform, User

View = Callable[..., HttpResponse]


def framed(view: View) -> View:
    """Lets any page frame a view, since an LMS's pages need not be at its issuer's address."""

    @csrf_exempt
    @xframe_options_exempt
    @wraps(view)
    def shown(request: HttpRequest, **named: str) -> HttpResponse:
        try:
            response = view(request, **named)
        except InputError as error:
            log.warning("A request from an LMS to %s was refused.", view.__name__)
            response = page(request, gettext("That didn't go through"), text=str(error))
            response.status_code = 403
        response["Content-Security-Policy"] = CONTENT_POLICY
        return response

    return shown


def page(request: HttpRequest, title: str, **context: Any) -> HttpResponse:
    return render(request, "lms/framed.html", {"framed": True, "title": title, **context})


def _ticket(request: HttpRequest, purpose: str) -> dict[str, Any]:
    """Spends the posted ticket, unless another site sent it to sign a visitor in as its own."""
    facts, key = None, request.POST.get("ticket", "")
    if request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin":
        facts = tickets.spend(purpose, key)
    if facts is None:
        fault = gettext("This link has been used or is too old. Open it again in your LMS.")
        raise InputError(fault)
    return facts


def _way_in(user: User, path: str) -> str:
    return tickets.issue("enter", {"user": user.id, "path": path}, settings.SESSION_COOKIE_AGE)


@require_safe
def keys(request: HttpRequest) -> HttpResponse:
    from tutorloop.web.lms.services import public_keys

    return JsonResponse(public_keys())


@framed
def login(request: HttpRequest) -> HttpResponse:
    from tutorloop.web.lms.launches import login_url

    given = (request.POST or request.GET).dict()
    return HttpResponseRedirect(login_url(given, full_link(request, reverse("lti-launch"))))


@require_POST
@framed
def launch(request: HttpRequest) -> HttpResponse:
    from tutorloop.web.lms.launches import verify

    platform, said = verify(request.POST.get("state", ""), request.POST.get("id_token", ""))
    if not (role := role_of(said.roles)):
        raise InputError(gettext("Only this course's students and teaching staff can open this."))
    link = linking.find(platform, said) if said.link and not said.linking else None
    if link is None and role != User.Role.TEACHER:
        raise InputError(gettext("A teacher has not chosen a lesson for this yet."))
    if link and role == User.Role.STUDENT:
        return _for_student(request, link, said)
    user = members.staff_account(platform.id, said.sub, said.full_name, role)
    users.refuse_if_disabled(user)
    return _for_staff(request, link, user, role) if link else _picker(request, platform, said, user)


def _for_student(request: HttpRequest, link: Link, said: Launch) -> HttpResponse:
    if link.context.classroom.archived:
        raise InputError(gettext("This class is archived."))
    enrolment = members.enrolment_of(link.context, said.sub, said.full_name)
    assignment = link.assignment
    if not assignment.is_quiz or enrolment.work.filter(assignment=assignment, counts=True).exists():
        return _chat(request, enrolment, assignment)
    timezone.activate(enrolment.classroom.time_zone)
    text, facts = gettext("You can take this quiz once, with no hints."), {"seat": enrolment.id}
    text = f"{text} {time_allowed(assignment, enrolment)}".strip()
    ticket = tickets.issue("start", facts | {"assignment": assignment.id})
    return page(request, assignment.title, text=text, start=ticket)


@require_POST
@framed
def start(request: HttpRequest) -> HttpResponse:
    facts = _ticket(request, "start")
    enrolment = Enrolment.objects.filter(id=facts["seat"], active=True).first()
    current = Assignment.objects.filter(classroom__archived=False)
    assignment = current.filter(id=facts["assignment"]).first()
    if not (enrolment and assignment):
        raise InputError(gettext("This isn't set for you."))
    return _chat(request, enrolment, assignment)


def _chat(request: HttpRequest, enrolment: Enrolment, assignment: Assignment) -> HttpResponse:
    if not homework.set_for(enrolment).filter(id=assignment.id).exists():
        raise InputError(gettext("This isn't set for you."))
    user = users.refuse_if_disabled(enrolment.user)
    conversation_id = homework.start(assignment, enrolment, time.time())
    with sql.writing(only=user.id):
        # No cookie names this sign-in. It only lets the token expire when it is left idle.
        (session := SessionStore()).create()
        token = conversations.issue_token(conversation_id, session.session_key)
        User.objects.filter(id=user.id).update(last_login=timezone.now())
        home = _way_in(user, "/")
    version = Conversation.objects.values_list("version", flat=True).get(id=conversation_id)
    opens = {"conversation": conversation_id, "token": token, "home": home, "framed": True}
    return chat.chat_page(request, catalogue.load(version), assignment.title, **opens)


def _for_staff(request: HttpRequest, link: Link, user: User, role: str) -> HttpResponse:
    members.appoint(link.context, user, role)
    path = reverse("assignment", args=[link.context_id, link.pk])
    text = gettext("Students who open this take it here, as a chat.")
    failing = link.unsentgrade_set.filter(tries__gt=0).count()
    home = _way_in(user, path)
    return page(request, link.assignment.title, text=text, failing=failing, home=home)


def _picker(request: HttpRequest, platform: Platform, said: Launch, user: User) -> HttpResponse:
    loaded = {row.slug: catalogue.load(row.version_id) for row in catalogue.offered_to(user)}
    courses = [(slug, c.title, [c.lessons[name] for name in c.order]) for slug, c in loaded.items()]
    facts = {"platform": platform.id, "user": user.id, "launch": msgspec.to_builtins(said)}
    ticket, home = tickets.issue("choose", facts, 3600), _way_in(user, reverse("courses"))
    return page(request, gettext("Choose a lesson"), courses=courses, choose=ticket, home=home)


@require_POST
@framed
def choose(request: HttpRequest) -> HttpResponse:
    from tutorloop.web.lms.launches import DeepLinkItem, deep_link

    facts = _ticket(request, "choose")
    platform, user = Platform.objects.get(id=facts["platform"]), User.objects.get(id=facts["user"])
    slug, _, name = request.POST.get("lesson", "").replace("\0", "").partition("/")
    offered = catalogue.offered_to(user).filter(slug=slug).first()
    if not (offered and (lesson := catalogue.load(offered.version_id).lessons.get(name))):
        raise InputError(gettext("That lesson is not in one of your courses."))
    said = msgspec.convert(facts["launch"], Launch)
    choice = linking.LessonChoice(slug, name, request.POST.get("grade") == "score")
    if not said.linking:
        linking.make(platform, said, choice)
        link = linking.find(platform, said)
        assert link
        return _for_staff(request, link, user, User.Role.TEACHER)
    if not is_secure(back := str(said.linking.get("deep_link_return_url"))):
        raise InputError(gettext("The LMS gave an address without HTTPS."))
    item = DeepLinkItem(lesson.title, full_link(request, reverse("lti-launch")), choice.as_custom())
    return page(request, lesson.title, back=back, answer=deep_link(platform, said, item))


@require_POST
@framed
def leave_frame(request: HttpRequest) -> HttpResponse:
    """Signs in, in a tab of its own, where cookies work. Pressing the button again goes home."""
    if request.user.is_authenticated and not tickets.read("enter", request.POST.get("ticket", "")):
        return HttpResponseRedirect("/")
    facts = _ticket(request, "enter")
    return start_session(
        request, users.refuse_if_disabled(get_object_or_404(User, id=facts["user"])), facts["path"]
    )
