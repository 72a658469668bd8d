from django.urls import include, path, re_path

from tutorloop.web.api import api
from tutorloop.web.views import (
    assigning,
    classes,
    gradebook,
    joining,
    learning,
    questions,
    signing,
    site,
    students,
    transcripts,
)

_QUESTION = "assignments/<int:assignment>/<lesson>/<name>"
_STUDENT = "students/<int:student>"

_staff = [
    path("", classes.overview, name="class"),
    path("settings", classes.settings, name="class-settings"),
    path("sections/new", classes.edit_section, name="new-section"),
    path("sections/<int:section>", classes.edit_section, name="section"),
    path("staff/new", classes.invite_staff, name="invite-staff"),
    path("staff/<int:post>", classes.edit_staff, name="staff"),
    path("copy", classes.copy_class, name="copy-class"),
    re_path(r"^(?P<action>archive|reopen)$", classes.archive, name="archive"),
    path("students", students.students, name="students"),
    path("code", students.change_code, name="change-code"),
    path("roster", students.upload_roster, name="roster"),
    path("roster/apply", students.apply_roster, name="apply-roster"),
    path("cards", students.print_cards, name="cards"),
    path(_STUDENT, students.student, name="student"),
    path(f"{_STUDENT}/edit", students.edit_student, name="edit-student"),
    path(f"{_STUDENT}/password", students.reset_password, name="reset-password"),
    path(f"{_STUDENT}/merge", students.merge, name="merge"),
    path(f"{_STUDENT}/export", students.export, name="export-student"),
    path(f"{_STUDENT}/erase", students.erase, name="erase"),
    path(f"{_STUDENT}/extend/<int:assignment>", assigning.extend, name="extend"),
    re_path(r"^set/(?P<kind>lessons|quiz)$", assigning.new_assignment, name="new-assignment"),
    path("assignments/<int:assignment>", questions.assignment, name="assignment"),
    path("assignments/<int:assignment>/edit", assigning.edit_assignment, name="edit-assignment"),
    path(_QUESTION, questions.question, name="question"),
    path(f"{_QUESTION}/regrade", questions.regrade, name="regrade"),
    path("work/<conversation>", transcripts.transcript, name="transcript"),
    re_path(
        r"^work/(?P<conversation>\w+)/(?P<action>again|count)$", assigning.choose_go, name="go"
    ),
    path("work/<conversation>/<lesson>/<name>", transcripts.override, name="override"),
    path("inbox", transcripts.inbox, name="inbox"),
    path("inbox/<int:flag>", transcripts.answer_flag, name="answer-flag"),
    path("gradebook", gradebook.gradebook, name="gradebook"),
    re_path(r"^gradebook\.(?P<kind>csv|xlsx)$", gradebook.export_grades, name="export-grades"),
    path("log.csv", gradebook.export_log, name="export-log"),
]

urlpatterns = [
    path("api/", api.urls),
    path("", site.home, name="home"),
    path("sign-in", signing.sign_in, name="sign-in"),
    path("sign-out", signing.sign_out, name="sign-out"),
    path("password", signing.change_password, name="password"),
    path("setup/<key>", signing.set_up, name="setup"),
    path("invitations/<key>", signing.accept_invitation, name="invitation"),
    path("demo", signing.enter_demo, name="demo"),
    path("join", joining.enter_code, name="join"),
    path("join/<code>/<proof>", joining.join_class, name="join-class"),
    path("admin", site.administer, name="admin"),
    re_path(
        r"^admin/(?P<account>\d{1,12})/(?P<action>reset|disable|enable|export|erase)$",
        site.manage_account,
        name="account",
    ),
    path("courses", site.courses, name="courses"),
    path("courses/<slug>", learning.guest_chat, name="guest-chat"),
    path("courses/<slug>/update", site.update_course, name="update-course"),
    path("courses/<slug>/download", site.download_course, name="download-course"),
    path("courses/<slug>/guests", site.set_guests, name="set-guests"),
    path("courses/<slug>/try", site.try_course, name="try-course"),
    path("chat/<conversation>", learning.chat, name="chat"),
    path("my/<int:classroom>/<int:assignment>", learning.assignment, name="task"),
    path("my/<int:classroom>/practise", learning.practise, name="practise"),
    path("my/<int:classroom>/review", learning.review, name="review"),
    path("names", classes.toggle_names, name="toggle-names"),
    path("classes/new", classes.new_class, name="new-class"),
    path("classes/<int:classroom>/", include(_staff)),
]
