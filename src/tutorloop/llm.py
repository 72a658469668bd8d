"""Talks to a language model: an OpenAI-compatible server, or a local one with the ml extra."""

import json
import os
import threading
import time
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from tutorloop.errors import InputError

Message = dict[str, str]  # role and content
TEMPERATURE, TOP_P = 0.7, 0.95
_MAX_BYTES = 200_000
_BAD_REPLY = (OSError, HTTPException, ValueError, LookupError, TypeError, RecursionError)


class Unavailable(InputError):
    """The model refused, timed out, was over a limit or said nothing."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def __hash__(self) -> int: ...

    def chat(
        self, messages: Sequence[Message], tokens: int = 120, temperature: float = TEMPERATURE
    ) -> str: ...


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects, so that students' words and the key go only where the operator said."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@dataclass(frozen=True)
class ServerModel:
    name: str
    url: str  # up to and including /v1
    key: str = ""
    seconds: float = 10

    def chat(
        self, messages: Sequence[Message], tokens: int = 120, temperature: float = TEMPERATURE
    ) -> str:
        body = {"model": self.name, "messages": messages, "max_tokens": tokens}
        body |= {"temperature": temperature, "top_p": TOP_P}
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        url = f"{self.url.rstrip('/')}/chat/completions"
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        opener = urllib.request.build_opener(_NoRedirects)
        deadline, data = time.monotonic() + self.seconds, b""
        try:
            with opener.open(request, timeout=self.seconds) as response:
                while part := response.read1(65536):
                    data += part
                    if len(data) > _MAX_BYTES or time.monotonic() > deadline:
                        raise TimeoutError("its reply went on too long")
            text = json.loads(data)["choices"][0]["message"]["content"]
        except _BAD_REPLY as error:
            raise Unavailable(f"The model at {self.url} gave no reply: {error}.") from None
        return _said(text.rpartition("</think>")[2] if isinstance(text, str) else "")


def _said(text: str) -> str:
    if not text.strip():
        raise Unavailable("The model gave an empty reply.")
    return text.strip()


@cache
def load_local(name: str) -> tuple[Any, Any]:
    """Loads a model and its tokenizer, from a name on the hub, a folder or an adapter's folder."""
    if not all(map(find_spec, ("torch", "transformers", "peft"))):
        raise Unavailable('A local model needs the ml extra. Install it with: pip install ".[ml]"')
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import torch
    import transformers

    transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        if Path(name, "adapter_config.json").is_file():
            from peft import AutoPeftModelForCausalLM

            adapted = AutoPeftModelForCausalLM.from_pretrained(name, dtype=torch.float32)
            model = adapted.merge_and_unload()
        else:
            model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise Unavailable(f"The model {name} can't be loaded: {reason}") from None
    return model.to("cuda" if torch.cuda.is_available() else "cpu").eval(), tokenizer


_GENERATING = threading.Lock()


@dataclass(frozen=True)
class LocalModel:
    name: str
    seconds: float = 10

    def chat(
        self, messages: Sequence[Message], tokens: int = 120, temperature: float = TEMPERATURE
    ) -> str:
        if not _GENERATING.acquire(timeout=self.seconds / 4):
            raise Unavailable("The model is busy.")
        try:
            model, tokenizer = load_local(self.name)
            prompt = tokenizer.apply_chat_template(
                list(messages), add_generation_prompt=True, return_tensors="pt", return_dict=True
            )
            sampling = {"temperature": temperature, "top_p": TOP_P} if temperature else {}
            start = time.monotonic()
            made = model.generate(
                **prompt.to(model.device),
                max_new_tokens=tokens,
                do_sample=bool(temperature),
                max_time=self.seconds,
                **sampling,
            )
        finally:
            _GENERATING.release()
        if time.monotonic() - start > self.seconds:
            raise Unavailable("The model took too long.")
        new_tokens = made[0, prompt["input_ids"].shape[1] :]
        return _said(tokenizer.decode(new_tokens, skip_special_tokens=True))


def open_model(name: str, url: str = "", seconds: float = 10) -> Model:
    if not url:
        return LocalModel(name, seconds)
    if urlsplit(url).scheme not in ("http", "https"):
        fix = "Write it like http://127.0.0.1:11434/v1"
        raise InputError(f"“{url}” is not a model server's address. {fix}")
    return ServerModel(name, url, os.environ.get("TUTORLOOP_LLM_KEY", ""), seconds)


def setting(name: str, default: int) -> int:
    value = os.environ.get(name, str(default))
    if not value.isdecimal():
        raise InputError(f"{name} is “{value}”. Give a whole number, like {default}.")
    return int(value)


def configured(seconds: int = 0) -> Model | None:
    """Returns the model that the operator named in the environment, or None."""
    name, url = (os.environ.get(key, "") for key in ("TUTORLOOP_LLM_MODEL", "TUTORLOOP_LLM_URL"))
    if url and not name:
        raise InputError(
            "TUTORLOOP_LLM_URL is set, so set TUTORLOOP_LLM_MODEL to the model's name."
        )
    if not name:
        return None
    return open_model(name, url, max(seconds, setting("TUTORLOOP_LLM_SECONDS", 10)))


def slots() -> int:
    """Returns how many calls a web process may have under way."""
    return setting("TUTORLOOP_LLM_SLOTS", 4) if configured() else 0


def is_capable() -> bool:
    """Says whether the operator trusts the model to converse, rather than only to reword."""
    return os.environ.get("TUTORLOOP_LLM_CAPABLE", "").lower() in ("1", "yes", "true")
