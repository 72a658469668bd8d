"""Runs what is particular to a quiz: going back, running out of time, and handing in."""

import re

from tutorloop import events, grading
from tutorloop.course.posing import pose
from tutorloop.dialogue import navigation, support
from tutorloop.dialogue.inputs import Reply
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import Turn

GRACE = 5  # seconds, for an answer that was sent in time over a slow connection
_BACK = re.compile(r"(?:(?:can i |please )?go )?back(?: please)?|previous(?: question)?", re.I)


def is_late(turn: Turn) -> bool:
    late = turn.given.closes is not None and turn.given.time > turn.given.closes + GRACE
    return late and bool(turn.state.stack) and turn.lesson.quiz


def time_up(turn: Turn) -> None:
    turn.say(turn.phrase("quiz.time-up"))
    if isinstance(turn.given, Reply):
        turn.say(turn.phrase("quiz.too-late"))
    turn.record.parked = turn.state.stack  # in case they are given more time
    turn.state.stack = turn.state.stack[:1]
    turn.record.asked = max(len(turn.lesson.scored()), len(turn.frame.answered))
    _hand_in(turn)


def reopen(turn: Turn, name: str) -> bool:
    """Reopens a quiz that ran out of time. Returns False unless its deadline has moved."""
    record, closes = turn.state.records.get(name), turn.given.closes
    if not (record and record.finished and record.parked):
        return False
    if closes is not None and turn.given.time >= closes:
        return False
    record.finished = False
    turn.log(events.Reopened(time=turn.given.time, course=turn.course.version, lesson=name))
    turn.say(turn.phrase("quiz.reopened"))
    navigation.enter(turn, name)
    return True


def is_withheld(turn: Turn) -> bool:
    return (
        bool(turn.state.stack) and turn.lesson.quiz and turn.tutor.records.withholds(turn.lesson.id)
    )


def withdraw(turn: Turn) -> None:
    turn.say(turn.phrase("quiz.withheld"))
    navigation.decline(turn)


def go_back(turn: Turn, reply: str) -> bool:
    """Goes back to the question before, if the reply asks to. Returns False if it does not."""
    if not (turn.lesson.quiz and _BACK.fullmatch(reply.strip(" .!?"))):
        return False
    stack = turn.state.stack
    answered = stack[0].answered
    at = (len(answered) if turn.frame.revisit is None else turn.frame.revisit) - 1
    if not turn.lesson.back or at < 0:
        turn.say(turn.phrase("quiz.no-back"))
        return True
    turn.say(turn.phrase("quiz.back"))
    if turn.frame is stack[0]:  # it was waiting to be handed in, and will ask that again
        stack[0].position = len(turn.lesson.path)
    turn.frame.waiting = False
    earlier = answered[at]
    problem = turn.course.owner_of(turn.course.sections[earlier.at])
    if problem.steps:
        turn.recite(problem.prose, earlier.values, "question")
        stack.append(Frame(problem.address, position=len(problem.prose) + len(problem.steps)))
    stack.append(Frame(earlier.at, values=earlier.values, order=earlier.order, revisit=at))
    return True


def end(turn: Turn) -> None:
    frame = turn.frame
    if turn.lesson.back and frame.position == len(turn.lesson.path):
        frame.position, frame.waiting, frame.stalls = frame.position + 1, True, 0
        turn.say(turn.phrase("quiz.hand-in"))
    else:
        _hand_in(turn)


def _sheet(turn: Turn) -> grading.Sheet:
    answered = ((f, 1 if f.outcome == "solved" else f.credit) for f in turn.frame.answered)
    lines = {f.at: grading.Line(credit, unsure=f.outcome == "unsure") for f, credit in answered}
    return turn.sheet() or grading.Sheet(lines)


def _say_score(turn: Turn) -> None:
    questions = grading.scored(turn.course, (turn.lesson.id,))
    share, waiting = grading.score(_sheet(turn), questions)
    marks, percent = sum(q.difficulty for q in questions), f"{grading.percentage(share)}%"
    if waiting:
        name = "quiz.so-far" if turn.state.plan.teacher else "quiz.unmarked"
        turn.say(turn.phrase(name, percent=percent, waiting=waiting))
    else:
        earned = f"{round(share * marks, 2):g}"
        turn.say(turn.phrase("quiz.score", right=earned, asked=marks, percent=percent))
    if marks != len(questions):
        turn.say(turn.phrase("quiz.weighted"))
    if waiting and turn.state.plan.teacher:
        turn.say(turn.phrase("quiz.pending"))


def _hand_in(turn: Turn) -> None:
    answered = turn.frame.answered
    _say_score(turn)
    if turn.state.plan.sealed:
        turn.say(turn.phrase("quiz.sealed"))
    elif missed := [frame for frame in answered if frame.outcome != "solved"]:
        turn.say(turn.phrase("quiz.go-over"))
        for frame in missed:
            posed = pose(turn.course.sections[frame.at], frame.values, frame.order)
            turn.say(f"{posed.prompt}\n\n{support.worked_answer(turn, posed)}", "tell")
    navigation.finish(turn)
