from django.urls import path

from tutorloop.web.sso import views

urlpatterns = [
    path("sso", views.begin, name="sso"),
    path("sso/return", views.finish, name="sso-return"),
]
