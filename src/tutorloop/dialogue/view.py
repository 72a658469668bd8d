"""What an interface needs besides the messages: the kind of reply wanted, buttons and progress."""

from typing import Literal

from msgspec import Struct

from tutorloop.course import Course, Lesson
from tutorloop.course.posing import Posed, pose
from tutorloop.dialogue.drills import MASTERY
from tutorloop.dialogue.pacing import is_unpractised
from tutorloop.dialogue.state import State
from tutorloop.display.render import render
from tutorloop.marking.choices import LETTERS

_MAX_LABEL = 80


class View(Struct, frozen=True):
    """It holds nothing that would give a key away."""

    # Maths and words are both "typing", or the keypad would hint that the answer is "undefined".
    wants: Literal["typing", "choice", "several", "sequence", "ready", "nothing"]
    answers: list[str]  # replies to offer as buttons
    requests: list[str]  # likewise, for help
    lesson: str
    progress: float  # through that lesson, from 0 to 1
    finished: list[str]


def view(course: Course, state: State) -> View:
    finished = [name for name, record in state.records.items() if record.finished]
    teacher = _buttons(course, "teacher") if state.plan.teacher else []
    dispute = _buttons(course, "dispute") if teacher and state.disputable else []
    if state.own_problem:
        return View("nothing", [], _buttons(course, "leave"), "", 0, finished)
    if not state.stack:
        return View("nothing", [], dispute + teacher, "", 1, finished)
    root, frame = state.stack[0], state.stack[-1]
    lesson, section = course.lessons[root.at], course.sections.get(frame.at)
    place = (lesson.id, round(_progress(lesson, state), 3), finished)
    if state.writing:
        return View("nothing", [], _buttons(course, "cancel"), *place)
    back = _buttons(course, "back") if lesson.back and root.answered and frame.revisit != 0 else []
    if section is None or section.question is None:
        helps = section and not (lesson.quiz or section.guided)
        help_ = _buttons(course, "explain", "example") if helps else back
        return View("ready", _buttons(course, "ready"), help_ + dispute + teacher, *place)
    if lesson.quiz:
        requests = _buttons(course, "skip") + back
    else:
        explains = any(other.kind == "explain" for other in lesson.path)
        # Not in the place of "Hint", where one tap too many would give the answer away.
        spent = frame.helped and frame.hints >= len(section.question.hints)
        spent = spent and ("example" in frame.used or not course.owner_of(section).guided)
        requests = (
            _buttons(course, "dont-know", "reveal")
            if spent
            else _buttons(course, "hint", "dont-know")
        )
        requests += _buttons(course, "practise") if is_unpractised(root, frame, section) else []
        requests += _buttons(course, *(["explain", "example"] if explains else []), "skip")
    answers = _answers(course, pose(section, frame.values, frame.order))
    requests[1:1] = dispute  # where a narrow screen still shows it
    requests += teacher
    if section.question.type in ("matching", "ordering"):
        return View("sequence", answers, requests, *place)
    if section.question.type == "several":
        return View("several", answers, requests, *place)
    return View("choice" if answers else "typing", answers, requests, *place)


def _progress(lesson: Lesson, state: State) -> float:
    root = state.stack[0]
    if state.plan.mode != "learn":
        return state.records[root.at].streak / MASTERY if root.begun else 0
    # The position has already moved past the section being played, unless that is practice.
    passed = root.position - (len(state.stack) > 1 and not root.practised)
    return min(max(passed, 0) / len(lesson.path), 1)


def _buttons(course: Course, *names: str) -> list[str]:
    return [course.language.phrases[f"button.{name}"][0] for name in names]


def _answers(course: Course, posed: Posed) -> list[str]:
    if posed.question.type == "yes-no":
        return _buttons(course, "yes", "no")
    texts = (" ".join(render(choice).text.split()) for choice in posed.choices)
    return [
        f"{letter}) {text}" if len(text) <= _MAX_LABEL else f"{letter})"
        for letter, text in zip(LETTERS, texts, strict=False)
    ]
