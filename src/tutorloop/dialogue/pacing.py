"""Decides how much of a lesson a student gets, logs the result, and makes up for what it cut."""

from tutorloop import events
from tutorloop.course import Lesson, Section
from tutorloop.course.posing import draw, pose
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import Turn
from tutorloop.policies import PACING

# In seconds. A gap longer than `IDLE` is an idle tab, and counts as a `USUAL` one.
IDLE, USUAL = 240, 30


def count_time(turn: Turn) -> None:
    state = turn.state
    gap = max(turn.given.time - state.clock, 0) if state.stack else 0
    state.clock, state.gap = turn.given.time, round(gap if gap <= IDLE else USUAL, 1)
    if state.stack and state.stack[0].begun:
        state.studied = round(state.studied + state.gap, 1)
        turn.record.seconds = round(turn.record.seconds + state.gap, 1)


def can_practise(section: Section) -> bool:
    return section.kind == "check" and bool(section.parameters)


def actions_of(lesson: Lesson) -> list[str]:
    explains = any(section.kind == "explain" for section in lesson.path)
    practises = any(map(can_practise, lesson.path))
    possible = (action for action in PACING if explains or "explain" not in action)
    return [action for action in possible if practises or "practice" not in action]


def decide(turn: Turn, lesson: Lesson) -> None:
    frame, allowed = turn.frame, actions_of(lesson)
    if len(allowed) < 2:
        return
    others = [record for name, record in turn.state.records.items() if name != lesson.id]
    context = {
        "asked": sum(other.asked for other in others),
        "right": sum(other.right for other in others),
        "run": turn.record.runs,
    }
    frame.pacing, frame.unscored = turn.decide("pacing", lesson.id, allowed, context), True
    if "explain" in allowed[0] and "explain" not in frame.pacing:
        turn.say(turn.phrase("lesson.unexplained"))


def is_unpractised(root: Frame, frame: Frame, section: Section) -> bool:
    left_out = root.unscored and "practice" not in root.pacing
    return left_out and frame.role == "main" and can_practise(section)


def practise(turn: Turn, section: Section) -> bool:
    """Asks the open question as practice, with other numbers. Returns False if it has none."""
    answer = pose(section, turn.frame.values, turn.frame.order).answer
    values = dict(draw(section, turn.frame.values, turn.random, avoid=[answer]))
    differs = pose(section, values).answer != answer
    if not (turn.frame.role == "main" and can_practise(section) and differs):
        return False
    turn.log_help(section.address, "practice")
    turn.say(turn.phrase("lesson.practice"))
    turn.state.stack.append(Frame(section.address, "detour", values))
    return True


def after_question(
    turn: Turn, section: Section, frame: Frame, outcome: events.Outcome, unaided: bool
) -> None:
    """Logs pacing's result for a question, and excuses a miss on what the tutor didn't teach."""
    root = turn.state.stack[0]
    if frame.role != "main" or not root.unscored:
        return
    passed = () if "explain" in root.pacing else turn.lesson.path[: root.position]
    withheld = [other.address for other in passed if other.kind == "explain"]
    if not unaided and outcome != "taught" and frame.attempts + frame.shrugs:
        # An answer that waits for its mark is excused too, in case it turns out to be wrong.
        if withheld or root.owed_teaching or is_unpractised(root, frame, section):
            turn.log(events.Excused(**turn.stamp, question=section.address))
        if withheld and outcome != "unsure":
            root.pacing, root.owed_teaching = f"explain+{root.pacing}", withheld
    if section.kind == "check":
        root.unscored, right = False, None if outcome == "unsure" else unaided
        seconds, skipped = turn.record.seconds, not frame.attempts
        turn.log(events.Paced(**turn.stamp, correct=right, seconds=seconds, skipped=skipped))


def catch_up(turn: Turn) -> bool:
    """Gives the explanation that was left out, now that it has been missed."""
    owed, turn.frame.owed_teaching = turn.frame.owed_teaching, []
    if owed:
        turn.say(turn.phrase("lesson.catch-up"))
    for address in reversed(owed):
        values = draw(turn.course.sections[address], {}, turn.random, first=True)
        turn.state.stack.append(Frame(address, values=dict(values)))
    return bool(owed)
