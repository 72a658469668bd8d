"""An OpenID Connect provider on loopback: django-oauth-toolkit. Run it with a port and a client's
redirect address. Whoever is named in the X-Person header is signed in to it."""

import sys
from wsgiref.simple_server import make_server

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import include, path
from pylti1p3.dynamic_registration import generate_key_pair

port, back = int(sys.argv[1]), sys.argv[2]
apps = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions"]
settings.configure(
    SECRET_KEY="test",
    ALLOWED_HOSTS=["*"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[*apps, "oauth2_provider"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    MIDDLEWARE=[f"{__name__}.sign_in"],
    OAUTH2_PROVIDER={
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": generate_key_pair(2048)[0],
        "SCOPES": dict.fromkeys(("openid", "profile", "email"), ""),
        "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
    },
)
django.setup()

from django.contrib.auth.models import AnonymousUser, User  # noqa: E402
from django.utils import timezone  # noqa: E402
from oauth2_provider.models import Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402


def sign_in(handle):
    def signed_in(request):
        request.user, fields = AnonymousUser(), {"last_login": timezone.now()}
        if name := request.headers.get("X-Person"):
            request.user = User.objects.get_or_create(fields, username=name)[0]
        return handle(request)

    return signed_in


class Validator(OAuth2Validator):
    def get_additional_claims(self, request):
        name, _, doubt = request.user.username.partition("?")
        return {"name": name.title(), "email": f"{name}@school.test", "email_verified": not doubt}


urlpatterns = [path("", include("oauth2_provider.urls"))]
call_command("migrate", verbosity=0)
Application.objects.create(
    client_id="tutor",
    client_secret="secret",
    hash_client_secret=False,
    client_type="confidential",
    authorization_grant_type="authorization-code",
    algorithm="RS256",
    redirect_uris=back,
    skip_authorization=True,
)
with make_server("127.0.0.1", port, get_wsgi_application()) as server:
    print("ready", flush=True)
    server.serve_forever()
