"""Plays a lesson that is being written, from any section, and explains each verdict."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from tutorloop import events
from tutorloop.course import Course, Lesson
from tutorloop.course.posing import draw, pose
from tutorloop.course.rehearsal import first_draw
from tutorloop.dialogue import Message, Plan, Reply, Start, State, Tutor, flow, step
from tutorloop.dialogue.marker import judge
from tutorloop.dialogue.state import Frame, Record
from tutorloop.dialogue.turn import Turn
from tutorloop.marking import Verdict
from tutorloop.marking.intents import intent_of

MAX_REPLIES = 60
_VERDICTS: dict[str, str] = {
    Verdict.CORRECT: "It is right.",
    Verdict.INCORRECT: "It is wrong.",
    Verdict.UNSURE: "The tutor is unsure, so a teacher would mark it.",
    Verdict.UNFINISHED: "It is nearly there, and costs no attempt.",
}


class Exchange(NamedTuple):
    reply: str  # nothing, for the opening
    why: str
    line: int  # of the branch that fired, or else of the question
    messages: list[Message]


def play(
    course: Course, lesson: Lesson, start: str, replies: Sequence[str], seed: int
) -> tuple[list[Exchange], State]:
    state, messages = _begin(course, lesson, start, seed)
    exchanges = [Exchange("", "", 0, messages)]
    for reply in replies[:MAX_REPLIES]:
        before, (state, messages, log) = state, step(course, state, Reply(reply, time=0))
        exchanges.append(Exchange(reply, *_why(course, before, reply, log), messages))
    return exchanges, state


def _begin(course: Course, lesson: Lesson, start: str, seed: int) -> tuple[State, list[Message]]:
    state = State(seed, Plan((lesson.id,)), course.version)
    section = course.sections.get(f"{lesson.id}#{start}")
    turn = Turn(course, state, Start(time=0), Tutor())
    state.stack = [Frame(lesson.id)]
    if section:
        owner = course.owner_of(section)
        position = lesson.path.index(owner) + 1 if owner in lesson.path else len(lesson.path)
        # Help takes its numbers from whatever links to it.
        if owner.kind == "help":
            values = dict(first_draw(course, owner, lambda _: [lesson.id]) or {})
        else:
            values = dict(draw(owner, {}, Random(seed), first=seed == 1))
        state.records[lesson.id] = Record(runs=1)
        state.stack = [Frame(lesson.id, begun=True, pacing="explain", position=position)]
        state.stack.append(Frame(owner.address, "detour" if owner.on_request else "main", values))
        if section is not owner:
            for text in owner.prose:
                turn.speak(text._replace(detours=()), values, "question")
            turn.frame.position = len(owner.prose) + owner.steps.index(section)
    flow.play(turn)
    state.turn += 1
    return state, turn.messages


def _why(course: Course, before: State, reply: str, log: list[events.Event]) -> tuple[str, int]:
    answer = next((event for event in log if isinstance(event, events.Answered)), None)
    if answer is None:
        intent = intent_of(course.language.request(reply) or reply)
        name = intent and intent.replace("dont_know", "not knowing")
        return f"Taken as “{name}”." if name else "Not taken as an answer.", 0
    section, frame = course.sections[answer.question], before.stack[-1]
    posed = pose(section, answer.values, frame.order if frame.at == answer.question else ())
    quiz = course.lessons[answer.lesson].quiz
    plain = posed.mark(answer.reply, quiz=quiz)
    mark, branch, _ = judge(Tutor().marker, course, posed, answer.reply, plain, quiz=quiz)
    verdict = _VERDICTS.get(answer.verdict, "It holds no one answer, and costs no attempt.")
    parts = [f"Read as “{answer.reading}”." * bool(answer.reading), verdict]
    if branch and branch.line != section.line:
        how = "matches" if plain[1] else "is most like the examples of"
        parts.append(f"It {how} the {branch.kind} branch on line {branch.line}.")
    elif mark.note:
        noticed = mark.note.replace("-", " ")
        parts.append(f"No branch matches, but the tutor noticed this by itself: {noticed}.")
    elif answer.verdict == Verdict.INCORRECT:
        parts.append("No branch matches, so it takes “else”.")
    here = section.lesson == answer.lesson
    return " ".join(filter(None, parts)), (branch.line if branch else section.line) * here
