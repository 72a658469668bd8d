"""Django's settings. `storage.prepare` makes the data folder and the secret that they need."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from tutorloop.web.core import environment, server_log

DATA = Path(os.environ.get("TUTORLOOP_DATA", "tutorloop-data"))
MEDIA, MODELS = DATA / "media", DATA / "models"
SECRET_KEY = os.environ.get("TUTORLOOP_SECRET", "")
DEMO = os.environ.get("TUTORLOOP_DEMO") == "1"

PUBLIC_URL = os.environ.get("TUTORLOOP_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = os.environ.get("TUTORLOOP_HOSTNAMES", "localhost,127.0.0.1,[::1]").split(",")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
# A month is too short for browsers' preload lists, so it can be undone.
SECURE_HSTS_SECONDS = 30 * 86400 if SECURE_SSL_REDIRECT else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # an LMS's window must hear that registration has ended
PROXIES = os.environ.get("TUTORLOOP_PROXIES", "127.0.0.1,::1").replace(",", " ").split()

METRICS_TOKEN = os.environ.get("TUTORLOOP_METRICS_TOKEN", "")
KEEP_DAYS = environment.amount("TUTORLOOP_KEEP_DAYS", 0, "days")
SINGLE_SIGN_ON = environment.single_sign_on()

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django_tasks_db",
    "tutorloop.web",
]
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["quick", "slow"]}}
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tutorloop.web.core.middleware.secure_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "tutorloop.web.core.middleware.limit_and_keep_alive",
]
ROOT_URLCONF = "tutorloop.web.urls"
_LOADER = "tutorloop.web.core.template_loader.Loader"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": sorted(Path(__file__).parent.glob("*/templates")),
        "OPTIONS": {
            "loaders": [("django.template.loaders.cached.Loader", [_LOADER])],
            "builtins": [
                "tutorloop.web.core.filters",
                "tutorloop.web.access",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
            ],
            "context_processors": [
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "tutorloop.web.access.template_context",
            ],
        },
    }
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = 4_000_000  # a roster, on its way from the preview
DATA_UPLOAD_MAX_NUMBER_FIELDS = 12_000
LOCALE_PATHS = [Path(folder)] if (folder := os.environ.get("TUTORLOOP_LOCALE")) else []
_TRANSLATED = [path.parts[-3] for folder in LOCALE_PATHS for path in folder.glob("*/*/django.mo")]
LANGUAGE_CODE = "en"
LANGUAGES = [(code.lower().replace("_", "-"), code) for code in ("en", *_TRANSLATED)]
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "web.User"
LOGIN_URL = "sign-in"
PASSWORD_HASHERS = [
    "tutorloop.web.core.passwords.Hasher",
    "tutorloop.web.core.passwords.CardHasher",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
SESSION_COOKIE_AGE = int(environment.amount("TUTORLOOP_IDLE_MINUTES", 30, "minutes") * 60)
SESSION_ENGINE = "tutorloop.web.core.sessions"
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
CSRF_COOKIE_AGE = None
CSRF_FAILURE_VIEW = "tutorloop.web.core.pages.stale_form"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

_URL = environment.database_url()
DATABASES = {"default": environment.postgresql(_URL) if _URL else environment.sqlite(DATA)}
LOGGING = server_log.CONFIGURATION
