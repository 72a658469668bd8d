"""The language model's client."""

from model_server import ModelServer

from tutorloop import llm


def test_the_client_speaks_the_chat_completions_protocol():
    with ModelServer("<think>48</think> Hello. ") as server:
        assert (
            llm.ServerModel("m", server.url, "key").chat([{"role": "user", "content": "é"}])
            == "Hello."
        )
    path, key, body = server.asked[0]
    assert (path, key, body["model"], body["top_p"]) == (
        "/v1/chat/completions",
        "Bearer key",
        "m",
        0.95,
    )
