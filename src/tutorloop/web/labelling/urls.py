from django.urls import include, path

from tutorloop.web.labelling import views

_in_class = [
    path("answers/<lesson>/<name>", views.answers, name="answers"),
    path("answers/<lesson>/<name>/accuracy", views.accuracy, name="accuracy"),
    path("answers/<lesson>/<name>/format", views.set_format, name="set-format"),
    path("labels.csv", views.export_labels, name="export-labels"),
    path("labels", views.import_labels, name="import-labels"),
]
urlpatterns = [path("classes/<int:classroom>/", include(_in_class))]
