"""Answers an ordinary turn without Django's request machinery, which costs as much as the turn.

Whatever is not a plain success is left to `api.take_turn`, which explains or logs it. Nothing
has been stored by then, and a turn is safe to take twice.
"""

import io
import re
from typing import Any

from tutorloop.web.chat import conversations
from tutorloop.web.chat.schemas import NewTurn
from tutorloop.web.core import turn_order
from tutorloop.web.core.middleware import HEADERS

RESPONSE_HEADERS = [("Content-Type", "application/json"), *HEADERS.items()]
_PATH = re.compile(r"/api/conversations/(\w+)/turns")


def try_turn(environ: dict[str, Any]) -> bytes | None:
    found = _PATH.fullmatch(environ["PATH_INFO"])
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    length = environ.get("CONTENT_LENGTH", "")
    if not (found and scheme == "Bearer" and environ["REQUEST_METHOD"] == "POST"):
        return None
    if not (length.isdecimal() and len(length) < 5):
        return None
    body = environ["wsgi.input"].read(int(length))
    try:
        turn = NewTurn.model_validate_json(body)
        with turn_order.in_order():
            snapshot = conversations.open_with_token(found[1], token)
            return conversations.take_turn(snapshot, turn.turn, turn.text, turn.lesson).encode()
    except Exception:
        environ["wsgi.input"] = io.BytesIO(body)
        return None
