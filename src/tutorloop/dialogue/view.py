"""Works out what an interface needs besides messages: the control, buttons and progress."""

from typing import Literal

from msgspec import Struct

from tutorloop.course import Course, Lesson
from tutorloop.course.posing import Control, pose
from tutorloop.dialogue.drills import MASTERY
from tutorloop.dialogue.pacing import is_unpractised
from tutorloop.dialogue.state import State


class View(Struct, frozen=True):
    """What an interface should offer now. It holds nothing that would give a key away."""

    wants: Control | Literal["ready", "nothing"]
    answers: list[str]  # replies to offer as buttons
    requests: list[str]  # likewise, for help
    lesson: str
    progress: float  # through that lesson, from 0 to 1
    finished: list[str]


def view(course: Course, state: State) -> View:
    buttons = course.language.buttons
    finished = [name for name, record in state.records.items() if record.finished]
    teacher = buttons("teacher") if state.plan.teacher else []
    dispute = buttons("dispute") if teacher and state.disputable else []
    if state.own_problem:
        return View("nothing", [], buttons("leave"), "", 0, finished)
    if not state.stack:
        return View("nothing", [], dispute + teacher, "", 1, finished)
    root, frame = state.stack[0], state.stack[-1]
    lesson, section = course.lessons[root.at], course.sections.get(frame.at)
    place = (lesson.id, round(_progress(lesson, state), 3), finished)
    if state.writing:
        return View("nothing", [], buttons("cancel"), *place)
    back = buttons("back") if lesson.back and root.answered and frame.revisit != 0 else []
    if section is None or section.question is None:
        helps = section and not (lesson.quiz or section.guided)
        help_ = buttons("explain", "example") if helps else back
        return View("ready", buttons("ready"), help_ + dispute + teacher, *place)
    if lesson.quiz:
        requests = buttons("skip") + back
    else:
        explains = any(other.kind == "explain" for other in lesson.path)
        # Not in the place of "Hint", where one tap too many would give the answer away.
        spent = frame.helped and frame.hints >= len(section.question.hints)
        spent = spent and ("example" in frame.used or not course.owner_of(section).guided)
        requests = buttons("dont-know", "reveal") if spent else buttons("hint", "dont-know")
        requests += buttons("practise") if is_unpractised(root, frame, section) else []
        requests += buttons(*(["explain", "example"] if explains else []), "skip")
    control, answers = pose(section, frame.values, frame.order).widget(course.language)
    requests[1:1] = dispute  # where a narrow screen still shows it
    return View(control, [*answers], requests + teacher, *place)


def _progress(lesson: Lesson, state: State) -> float:
    root = state.stack[0]
    if state.plan.mode != "learn":
        return state.records[root.at].streak / MASTERY if root.begun else 0
    # The position has already moved past the section being played, unless that is practice.
    passed = root.position - (len(state.stack) > 1 and not root.practised)
    return min(max(passed, 0) / len(lesson.path), 1)
