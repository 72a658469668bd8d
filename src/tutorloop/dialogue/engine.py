"""Takes one input and plays on until the tutor needs another."""

import secrets
import time

from tutorloop.course import Course
from tutorloop.course.template import fill
from tutorloop.dialogue import flow, navigation, pauses, questions
from tutorloop.dialogue.inputs import MAX_REPLY, Input, Jump, Reply, Start, Tutor
from tutorloop.dialogue.state import Frame, State
from tutorloop.dialogue.turn import Message, Turn
from tutorloop.errors import InputError
from tutorloop.events import Event

_DEFAULT_TUTOR = Tutor()


def step(
    course: Course, state: State, given: Input, tutor: Tutor = _DEFAULT_TUTOR
) -> tuple[State, list[Message], list[Event]]:
    """The same arguments always give the same result, and `state` is left as it was."""
    _refuse_misuse(course, state, given)
    turn = Turn(course, State.loads(state.dumps()), given, tutor)
    if isinstance(given, Start):
        turn.state.course = course.version
        turn.state.stack.append(Frame(given.lesson or course.order[0]))
        for paragraph in [fill(text.source, {}) for text in course.welcome]:
            turn.say(paragraph)
        if not course.welcome:
            turn.say(turn.phrase("course.welcome"))
    elif isinstance(given, Jump):
        navigation.jump(turn, given.lesson)
    elif not navigation.respond(turn, given.text):
        section = course.sections.get(turn.frame.at)
        if section and section.question:
            questions.respond(turn, section, given.text)
        else:
            pauses.respond(turn, given.text)
    flow.play(turn)
    turn.state.turn += 1
    return turn.state, turn.messages, turn.events


def _refuse_misuse(course: Course, state: State, given: Input) -> None:
    if isinstance(given, Start) == bool(state.course):
        raise InputError("A conversation takes one Start, before any other input.")
    if state.course not in ("", course.version):
        raise InputError("This conversation began with another version of the course.")
    if not isinstance(given, Reply) and given.lesson not in course.order:
        if given.lesson or isinstance(given, Jump):
            raise InputError(f"There is no lesson “{given.lesson[:80]}”.")
    if isinstance(given, Reply) and len(given.text) > MAX_REPLY:
        raise InputError(f"A reply can have at most {MAX_REPLY:,} characters.")


class Chat:
    """A conversation held in memory, for programs that don't store one themselves."""

    def __init__(
        self, course: Course, *, seed: int | None = None, tutor: Tutor = _DEFAULT_TUTOR
    ) -> None:
        self.course, self.tutor = course, tutor
        self.state = State(secrets.randbits(53) if seed is None else seed)
        self.events: list[Event] = []

    def start(self) -> list[Message]:
        return self.send(Start(time=time.time()))

    def reply(self, text: str) -> list[Message]:
        return self.send(Reply(text, time=time.time()))

    def jump(self, lesson: str) -> list[Message]:
        return self.send(Jump(lesson, time=time.time()))

    def send(self, given: Input) -> list[Message]:
        self.state, messages, events = step(self.course, self.state, given, self.tutor)
        self.events += events
        return messages
