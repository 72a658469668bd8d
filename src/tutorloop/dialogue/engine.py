"""Takes one input and plays on until the tutor needs another."""

import secrets
import time
from dataclasses import replace

from tutorloop.course import Course
from tutorloop.course.posing import pose
from tutorloop.dialogue import (
    drills,
    flow,
    guiding,
    model_wording,
    navigation,
    own_problem,
    pacing,
    pauses,
    quiz,
    replies,
    side_questions,
    teacher,
)
from tutorloop.dialogue.inputs import MAX_REPLY, Input, Jump, Reply, Start, Tutor
from tutorloop.dialogue.state import Frame, Plan, State
from tutorloop.dialogue.turn import Message, Turn
from tutorloop.errors import InputError
from tutorloop.events import Event

_DEFAULT_TUTOR = Tutor()
_WHOLE_COURSE = Plan()
_INTERRUPTIONS = (own_problem.respond, navigation.respond, quiz.go_back, side_questions.respond)


def step(
    course: Course, state: State, given: Input, tutor: Tutor = _DEFAULT_TUTOR
) -> tuple[State, list[Message], list[Event]]:
    """Plays one turn, and leaves `state` as it was. Without a model, it is repeatable."""
    _refuse_misuse(course, state, given)
    if isinstance(given, Reply) and course.language.translated:
        given = replace(given, text=_in_english(course, state, given.text))
    turn = Turn(course, State.loads(state.dumps()), given, tutor)
    pacing.count_time(turn)
    if isinstance(given, Start):
        _start(turn, given.lesson)
    elif isinstance(given, Reply) and teacher.respond(turn, given.text):
        pass
    elif quiz.is_late(turn):
        quiz.time_up(turn)
    elif isinstance(given, Jump):
        turn.state.own_problem = ""
        if not quiz.reopen(turn, given.lesson):
            navigation.jump(turn, given.lesson)
    elif quiz.is_withheld(turn):
        quiz.withdraw(turn)
    elif not any(respond(turn, given.text) for respond in _INTERRUPTIONS):
        if (section := turn.section) and section.question:
            replies.respond(turn, section, given.text)
        elif section and section.guided and turn.frame.position > len(section.prose):
            guiding.hear_reflection(turn, given.text)
        else:
            pauses.respond(turn, given.text)
    flow.play(turn)
    model_wording.reword(turn)
    turn.state.turn += 1
    return turn.state, turn.messages, turn.events


def _in_english(course: Course, state: State, reply: str) -> str:
    """Translates a request or a number for the rest of the engine. An answer in words is left."""
    section = course.sections.get(state.stack[-1].at) if state.stack else None
    if section and section.question and not state.writing:
        posed = pose(section, state.stack[-1].values, state.stack[-1].order)
        keys = [key.text() for part in (posed, *posed.blanks) for key in part.keys]
        # Where whole numbers are listed, as in (1,2), a comma parts them.
        if keys and ("," not in keys[0] or "." in keys[0]):
            reply = course.language.read_numbers(reply)
        mark = posed.mark(reply)[0]
        if mark.matched is not None or (posed.choices and mark.reading):
            return reply
    return course.language.request(reply) or reply


def _start(turn: Turn, lesson: str) -> None:
    turn.state.course = turn.course.version
    turn.state.stack.append(Frame(lesson or turn.order[0]))
    if turn.state.plan.mode != "learn":
        turn.say(turn.phrase(f"drill.{turn.state.plan.mode}", streak=drills.MASTERY))
    elif turn.course.welcome and turn.order == turn.course.order:
        turn.recite(turn.course.welcome, {})
    elif not turn.lesson.quiz:
        turn.say(turn.phrase("course.welcome"))


def _refuse_misuse(course: Course, state: State, given: Input) -> None:
    if isinstance(given, Start) == bool(state.course):
        raise InputError("A conversation takes one Start, before any other input.")
    if not state.course and not set(state.plan.lessons) <= set(course.order):
        raise InputError("The plan names a lesson that the course does not have.")
    if state.course not in ("", course.version):
        raise InputError("This conversation began with another version of the course.")
    if not isinstance(given, Reply) and given.lesson not in (state.plan.lessons or course.order):
        if given.lesson or isinstance(given, Jump):
            raise InputError(f"There is no lesson “{given.lesson[:80]}”.")
    if isinstance(given, Reply) and len(given.text) > MAX_REPLY:
        raise InputError(f"A reply can have at most {MAX_REPLY:,} characters.")


class Chat:
    """A conversation held in memory, for programs that don't store one themselves."""

    def __init__(
        self,
        course: Course,
        *,
        seed: int | None = None,
        tutor: Tutor = _DEFAULT_TUTOR,
        plan: Plan = _WHOLE_COURSE,
    ) -> None:
        self.course, self.tutor = course, tutor
        self.state = State(secrets.randbits(53) if seed is None else seed, plan)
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
