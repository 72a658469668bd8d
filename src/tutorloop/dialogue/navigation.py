"""Moves between lessons: the next one, the lesson map and jumps."""

import re

from tutorloop import events
from tutorloop.course.findings import closest
from tutorloop.dialogue.state import Frame, Record
from tutorloop.dialogue.turn import Turn
from tutorloop.display.render import escape
from tutorloop.marking.intents import Intent, intent_of

_GO_TO = re.compile(r"(?:(?:go|jump|skip) ?to(?: lesson)?|lesson(?= \d+$)) (.{1,120})", re.I)


def respond(turn: Turn, reply: str) -> bool:
    """Shows the map or jumps, if a reply asks for that. Returns False if it does not."""
    course, reply = turn.course, reply.strip().rstrip(".!")
    if found := _GO_TO.fullmatch(reply):
        numbers = {str(number): name for number, name in enumerate(turn.order, 1)}
        titles = {course.lessons[name].title: name for name in turn.order}
        if lesson := numbers.get(found[1]) or titles.get(closest(found[1], titles) or ""):
            jump(turn, lesson)
            return True
    if (found and found[1].isdecimal()) or intent_of(reply) == Intent.MAP:
        lines = [
            f"{number}. {escape(course.lessons[name].title)}{' ✓' * _is_finished(turn, name)}"
            for number, name in enumerate(turn.order, 1)
        ]
        turn.say("\n".join(lines))
        turn.say(turn.phrase("course.map"))
    elif turn.state.done:
        turn.say(turn.phrase(_after_the_end(turn)))
    else:
        return False
    return True


def _after_the_end(turn: Turn) -> str:
    state = turn.state
    if turn.given.closes and any(record.parked for record in state.records.values()):
        return "quiz.too-late"
    in_class = state.plan.graded and state.plan.teacher
    return "quiz.after" if in_class and turn.course.lessons[turn.order[0]].quiz else "course.after"


def jump(turn: Turn, name: str) -> None:
    """Goes to a lesson. The one that is left keeps its place and its numbers."""
    state = turn.state
    if turn.course.lessons[name].quiz and _is_finished(turn, name) and state.plan.graded:
        turn.say(turn.phrase("quiz.once"))
        return
    if state.stack and state.stack[0].begun:
        turn.record.parked = state.stack
    turn.log(events.Jumped(**turn.stamp, to=name))
    lesson = turn.course.lessons[name]
    missing = [need for need in lesson.needs if need in turn.order and not _is_finished(turn, need)]
    if missing and not state.records.get(name, Record()).runs:
        titles = " and ".join(f"**{escape(turn.course.lessons[n].title)}**" for n in missing)
        turn.say(turn.phrase("lesson.builds-on", titles=titles))
    enter(turn, name)


def enter(turn: Turn, name: str) -> None:
    record = turn.state.records.setdefault(name, Record())
    turn.state.stack, record.parked = record.parked or [Frame(name)], []
    if not turn.state.stack[0].begun:
        return
    turn.say(escape(turn.lesson.title), "lesson")
    turn.say(turn.phrase("lesson.resume"))
    root = turn.state.stack[0]
    root.position = min(root.position, len(turn.lesson.path))  # so a quiz asks before handing in
    # Say again whatever the place depends on: a problem's text, or the prose before a pause.
    for frame in turn.state.stack:
        section = turn.course.sections.get(frame.at)
        if section and not section.question and (section.steps or frame is turn.frame):
            for text in section.prose[: frame.position]:
                turn.speak(text._replace(detours=()), frame.values)
            frame.begun = frame is turn.frame
    turn.frame.waiting = False


def finish(turn: Turn) -> None:
    record = turn.record
    record.finished = True
    turn.remember("finished", turn.lesson.id)
    turn.log(events.Finished(**turn.stamp, right=record.right, asked=record.asked))
    _offer_next(turn)


def _offer_next(turn: Turn) -> None:
    """Offers the next unfinished lesson and waits, or ends the course."""
    order = turn.order
    at = order.index(turn.lesson.id)
    # Going round again picks up lessons that were jumped over, but not those that were declined.
    earlier = [name for name in order[:at] if not _is_declined(turn, name)]
    ahead = [name for name in (*order[at + 1 :], *earlier) if not _is_finished(turn, name)]
    turn.state.stack = [Frame(name, waiting=True) for name in ahead[:1]]
    if ahead:
        turn.say(turn.phrase("lesson.next", title=escape(turn.lesson.title)))
    else:
        complete = all(_is_finished(turn, name) for name in order)
        whole = "course.all-done" if turn.state.plan.lessons else "course.complete"
        turn.say(turn.phrase(whole if complete else "course.end"))


def decline(turn: Turn) -> None:
    turn.record.declined = True
    _offer_next(turn)


def _is_finished(turn: Turn, name: str) -> bool:
    return name in turn.state.records and turn.state.records[name].finished


def _is_declined(turn: Turn, name: str) -> bool:
    return name in turn.state.records and turn.state.records[name].declined
