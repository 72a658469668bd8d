from django.urls import path

from tutorloop.web.chat.api import api
from tutorloop.web.chat.views import chat, profile

urlpatterns = [
    path("api/", api.urls),
    path("courses/<slug>", chat.guest_chat, name="guest-chat"),
    path("courses/<slug>/guests", chat.set_guests, name="set-guests"),
    path("courses/<slug>/try", chat.try_course, name="try-course"),
    path("chat/<conversation>", chat.chat, name="chat"),
    path("my/profile", profile.profile, name="profile"),
]
