from django.urls import include, path, re_path

from tutorloop.web.teaching import views

_in_class = [
    path("teaching", views.pacing, name="pacing"),
    path("teaching/rewards", views.rewards, name="rewards"),
    path("teaching/tactics", views.tactics, name="tactics"),
    re_path(r"^teaching/(?P<kind>pacing|steps)\.csv$", views.export, name="export-decisions"),
]
urlpatterns = [path("classes/<int:classroom>/", include(_in_class))]
