"""Talks through a problem that the student brings. With no solution, nothing is marked."""

import re

from tutorloop.dialogue.turn import Cue, Turn

MAX_LENGTH = 1000  # characters
_BRINGS = re.compile(
    r"(?:help (?:me )?with |i have |here'?s )?my (?:own |homework )?problem\s*[:,.-](.*)",
    re.I | re.S,
)
_LEAVES = re.compile(r"(?:i'?m )?(?:done|finished|stop|cancel|back(?: to the lesson)?)\W*", re.I)


def respond(turn: Turn, reply: str) -> bool:
    """Handles a student's own problem. Returns False if the reply is neither one nor about one."""
    state, voice = turn.state, turn.tutor.voice
    brought = _BRINGS.fullmatch(reply.strip().replace("’", "'"))
    if not (brought or state.own_problem):
        return False
    if state.stack and turn.lesson.quiz:
        state.own_problem = ""
        turn.say(turn.phrase("quiz.no-help"))
    elif not (voice and voice.capable) or _LEAVES.fullmatch(reply.strip()):
        state.own_problem = ""
        turn.say(turn.phrase("model.no-own" if brought else "model.left-own"))
        if turn.section and turn.section.question:
            turn.frame.waiting = False  # so that it is put again
    else:
        if brought:
            state.own_problem = brought[1].strip()[:MAX_LENGTH] or "?"
            turn.say(turn.phrase("model.unverified"))
        turn.cue = Cue(len(turn.messages), "own", state.own_problem)
        turn.say(f"{turn.phrase('model.own')} {turn.phrase('model.plain-own')}")
    return True
