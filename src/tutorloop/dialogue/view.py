"""What an interface needs besides the messages: the kind of reply wanted, buttons and progress."""

from typing import Literal

from msgspec import Struct

from tutorloop.course import Course
from tutorloop.course.posing import Posed, pose
from tutorloop.dialogue.state import State
from tutorloop.dialogue.turn import PHRASES
from tutorloop.marking.choices import LETTERS
from tutorloop.render import render

_MAX_LABEL = 80


class View(Struct, frozen=True):
    """It holds nothing that would give a key away."""

    # Maths and words are both "typing", or the keypad would hint that the answer is "undefined".
    wants: Literal["typing", "choice", "several", "ready", "nothing"]
    answers: list[str]  # replies to offer as buttons
    requests: list[str]  # likewise, for help
    lesson: str
    progress: float  # through that lesson, from 0 to 1
    finished: list[str]


def view(course: Course, state: State) -> View:
    finished = [name for name, record in state.records.items() if record.finished]
    if not state.stack:
        return View("nothing", [], [], "", 1, finished)
    root, frame = state.stack[0], state.stack[-1]
    lesson, section = course.lessons[root.at], course.sections.get(frame.at)
    # The position has already moved past the section being played, unless that is practice.
    passed = root.position - (len(state.stack) > 1 and not root.practised)
    progress = round(max(passed, 0) / len(lesson.path), 3)
    if section is None:
        return View("ready", _buttons("ready"), [], lesson.id, progress, finished)
    explains = any(other.kind == "explain" for other in lesson.path)
    if section.question is None:
        requests = _buttons("explain", "example")
        return View("ready", _buttons("ready"), requests, lesson.id, progress, finished)
    if lesson.quiz:
        requests = _buttons("skip")
    else:
        hints_left = frame.hints < len(section.question.hints)
        requests = _buttons("hint" if hints_left or not frame.helped else "reveal", "dont-know")
        requests += _buttons(*(["explain", "example"] if explains else []), "skip")
    answers = _answers(pose(section, frame.values, frame.order))
    if section.question.type == "several":
        return View("several", answers, requests, lesson.id, progress, finished)
    return View("choice" if answers else "typing", answers, requests, lesson.id, progress, finished)


def _buttons(*names: str) -> list[str]:
    return [PHRASES[f"button.{name}"][0] for name in names]


def _answers(posed: Posed) -> list[str]:
    if posed.question.type == "yes-no":
        return _buttons("yes", "no")
    texts = (" ".join(render(choice).text.split()) for choice in posed.choices)
    return [
        f"{letter}) {text}" if len(text) <= _MAX_LABEL else f"{letter})"
        for letter, text in zip(LETTERS, texts, strict=False)
    ]
