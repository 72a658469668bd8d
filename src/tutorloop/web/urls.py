from django.urls import path

from tutorloop.web import pages
from tutorloop.web.api import api

urlpatterns = [
    path("api/", api.urls),
    path("", pages.home, name="home"),
    path("courses/<slug>", pages.chat, name="chat"),
]
