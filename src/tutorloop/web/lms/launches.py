"""Checks a launch, which is an LMS's signed word on who has come and from where.

A frame may be denied cookies, so the state is signed instead of being kept in one.
"""

import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec
from django.core import signing
from django.utils.translation import gettext
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException
from pylti1p3.lineitem import LineItem
from pylti1p3.message_launch import MessageLaunch

from tutorloop.errors import InputError
from tutorloop.web.core import tickets
from tutorloop.web.lms import services
from tutorloop.web.lms.claims import Launch
from tutorloop.web.models import Platform

LIFE = 600  # seconds, from the start of a launch to its end


class _Token(MessageLaunch[Any, Any, Any, Any]):
    """The library's checks of a token, without its sessions and cookies."""

    def __init__(self, platform: Platform, token: str) -> None:
        super().__init__(None, None, session_service=self, cookie_service=self)
        self.token, self.platform = token, platform
        self._registration = services.registration_of(platform)
        # The LMS's clock may be a little ahead of ours.
        options: Any = {"verify_aud": False, "verify_iat": False, "require": ["exp", "iat"]}
        self.set_auto_validation(False).set_jwt_verify_options(options)

    def _get_request_param(self, key: str) -> str:
        return self.token

    def claims(self) -> Any:
        self.validate_jwt_format()
        assert self._registration
        keys = services.keys_of(self.platform, self._jwt["header"].get("kid"))
        self._registration.set_key_set(keys)
        return self.validate_jwt_signature().validate_message().get_launch_data()


def login_url(given: Mapping[str, Any], redirect_uri: str) -> str:
    """Returns the LMS's address that the browser must visit to get a launch."""
    known = Platform.objects.filter(enabled=True, issuer=given.get("iss", "").replace("\0", ""))
    found = [p for p in known if given.get("client_id", p.client_id) == p.client_id]
    if len(found) != 1:
        raise InputError(gettext("This LMS is not registered with tutorloop. Tell your IT staff."))
    platform, nonce = found[0], secrets.token_urlsafe(24)
    query = {name: given[name] for name in ("login_hint", "lti_message_hint") if name in given}
    query |= {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
    query |= {"prompt": "none", "client_id": platform.client_id, "redirect_uri": redirect_uri}
    query |= {"state": signing.dumps([platform.id, nonce], salt="launch"), "nonce": nonce}
    return platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query)


def verify(state: str, token: str) -> tuple[Platform, Launch]:
    stale = InputError(gettext("This link has been used or is too old. Open it again in your LMS."))
    try:
        number, nonce = signing.loads(state, salt="launch", max_age=LIFE)
        platform = Platform.objects.get(id=number, enabled=True)
    except (signing.BadSignature, Platform.DoesNotExist):
        raise stale from None
    try:
        launch = msgspec.convert(_Token(platform, token).claims(), Launch)
    except (LtiException, ValueError, TypeError, AttributeError) as error:
        refusal = gettext("The LMS's launch was refused: {reason}")
        raise InputError(refusal.format(reason=str(error)[:200])) from None
    allowed = platform.deployments.split() or [launch.deployment]
    ours = (launch.iss, launch.client) == (platform.issuer, platform.client_id)
    if not ours or launch.deployment not in allowed:
        raise InputError(gettext("The launch has another issuer, client or deployment than ours."))
    if launch.nonce != nonce or not tickets.first_use("nonce", nonce, 2 * LIFE):
        raise stale
    return platform, launch


class DeepLinkItem(NamedTuple):
    title: str
    url: str
    custom: dict[str, str]


def deep_link(platform: Platform, launch: Launch, item: DeepLinkItem) -> str:
    """Returns the signed answer to an LMS that asked what to link to."""
    resource = DeepLinkResource().set_title(item.title).set_url(item.url)
    resource.set_custom_params(item.custom)
    resource.set_lineitem(LineItem().set_score_maximum(100).set_label(item.title))
    asked: Any = launch.linking
    linker: Any = DeepLink(services.registration_of(platform), launch.deployment, asked)
    message = linker.get_message_jwt([resource])
    return str(linker.encode_jwt({claim: v for claim, v in message.items() if v is not None}))
