"""Every feature package that has a `urls.py` is served."""

from pathlib import Path

from django.urls import include, path

from tutorloop.web.site import views

handler400, handler500 = views.refused, views.failed
urlpatterns = [
    path("", include(f"tutorloop.web.{found.parent.name}.urls"))
    for found in sorted(Path(__file__).parent.glob("*/urls.py"))
]
