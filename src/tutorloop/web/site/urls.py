from django.urls import path, re_path

from tutorloop.web.site import views

urlpatterns = [
    path("words.js", views.words, name="words"),
    path("", views.home, name="home"),
    path("privacy", views.privacy, name="privacy"),
    path("admin", views.administer, name="admin"),
    re_path(
        r"^admin/(?P<account>\d{1,12})/(?P<action>reset|disable|enable|export|erase)$",
        views.manage_account,
        name="account",
    ),
]
