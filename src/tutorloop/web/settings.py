"""Django's settings. `server.prepare` makes the data folder and the secret that they need."""

import os
from pathlib import Path

DATA = Path(os.environ.get("TUTORLOOP_DATA", "tutorloop-data"))
MEDIA = DATA / "media"
SECRET_KEY = os.environ.get("TUTORLOOP_SECRET", "")
ALLOWED_HOSTS = os.environ.get("TUTORLOOP_HOSTNAMES", "localhost,127.0.0.1,[::1]").split(",")

INSTALLED_APPS = ["tutorloop.web"]
MIDDLEWARE = ["tutorloop.web.middleware.guard"]
ROOT_URLCONF = "tutorloop.web.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024
USE_I18N = False
TIME_ZONE = "UTC"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA / "tutorloop.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # FULL, so that a turn which was acknowledged survives a power cut.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "loggers": {"django": {"handlers": ["stderr"], "level": "ERROR"}},
}
