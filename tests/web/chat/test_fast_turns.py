import io

from tutorloop.web.chat import conversations, fast_turns


def test_a_turn_that_fails_in_any_way_is_left_whole_for_django_to_log(monkeypatch):
    monkeypatch.setattr(conversations, "open_with_token", lambda *_: 1 / 0)
    body = b'{"turn": 1, "text": "2"}'
    environ = {
        "PATH_INFO": "/api/conversations/abc/turns",
        "REQUEST_METHOD": "POST",
        "HTTP_AUTHORIZATION": "Bearer token",
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": io.BytesIO(body),
    }
    assert fast_turns.try_turn(environ) is None
    assert environ["wsgi.input"].read() == body
