from django.urls import include, path, re_path

from tutorloop.web.classes.views import classes, staff

_in_class = [
    path("", classes.overview, name="class"),
    path("settings", classes.settings, name="class-settings"),
    path("sections/new", classes.edit_section, name="new-section"),
    path("sections/<int:section>", classes.edit_section, name="section"),
    path("staff/new", staff.invite_staff, name="invite-staff"),
    path("staff/<int:post>", staff.edit_staff, name="staff"),
    path("copy", classes.copy_class, name="copy-class"),
    re_path(r"^(?P<action>archive|reopen)$", classes.archive, name="archive"),
]
urlpatterns = [
    path("names", classes.toggle_names, name="toggle-names"),
    path("classes/new", classes.new_class, name="new-class"),
    path("classes/<int:classroom>/", include(_in_class)),
]
