"""What a web process holds once Django has started."""

import subprocess
import sys

from django.core.management import call_command


def test_the_models_and_the_migrations_agree():
    call_command("makemigrations", "web", check=True, dry_run=True)


def test_a_web_process_loads_nothing_that_only_jobs_need():
    code = "import sys, tutorloop.web.wsgi; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "tutorloop.web.mastery.training" in loaded
    assert not loaded & {"scipy", "sklearn", "xgboost", "torch", "polars", "pylti1p3"}
