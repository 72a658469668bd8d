from django.urls import include, path, re_path

from tutorloop.web.assignments.views import (
    assigning,
    extensions,
    gradebook,
    inbox,
    regrades,
    results,
    student_work,
    transcripts,
)

_QUESTION = "assignments/<int:assignment>/<lesson>/<name>"
_in_class = [
    path("students/<int:student>/extend/<int:assignment>", extensions.extend, name="extend"),
    re_path(r"^set/(?P<kind>lessons|quiz)$", assigning.new_assignment, name="new-assignment"),
    path("assignments/<int:assignment>", results.assignment, name="assignment"),
    path("assignments/<int:assignment>/edit", assigning.edit_assignment, name="edit-assignment"),
    path("assignments/<int:assignment>/answers", assigning.release, name="release-answers"),
    path(_QUESTION, results.question, name="question"),
    path(f"{_QUESTION}/regrade", regrades.regrade, name="regrade"),
    path("work/<conversation>", transcripts.transcript, name="transcript"),
    re_path(
        r"^work/(?P<conversation>\w+)/(?P<action>again|count)$", extensions.choose_go, name="go"
    ),
    path("work/<conversation>/<lesson>/<name>", transcripts.override, name="override"),
    path("inbox", inbox.inbox, name="inbox"),
    path("inbox/<int:flag>", inbox.answer_flag, name="answer-flag"),
    path("skills/assign", assigning.assign, name="assign-practice"),
    path("gradebook", gradebook.gradebook, name="gradebook"),
    re_path(r"^gradebook\.(?P<kind>csv|xlsx)$", gradebook.export_grades, name="export-grades"),
]
urlpatterns = [
    path("my/<int:classroom>/<int:assignment>", student_work.assignment, name="task"),
    path("my/<int:classroom>/practise", student_work.practise, name="practise"),
    path("my/<int:classroom>/review", student_work.review, name="review"),
    path("my/<int:classroom>/next", student_work.recommended, name="recommended"),
    path("classes/<int:classroom>/", include(_in_class)),
]
