"""The HTTP API."""

import msgspec
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from ninja import Body, NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.security import HttpBearer, django_auth

from tutorloop.dialogue import Plan
from tutorloop.display.render import render_maths
from tutorloop.errors import InputError
from tutorloop.marking.preview import preview
from tutorloop.web import models
from tutorloop.web.accounts.roles import user_of
from tutorloop.web.chat import conversations, guests, schemas
from tutorloop.web.chat.conversations import Snapshot
from tutorloop.web.core import sql
from tutorloop.web.core.refusals import Refusal, limit_rate
from tutorloop.web.core.server_log import log
from tutorloop.web.courses import catalogue

# A whole school may share one address.
NEW_CONVERSATIONS_PER_MINUTE = 5000

api = NinjaAPI(title="tutorloop", version="1", docs_url=None)
_PROBLEMS = dict.fromkeys((400, 401, 403, 413, 422, 503), schemas.Problem)


class ConversationToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Snapshot:
        assert request.resolver_match
        return conversations.open_with_token(request.resolver_match.kwargs["id"], token)


_TOKEN = ConversationToken()


class Request(HttpRequest):
    auth: Snapshot


def _json(content: object, status: int = 200) -> HttpResponse:
    """Makes a JSON response. A string is taken to be JSON already."""
    body = content if isinstance(content, str) else msgspec.json.encode(content)
    return HttpResponse(body, status=status, content_type="application/json")


@api.post(
    "/conversations",
    response={
        200: schemas.Begun,
        **_PROBLEMS,
        **dict.fromkeys((404, 429), schemas.Problem),
    },
)
def begin_conversation(request: HttpRequest, body: Body[schemas.NewConversation]) -> HttpResponse:
    """Start a conversation, and get the tutor's first messages."""
    busy = "Too many conversations were started from this address. Try again in a minute."
    limit_rate(f"begin:{request.META['REMOTE_ADDR']}", NEW_CONVERSATIONS_PER_MINUTE, busy)
    user = request.user
    teaches = user.is_authenticated and user.teaches
    own = teaches and catalogue.offered_to(user_of(request)).filter(slug=body.course).first()
    version, plan = (own.version_id, Plan()) if own else guests.offer(body.course)
    owner, session = (user.pk, request.session.session_key) if own else (None, None)
    catalogue.load(version)  # before the transaction, since the first time is slow
    with sql.writing(only=owner or 0):
        conversation_id, response = conversations.begin(body.course, version, plan, user=owner)
        token = conversations.issue_token(conversation_id, session)
        return _json({"id": conversation_id, "token": token, **response})


@api.post(
    "/conversations/{id}/token", auth=django_auth, response={200: schemas.NewToken, **_PROBLEMS}
)
def renew_token(request: HttpRequest, id: str) -> HttpResponse:
    """As the signed-in owner, get a new token. It lasts as long as the sign-in does."""
    with sql.writing(only=user_of(request).id):
        if not conversations.open_to(user_of(request).id).filter(id=id).exists():
            raise Refusal(401, "This conversation is not open to you.")
        return _json({"token": conversations.issue_token(id, request.session.session_key)})


@api.get("/conversations/{id}/news", auth=_TOKEN, response={200: schemas.News, **_PROBLEMS})
def read_news(request: Request, id: str) -> HttpResponse:
    """Whether a teacher has answered since the transcript was last fetched."""
    unread = models.Flag.objects.filter(work_id=id, unread=True).exists()
    return _json({"unread": unread, "awaiting": conversations.is_awaiting(request.auth)})


@api.post(
    "/conversations/{id}/turns",
    auth=_TOKEN,
    response={200: schemas.Response, 409: schemas.Problem, **_PROBLEMS},
)
def take_turn(request: Request, id: str, body: Body[schemas.NewTurn]) -> HttpResponse:
    """Reply, and get the tutor's new messages.

    It is safe to send again: an old turn with the same text replays its response. Any other
    mismatch gets 409.
    """
    return _json(conversations.take_turn(request.auth, body.turn, body.text, body.lesson))


@api.get("/conversations/{id}", auth=_TOKEN, response={200: schemas.Transcript, **_PROBLEMS})
def read_conversation(request: Request, id: str) -> HttpResponse:
    """Get the whole transcript."""
    return _json(conversations.transcript(request.auth))


@api.post(
    "/conversations/{id}/preview", auth=_TOKEN, response={200: schemas.MathsPreview, **_PROBLEMS}
)
def preview_reply(request: Request, id: str, body: Body[schemas.ReplyDraft]) -> HttpResponse:
    """See how a maths reply would be read. The key is not consulted, and nothing is stored."""
    readings, problem = preview(body.text)
    return _json({"readings": [render_maths(latex).html for latex in readings], "problem": problem})


def _problem(request: HttpRequest, error: object) -> HttpResponse:
    if isinstance(error, Refusal):
        status, detail = error.status, error.detail
    elif isinstance(error, ValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors)
        status, detail = 422, " ".join(faults)
    elif isinstance(error, InputError):
        status, detail = 422, str(error)
    elif isinstance(error, AuthenticationError):
        status, detail = 401, "Send the token as “Authorization: Bearer …”, or sign in to get one."
    elif isinstance(error, OperationalError | InterfaceError):
        log.error("The database refused a request.", exc_info=error)
        status, detail = 503, "The server can't save just now. Nothing was lost; send it again."
    elif isinstance(error, HttpError) and error.status_code == 403:
        status, detail = 403, "Send the page's CSRF token as X-CSRFToken."
    else:
        status, detail = 400, "The request's body is not JSON."
    return _json({"detail": detail}, status)


_INPUT_ERRORS = (Refusal, ValidationError, InputError, AuthenticationError, HttpError)
for _kind in (*_INPUT_ERRORS, OperationalError, InterfaceError):
    api.add_exception_handler(_kind, _problem)
