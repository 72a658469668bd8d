"""Dynamic registration, in which an LMS and we exchange addresses."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.utils.translation import gettext
from pylti1p3.dynamic_registration import DynamicRegistration

from tutorloop.errors import InputError
from tutorloop.web.lms import services

_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLACES = {"canvas": ["assignment_selection", "link_selection"]}


class Registration(DynamicRegistration):
    client_name = "tutorloop"

    def __init__(self, address: str, token: str, url_of: Callable[[str], str]) -> None:
        self.address, self.token, self.url_of, self.family = address, token, url_of, ""

    def get_request_session(self) -> services.LmsSession:
        http = services.LmsSession(self.address)
        if self.token:  # Canvas wants it for its configuration too
            http.headers["Authorization"] = f"Bearer {self.token}"
        return http

    def get_openid_configuration_endpoint(self) -> str:
        return self.address

    def get_registration_token(self) -> Any:
        return self.token or None

    def get_openid_configuration(self) -> dict[str, Any]:
        found = super().get_openid_configuration()
        # Or one LMS could register itself as another.
        if urlsplit(found["issuer"]).netloc != urlsplit(self.address).netloc:
            if not _both_canvas(found["issuer"], self.address):
                raise InputError(gettext("The LMS's issuer is not at its address. Add it by hand."))
        about = found["https://purl.imsglobal.org/spec/lti-platform-configuration"]
        self.family = about.get("product_family_code", "")
        return found

    def lti_registration_data(self) -> dict[str, Any]:
        launch = self.url_of("lti-launch")
        picking: dict[str, object] = {"type": "LtiDeepLinkingRequest", "target_link_uri": launch}
        picking |= {"placements": _PLACES[self.family]} if self.family in _PLACES else {}
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "client_name": self.client_name,
            "initiate_login_uri": self.url_of("lti-login"),
            "redirect_uris": [launch],
            "jwks_uri": self.url_of("lti-keys"),
            "token_endpoint_auth_method": "private_key_jwt",
            "scope": f"{services.SCORES} {services.MEMBERS}",
            _TOOL: {
                "domain": urlsplit(launch).netloc,
                "target_link_uri": launch,
                "claims": ["iss", "sub", "name", "given_name", "family_name"],
                "messages": [picking | {"label": self.client_name}],
                "https://canvas.instructure.com/lti/privacy_level": "name_only",
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> dict[str, Any]:
        """Returns the fields of the admin's form. An LMS may add deployments later."""
        return {
            "name": urlsplit(self.address).hostname,
            "issuer": openid_configuration["issuer"],
            "client_id": openid_registration["client_id"],
            "login_url": openid_configuration["authorization_endpoint"],
            "token_url": openid_configuration["token_endpoint"],
            "keys_url": openid_configuration["jwks_uri"],
            "enabled": True,
        }


def _both_canvas(*urls: str) -> bool:
    """Says whether both are on hosted Canvas, which has one issuer for every school."""
    return all((urlsplit(url).hostname or "").endswith(".instructure.com") for url in urls)
