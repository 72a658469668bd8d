"""The pages' text, as gettext files for an operator to translate."""

import contextlib
import os
import re
import shutil
import tempfile
from pathlib import Path

import django
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils.translation import to_locale

from tutorloop.errors import InputError


def update(code: str, folder: Path) -> Path:
    """Writes or refreshes a language's .po files, and compiles what has been translated."""
    if not re.fullmatch(r"[a-zA-Z]{2,3}([-_]\w{2,8})?", code):
        raise InputError(f"“{code}” is not a language's code. Write it like fr or pt-BR.")
    folder, locale = folder.resolve(), to_locale(code.replace("_", "-").lower())
    settings.configure(LOCALE_PATHS=[str(folder)])
    os.environ["DJANGO_SETTINGS_MODULE"] = "configured"  # or compilemessages ignores that setting
    django.setup()
    # In a copy, since Django writes beside each template as it reads it.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(Path(__file__).parents[1], "web")
        try:
            for domain in ("django", "djangojs"):
                call_command("makemessages", locale=[locale], domain=domain, verbosity=0)
            call_command("compilemessages", locale=[locale], verbosity=0)
        except CommandError as error:
            raise InputError(str(error)) from None
    return folder / locale / "LC_MESSAGES"
