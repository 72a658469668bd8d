"""Gives the tutor's feedback on an answer."""

from tutorloop.course import Section
from tutorloop.course.model import Branch, Text
from tutorloop.dialogue import support
from tutorloop.dialogue.asking import close, posed_now, tell
from tutorloop.dialogue.turn import Turn
from tutorloop.display.render import escape
from tutorloop.marking import Mark, Verdict

_MIN_TRIES = 3  # attempts and shrugs together, even where there are fewer attempts


def ask_again(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    if turn.frame.stalls >= support.MAX_STALLS:
        return
    if branch and (text := _feedback(turn, branch)):
        turn.speak(text, turn.frame.values, "hint")
        return
    name = f"note.{mark.note}"
    name = name if name in turn.course.language.phrases else f"again.{mark.verdict}"
    if turn.lesson.quiz and name == "again.no_answer":  # which offers a hint
        name = "quiz.no-answer"
    turn.say(_about(turn, name, mark), "hint")


def _about(turn: Turn, phrase: str, mark: Mark) -> str:
    """Returns a phrase, filled in with what marking noticed."""
    facts = {"detail": mark.detail, **mark.facts}
    return turn.phrase(phrase, **{name: escape(fact) for name, fact in facts.items()})


def _feedback(turn: Turn, branch: Branch) -> Text | None:
    """Returns the branch's next words, passing over any whose detour has been taken."""
    frame, name = turn.frame, str(branch.line)
    frame.used[name] = count = frame.used.get(name, 0) + 1
    usable = [text for text in branch.feedback if not turn.is_spent(text, frame.values)]
    unsaid = (text for text in branch.feedback[count - 1 :] if text in usable)
    return next(unsaid, usable[-1] if usable else None)


def on_right(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    frame = turn.frame
    close(turn, section, "solved")
    if branch and branch.feedback:
        turn.speak(branch.feedback[0], frame.values, "right")
    else:
        at_once = frame.attempts == 1 and not frame.helped
        turn.say(turn.phrase("right.at-once" if at_once else "right.in-the-end"), "right")
    if mark.note == "despite":
        turn.say(_about(turn, "guided.despite", mark), "hint")
    elif mark.line:
        turn.say(turn.phrase("working.despite", line=mark.line), "hint")


def on_wrong(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    frame = turn.frame
    text = _feedback(turn, branch) if branch else None
    if mark.line:
        name = "working.first" if mark.line == 1 else "working.later"
        turn.say(turn.phrase(name, line=mark.line), "wrong")
    if text:
        turn.speak(text, frame.values, "wrong")
    elif mark.note and not mark.line and not _is_out(turn, section):
        turn.say(_about(turn, f"note.{mark.note}", mark), "wrong")
        if mark.note == "parts":
            say_next_else(turn, section, detours_only=False)
    elif not mark.line:
        else_branch(turn, section, shrugged=False)
        return
    # A detour always leads back to one more try.
    if turn.frame is frame and _is_out(turn, section):
        tell(turn, section, "told", turn.phrase("tell.out"))


def _is_out(turn: Turn, section: Section) -> bool:
    frame, limit = turn.frame, posed_now(turn, section).question.attempts
    return frame.attempts >= limit or frame.attempts + frame.shrugs >= max(limit, _MIN_TRIES)


def else_branch(turn: Turn, section: Section, *, shrugged: bool) -> None:
    """Takes the `else` branch, which every question has."""
    frame, out = turn.frame, _is_out(turn, section)
    if say_next_else(turn, section, detours_only=out, shrugged=shrugged):
        return
    if out:
        if not shrugged:
            turn.say(turn.phrase("wrong.last"), "wrong")
        tell(turn, section, "told", turn.phrase("tell.out"))
    elif shrugged:
        turn.say(turn.phrase("help.shrug"))
        if not support.hint(turn, section):
            turn.say(turn.phrase("help.have-a-go"))
    else:
        turn.say(turn.phrase("wrong.again"), "wrong")
        if frame.attempts > 1:
            support.hint(turn, section)


def say_next_else(
    turn: Turn, section: Section, *, detours_only: bool, shrugged: bool = True
) -> bool:
    assert section.question
    frame = turn.frame
    start = frame.used.get("else", 0)
    for at, text in enumerate(section.question.otherwise[start:], start):
        if not turn.is_spent(text, frame.values) and (text.detours or not detours_only):
            frame.used["else"], frame.helped = at + 1, True
            lead = "" if shrugged else turn.phrase("wrong.lead")
            turn.speak(text, frame.values, "hint" if shrugged else "wrong", lead)
            return True
    return False


def in_quiz(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    frame, right = turn.frame, mark.verdict == Verdict.CORRECT
    close(turn, section, "solved" if right else "missed")
    if not turn.lesson.feedback:
        turn.say(turn.phrase("quiz.noted"))
    elif branch and branch.feedback:
        text = branch.feedback[0]._replace(detours=())
        turn.speak(text, frame.values, "right" if right else "wrong")
    else:
        phrase = turn.phrase("right.at-once" if right else "wrong.last")
        turn.say(phrase, "right" if right else "wrong")
