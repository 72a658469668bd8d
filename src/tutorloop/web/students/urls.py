from django.urls import include, path

from tutorloop.web.students.views import enrolling, joining, student

_STUDENT = "students/<int:student>"
_in_class = [
    path("students", enrolling.students, name="students"),
    path("students/approve", enrolling.approve, name="approve"),
    path("code", enrolling.change_code, name="change-code"),
    path("roster", enrolling.upload_roster, name="roster"),
    path("roster/apply", enrolling.apply_roster, name="apply-roster"),
    path("cards", enrolling.print_cards, name="cards"),
    path(_STUDENT, student.student, name="student"),
    path(f"{_STUDENT}/edit", student.edit_student, name="edit-student"),
    path(f"{_STUDENT}/password", student.reset_password, name="reset-password"),
    path(f"{_STUDENT}/merge", student.merge, name="merge"),
    path(f"{_STUDENT}/export", student.export, name="export-student"),
    path(f"{_STUDENT}/erase", student.erase, name="erase"),
    path("log.csv", student.export_log, name="export-log"),
]
urlpatterns = [
    path("join", joining.enter_code, name="join"),
    path("join/<code>/<proof>", joining.join_class, name="join-class"),
    path("classes/<int:classroom>/", include(_in_class)),
]
