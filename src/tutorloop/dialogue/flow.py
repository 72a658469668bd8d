"""Walks through lessons, prose and problems until something waits for the student."""

from tutorloop import events, grading
from tutorloop.course import Lesson, Section
from tutorloop.course.posing import draw, pose
from tutorloop.dialogue import asking, drills, guiding, navigation, pacing, quiz, tactics
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import Turn
from tutorloop.display.render import escape

MAX_RETRIES = 2


def play(turn: Turn) -> None:
    while turn.state.stack and not turn.frame.waiting:
        if quiz.is_withheld(turn):
            quiz.withdraw(turn)
        elif (section := turn.section) is None:
            _lesson(turn, turn.course.lessons[turn.frame.at])
        elif section.question:
            asking.ask(turn, section)
        else:
            _prose(turn, section)


def _lesson(turn: Turn, lesson: Lesson) -> None:
    frame = turn.frame
    if not frame.begun:
        _begin(turn, lesson)
    if frame.role == "main" and turn.state.plan.mode != "learn":
        if not drills.ask_next(turn, lesson):
            _finish(turn)
        return
    if frame.role == "main" and (pacing.catch_up(turn) or _retry(turn, lesson)):
        return
    if frame.position >= len(lesson.path):
        if frame.role != "main":
            turn.state.stack.pop()
        elif lesson.quiz:
            quiz.end(turn)
        else:
            _finish(turn)
        return
    section = lesson.path[frame.position]
    if not _applies(turn, section) or (section.kind == "explain" and "explain" not in frame.pacing):
        frame.position += 1
        return
    practice = "practice" in frame.pacing and pacing.can_practise(section) and not frame.practised
    # `first:` belongs to whichever comes first, the practice or the check.
    first = frame.role == "main" and turn.record.runs == 1 and not frame.practised
    values = dict(draw(section, {}, turn.random, first=first, avoid=[frame.practised]))
    turn.state.stack.append(Frame(section.address, "practice" if practice else frame.role, values))
    if practice:
        frame.practised = pose(section, values).answer
        turn.say(turn.phrase("lesson.practice"))
        return
    if frame.practised:
        turn.say(turn.phrase("lesson.check"))
    frame.position, frame.practised = frame.position + 1, ""


def _retry(turn: Turn, lesson: Lesson) -> bool:
    """Asks a graded question again with new numbers, if its answer was shown."""
    frame = turn.frame
    owed, frame.owed = frame.owed and turn.state.plan.graded, False
    if owed and frame.retries < MAX_RETRIES and lesson.path[frame.position - 1].parameters:
        section = lesson.path[frame.position - 1]
        values = dict(draw(section, {}, turn.random, avoid=frame.revealed))
        if not all(pose(part, values).answer in frame.revealed for part in section.questions):
            frame.retries += 1
            turn.say(turn.phrase("lesson.retry"))
            turn.state.stack.append(Frame(section.address, "retry", values))
            return True
    if not frame.practised:  # the section is over
        frame.retries, frame.revealed = 0, []
    return False


def _begin(turn: Turn, lesson: Lesson) -> None:
    frame = turn.frame
    frame.begun, frame.pacing = True, "explain"
    if frame.role != "main":
        return
    record = turn.record
    record.runs, record.asked, record.right, record.streak = record.runs + 1, 0, 0, 0
    record.seconds = record.waiting = 0
    turn.state.detours.clear()
    turn.log(events.Entered(**turn.stamp, run=record.runs))
    turn.say(escape(lesson.title), "lesson")
    if lesson.quiz:
        turn.say(turn.phrase("quiz.begin-back" if lesson.back else "quiz.begin"))
    if lesson.quiz or turn.state.plan.mode != "learn":
        return
    pacing.decide(turn, lesson)


def _finish(turn: Turn) -> None:
    record, mode = turn.record, turn.state.plan.mode
    waiting, flawless = record.waiting, record.runs == 1 and 0 < record.asked == record.right
    if mode == "learn" and (sheet := turn.sheet()):  # a teacher may have been marking meanwhile
        questions = grading.scored(turn.course, (turn.lesson.id,))
        share, waiting = grading.score(sheet, questions)
        flawless = flawless and share == 1
    if mode == "practice" and record.streak >= drills.MASTERY:
        turn.say(turn.phrase("drill.mastered", streak=drills.MASTERY))
    elif waiting:
        name = "lesson.waiting" if turn.state.plan.teacher else "lesson.unmarked"
        turn.say(turn.phrase(name, waiting=waiting))
    elif mode == "learn":
        turn.say(turn.phrase("lesson.flawless" if flawless else "lesson.finished"))
    navigation.finish(turn)


def _applies(turn: Turn, section: Section) -> bool:
    if section.when is None:
        return True
    if turn.lesson.would_give_away(section):
        return False
    record = turn.record
    score = 100 * record.right / record.asked if record.asked else None
    return section.when.holds(score, turn.state.history)


def _prose(turn: Turn, section: Section) -> None:
    frame, guided = turn.frame, section.guided and not turn.lesson.quiz
    if frame.position == 0:
        turn.remember("seen", section.address)
    if frame.begun:  # a pause, held back until the paragraph's detours were over
        frame.begun, frame.waiting, frame.stalls = False, True, 0
        turn.say(turn.phrase("pause.ask"))
    elif frame.position < len(section.prose):
        text = section.prose[frame.position]
        frame.position, frame.begun = frame.position + 1, text.pause
        turn.speak(text, frame.values, "question" if section.steps else "say")
    elif (at := frame.position - len(section.prose)) < len(section.steps):
        frame.position += 1
        if guided and not at:
            guiding.introduce(turn, section)
        _step(turn, section.steps[at], at, guided=guided)
    elif guided and at == len(section.steps) and frame.role == "main":
        frame.position += 1
        guiding.reflect(turn)
    else:
        turn.state.stack.pop()


def _step(turn: Turn, step: Section, number: int, *, guided: bool) -> None:
    problem = turn.frame
    if not _applies(turn, step):
        return
    turn.enter_step(problem, step)
    if problem.role == "main" and turn.state.plan.mode == "learn" and not turn.lesson.quiz:
        if not guided and tactics.decide(turn, step, number) == "tell":
            asking.teach(turn, step)
