from django.urls import include, path

from tutorloop.web.mastery.views import forecasts, skills

_in_class = [
    path("skills", skills.heat_map, name="skills"),
    path("skills/groups", skills.groups, name="groups"),
    path("skills/map", skills.concept_map, name="concept-map"),
    path("forecast", forecasts.forecast, name="forecast"),
    path("forecast/scores", forecasts.upload_scores, name="exam-scores"),
    path("forecast/choose", forecasts.choose, name="choose-forecast"),
]
urlpatterns = [path("classes/<int:classroom>/", include(_in_class))]
