from django.urls import path

from tutorloop.web.accounts import views

urlpatterns = [
    path("sign-in", views.sign_in, name="sign-in"),
    path("sign-out", views.sign_out, name="sign-out"),
    path("password", views.change_password, name="password"),
    path("setup/<key>", views.set_up, name="setup"),
    path("invitations/<key>", views.accept_invitation, name="invitation"),
    path("demo", views.enter_demo, name="demo"),
]
