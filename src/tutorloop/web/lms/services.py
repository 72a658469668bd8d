"""Our key, and the calls that we make to an LMS."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache as once
from typing import Any, Final

import msgspec
import requests
from django.core.cache import cache
from pylti1p3.contrib.django.service_connector import DjangoServiceConnector
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.registration import Registration

from tutorloop.errors import InputError
from tutorloop.web.core.environment import is_secure
from tutorloop.web.models import Platform, Setting

SECONDS = 10
SCORES: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"


class LmsError(InputError):
    def __init__(self, message: str, *, down: bool) -> None:
        super().__init__(message)
        self.down = down  # so other calls would fail too


class LmsSession(requests.Session):
    """Calls an LMS, with no redirects, and only over HTTPS unless it is on this machine."""

    def __init__(self, known_url: str) -> None:
        super().__init__()
        self.schemes = ("https:", "http:") if known_url.startswith("http:") else ("https:",)
        self.max_redirects = 0
        self.headers["User-Agent"] = "tutorloop"

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        if not (request.url and is_secure(request.url) and request.url.startswith(self.schemes)):
            raise LmsError("The LMS gave an address without HTTPS.", down=False)
        options["timeout"] = SECONDS
        return super().send(request, **options)


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Turns whatever goes wrong in a call to an LMS into a message for a teacher."""
    try:
        yield
    except InputError:
        raise
    except LtiServiceException as error:
        status, signing_in = error.response.status_code, "access token" in str(error)
        if status == 401:
            cache.clear()  # of a token that it no longer honours
        said = "did not accept our key" if signing_in else "refused"
        said = "is having trouble" if status >= 500 else said
        down = signing_in or status >= 500 or status in (401, 429)
        raise LmsError(f"The LMS {said} (HTTP {status}).", down=down) from None
    except (requests.ConnectionError, requests.Timeout):
        raise LmsError("The LMS could not be reached.", down=True) from None
    except (LtiException, OSError, AssertionError, LookupError, TypeError, ValueError):
        raise LmsError("The LMS's answer could not be read.", down=False) from None


@once
def _key_pair() -> tuple[str, str]:
    def make() -> str:
        return msgspec.json.encode(generate_key_pair(2048)).decode()

    stored = Setting.objects.get_or_create({"value": make}, name="lti key")[0]
    return msgspec.json.decode(stored.value, type=tuple[str, str])


def public_keys() -> dict[str, object]:
    return {"keys": [Registration.get_jwk(_key_pair()[1])]}


def registration_of(platform: Platform) -> Registration:
    found = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    found.set_auth_token_url(platform.token_url).set_auth_audience(platform.audience)
    return found.set_tool_private_key(_key_pair()[0]).set_tool_public_key(_key_pair()[1])


class Connector(DjangoServiceConnector):
    def __init__(self, platform: Platform) -> None:
        super().__init__(registration_of(platform), LmsSession(platform.token_url))
        self.platform = platform

    def _get_cache_key(self, scope_key: str) -> str:
        # The library's own is by issuer, which every school on Canvas shares.
        return f"lti-token-{self.platform.id}-{scope_key}"


def keys_of(platform: Platform, wanted: object = None) -> Any:
    """Returns the LMS's public keys, and fetches them again if the `wanted` one is new."""
    name = f"lti-keys-{platform.id}"
    found = cache.get(name)
    unseen = found and all(key.get("kid") != wanted for key in found["keys"])
    if not found or (unseen and cache.add(f"{name}-asked", True, SECONDS)):
        with explaining_errors(), LmsSession(platform.keys_url) as http:
            if not (response := http.get(platform.keys_url)).ok:
                raise LtiServiceException("", response)
            found = {"keys": [dict(key) for key in response.json()["keys"]]}
        cache.set(name, found, 3600)
    return found
