from django.urls import include, path

from tutorloop.web.lms.views import launching, platforms

_in_class = [path("lms", platforms.status, name="lms")]
urlpatterns = [
    path("lti/keys", launching.keys, name="lti-keys"),
    path("lti/login", launching.login, name="lti-login"),
    path("lti/launch", launching.launch, name="lti-launch"),
    path("lti/choose", launching.choose, name="lti-choose"),
    path("lti/start", launching.start, name="lti-start"),
    path("lti/enter", launching.leave_frame, name="lti-enter"),
    path("lti/register/<key>", platforms.register, name="lti-register"),
    path("admin/lms", platforms.platforms, name="platforms"),
    path("admin/lms/new", platforms.edit_platform, name="new-platform"),
    path("admin/lms/<int:platform>", platforms.edit_platform, name="platform"),
    path("classes/<int:classroom>/", include(_in_class)),
]
