"""The parts of an LMS's messages that we use. Nothing else of them is kept."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

_CLAIM = "https://purl.imsglobal.org/spec/{}/claim/{}".format
_CONTEXT_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"

Id = Annotated[str, Meta(min_length=1, max_length=255, pattern="^[^\x00]*$")]
Text = Annotated[str, Meta(pattern="^[^\x00]*$")]


class Person(Struct, kw_only=True):
    name: Text | None = None
    given_name: Text | None = None
    family_name: Text | None = None

    @property
    def full_name(self) -> str:
        parts = [self.name] if self.name else [self.given_name, self.family_name]
        return " ".join(" ".join(filter(None, parts)).split())[:100]


class Member(Person):
    user_id: Id | int
    roles: list[str]
    status: str = "Active"


class Named(Struct):
    id: Id | int
    title: Text | None = None


class Grades(Struct):
    scope: list[str] = []
    lineitem: Text | None = None


class Roster(Struct):
    context_memberships_url: Text = ""


class Launch(Person, kw_only=True):
    iss: str
    aud: str | list[str]
    azp: str = ""
    sub: Id
    nonce: str
    deployment: Id = field(name=_CLAIM("lti", "deployment_id"))
    roles: list[str] = field(name=_CLAIM("lti", "roles"))
    context: Named = field(name=_CLAIM("lti", "context"))
    link: Named | None = field(default=None, name=_CLAIM("lti", "resource_link"))
    custom: dict[str, Any] | None = field(default=None, name=_CLAIM("lti", "custom"))
    grades: Grades | None = field(default=None, name=_CLAIM("lti-ags", "endpoint"))
    roster: Roster | None = field(default=None, name=_CLAIM("lti-nrps", "namesroleservice"))
    linking: dict[str, Any] | None = field(
        default=None, name=_CLAIM("lti-dl", "deep_linking_settings")
    )

    @property
    def client(self) -> str:
        """Whom the token is for. With several audiences, it must say which."""
        audiences = [self.aud] if isinstance(self.aud, str) else self.aud
        named = self.azp or (audiences[0] if len(audiences) == 1 else "")
        return named if named in audiences else ""


def role_of(roles: list[str]) -> str | None:
    """Picks our role from the course's roles alone, since a teacher elsewhere may study here."""
    own = {role.removeprefix(_CONTEXT_ROLE).lstrip("#/") for role in roles}
    if any(role.startswith("Instructor#TeachingAssistant") for role in own):
        return "assistant"
    if own & {"Instructor", "Administrator"}:
        return "teacher"
    return "student" if "Learner" in own else None
