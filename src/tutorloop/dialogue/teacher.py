"""Replies that are meant for a person: a question, a disputed mark, or distress."""

import re

from tutorloop import events
from tutorloop.dialogue.turn import Turn
from tutorloop.marking.distress import suggests_distress

_ASK = re.compile(
    r"(?:(?:can|could|may) i |i (?:want|need|'?d like) to |please )?"
    r"(?:ask|tell|message|talk to|speak to) (?:the |my |a )?t(?:ea|ee|ae|e)cher\b[ :,.?!-]*(.*)",
    re.I | re.S,
)
_DISPUTE = re.compile(
    r"\b(?:i|that|it|my answer) (?:was|am|got it) (?:right|correct)\W*$"
    r"|\bi'?m (?:right|correct)\W*$"
    r"|\bmy answer is (?:right|correct)\b|\byou(?:'?re| are) wrong\b|\bmarked (?:me |it )?wrong",
    re.I,
)


def respond(turn: Turn, reply: str) -> bool:
    """Handles a reply that is meant for a teacher, at no cost. Returns False for any other."""
    state, text = turn.state, reply.strip().replace("’", "'")
    writing, state.writing = state.writing, False
    here = state.stack[-1].at if state.stack and "#" in state.stack[-1].at else ""
    asking = _ASK.fullmatch(text)
    if suggests_distress(text) or turn.course.language.is_distress(text):
        _flag(turn, here, "distress", reply)
        passed = turn.phrase("teacher.passed") + " " if state.plan.teacher else ""
        turn.say(turn.phrase("teacher.distress", passed=passed), "care")
    elif not (writing or asking or (_DISPUTE.search(text) and not re.search(r"\d", text))):
        return False
    elif not state.plan.teacher:
        turn.say(turn.phrase("teacher.absent"))
    elif writing and text.lower() in ("", "cancel", "never mind", "nvm"):
        turn.say(turn.phrase("teacher.cancelled"))
    elif writing or (asking and asking[1]):
        pass_on(turn, here, reply, "teacher.sent")
    elif asking:
        state.writing = True
        turn.say(turn.phrase("teacher.write"))
    elif state.disputable:
        _flag(turn, state.disputable, "dispute", reply)
        turn.say(turn.phrase("teacher.disputed"))
        state.disputable = ""
    elif state.done and state.plan.graded:  # as after a quiz, which names no wrong answer
        pass_on(turn, "", reply, "teacher.sent")
    else:
        turn.say(turn.phrase("teacher.nothing-to-dispute"))
    return True


def pass_on(turn: Turn, question: str, text: str, phrase: str) -> None:
    """Sends a student's question to the inbox and say that phrase, or else say that it is full."""
    if turn.tutor.records.takes_questions():
        _flag(turn, question, "question", text)
        turn.say(turn.phrase(phrase))
    else:
        turn.say(turn.phrase("teacher.full"))


def _flag(turn: Turn, question: str, reason: events.Reason, text: str) -> None:
    turn.log(events.Flagged(**turn.stamp, question=question, reason=reason, text=text))
