from django.urls import include, path, re_path

from tutorloop.web.studies.views import participation, research

_in_class = [
    path("studies", research.listing, name="studies"),
    path("studies/new", research.edit, name="new-study"),
    path("studies/<int:study>", research.study, name="study"),
    path("studies/<int:study>/edit", research.edit, name="edit-study"),
    path("studies/<int:study>/change", research.change, name="change-study"),
    path("studies/<int:study>/report", research.report, name="study-report"),
    re_path(
        r"^studies/(?P<study>\d{1,12})/study\.(?P<kind>html|csv)$",
        research.report,
        name="study-file",
    ),
]
urlpatterns = [
    path("my/<int:classroom>/studies/<int:study>", participation.take_part, name="take-part"),
    path("guardian/<int:participant>/<key>", participation.guardian, name="guardian"),
    path("classes/<int:classroom>/", include(_in_class)),
]
