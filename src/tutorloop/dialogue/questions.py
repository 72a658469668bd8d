"""Asks a question, responds to each reply, and makes sure that it ends."""

import re

from tutorloop import events
from tutorloop.course import Section
from tutorloop.course.model import Branch, Text
from tutorloop.course.posing import Posed, pose
from tutorloop.course.questions import DEFAULT_ATTEMPTS
from tutorloop.course.template import fill
from tutorloop.dialogue import carrying, support
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import PHRASES, Turn
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import Intent, intent_of
from tutorloop.render import escape

MARKER = "rules/1"
_REQUESTS = (Intent.HINT, Intent.EXPLAIN, Intent.EXAMPLE, Intent.SKIP, Intent.REVEAL, Intent.REPEAT)
_JUDGED = (Verdict.CORRECT, Verdict.INCORRECT, Verdict.UNFINISHED, Verdict.UNSURE)
_OFFERS_MATHS = re.compile(r"^[-\d(]|(?:\bit'?s|\bis|\bgot|=) *[-\d(]", re.I)


def ask(turn: Turn, section: Section) -> None:
    """Put the question, for the first time or after a detour."""
    frame, lead = turn.frame, ""
    if not frame.begun:
        _open(turn, section)
    elif all(message.kind != "lesson" for message in turn.messages):  # not just resumed
        lead = turn.phrase("question.back") + "\n\n"
    frame.waiting = True
    posed = _posed(turn, section)
    several = "\n\n" + turn.phrase("question.several") if posed.question.type == "several" else ""
    turn.say(lead + posed.prompt + several, "question")


def teach(turn: Turn, step: Section) -> None:
    """Tell a step instead of asking it."""
    _open(turn, step)
    turn.say(_posed(turn, step).prompt)
    _tell(turn, step, "taught", turn.phrase("tell.taught"))


def go_over(turn: Turn, missed: list[Frame]) -> None:
    if missed:
        turn.say(turn.phrase("quiz.go-over"))
    for frame in missed:
        posed = pose(turn.course.sections[frame.at], frame.values, frame.order)
        turn.say(f"{posed.prompt}\n\n{support.worked_answer(turn, posed)}", "tell")


def respond(turn: Turn, section: Section, reply: str) -> None:
    frame, posed, intent = turn.frame, _posed(turn, section), intent_of(reply)
    mark, branch = posed.mark(reply, _problem_text(turn))
    if intent and _is_request(posed, intent, mark, reply):
        _request(turn, section, intent)
    else:
        _answer(turn, section, reply, mark, branch)
    if turn.state.stack[-1] is not frame:
        frame.waiting = False  # so that it is put again when a detour returns
    elif frame.stalls >= support.MAX_STALLS:
        _give_up(turn, section, "told", "tell.stalled")


def _posed(turn: Turn, section: Section) -> Posed:
    return pose(section, turn.frame.values, turn.frame.order)


def _open(turn: Turn, section: Section) -> None:
    assert section.question
    frame = turn.frame
    frame.begun, frame.asked_at = True, turn.given.time
    if section.question.shuffle:
        count = len(section.question.choices)
        frame.order = turn.random.sample(range(count), count)
    turn.remember("seen", section.address)
    turn.log(events.Asked(*turn.stamp, section.address, frame.role, frame.values, frame.order))


def _problem(turn: Turn) -> Section | None:
    is_step = turn.course.sections[turn.frame.at].kind == "step"
    return turn.course.sections[turn.state.stack[-2].at] if is_step else None


def _problem_text(turn: Turn) -> str:
    problem = _problem(turn)
    return "\n\n".join(fill(t.source, turn.frame.values) for t in problem.prose) if problem else ""


def _is_request(posed: Posed, intent: Intent, mark: Mark, reply: str) -> bool:
    """Whether to act on the intent rather than on an answer found in the same reply."""
    if mark.verdict not in _JUDGED:
        return posed.question.type != "yes-no" or intent not in (Intent.READY, Intent.WAIT)
    if posed.question.type == "maths":  # "an example with 5" answers nothing
        return intent in _REQUESTS and not _OFFERS_MATHS.search(reply.strip())
    if posed.question.type == "text" and mark.matched is None:
        words = reply.lower().split()
        asking = words[0] in ("i", "i'm", "im", "can", "could") and len(words) <= 8
        return len(words) <= 3 or (asking and intent in (*_REQUESTS, Intent.DONT_KNOW))
    return False


def _request(turn: Turn, section: Section, intent: Intent) -> None:
    frame = turn.frame
    if intent in (Intent.SKIP, Intent.REVEAL) or (intent == Intent.DONT_KNOW and turn.lesson.quiz):
        skipped = intent == Intent.SKIP
        _give_up(turn, section, "skipped" if skipped else "told", f"tell.{intent}")
    elif intent == Intent.DONT_KNOW:
        frame.shrugs, frame.helped = frame.shrugs + 1, True
        turn.log(events.Helped(*turn.stamp, section.address, intent))
        _otherwise(turn, section, shrugged=True)
    elif intent == Intent.REPEAT:
        frame.stalls += 1
        turn.say(_posed(turn, section).prompt, "question")
    elif intent not in _REQUESTS or turn.lesson.quiz:
        frame.stalls += 1
        turn.say(turn.phrase("quiz.no-help" if intent in _REQUESTS else "question.go-ahead"))
    else:
        _help(turn, section, intent)


def _help(turn: Turn, section: Section, intent: Intent) -> None:
    """Give the help that was asked for, or else the nearest kind that this question has."""
    frame = turn.frame
    if intent != Intent.HINT:
        shown = (support.explain if intent == Intent.EXPLAIN else support.example)(turn, section)
        if shown:
            frame.stalls += 1
            frame.waiting = False
            return
        turn.say(turn.phrase(f"help.no-{intent}"))
    if not (support.hint(turn, section) or _take_else(turn, section, detours_only=True)):
        frame.stalls += 2
        turn.say(turn.phrase("help.no-hints"))


def _answer(turn: Turn, section: Section, reply: str, mark: Mark, branch: Branch | None) -> None:
    frame, quiz = turn.frame, turn.lesson.quiz
    if mark.verdict == Verdict.INCORRECT:
        mark = _reconsider(turn, section, reply, mark, branch)
    elif mark.verdict == Verdict.UNFINISHED and quiz and mark.note != "repeats":
        mark = Mark(Verdict.UNFINISHED, "in-quiz", found=mark.found)
    tag = branch.tag if branch else mark.note if mark.verdict in _JUDGED else ""
    turn.log(
        events.Answered(
            *turn.stamp, section.address, frame.role, frame.values, list(section.skills), reply,
            mark.reading, mark.verdict, MARKER, tag, frame.attempts + 1, frame.helped,
        )
    )  # fmt: skip
    if tag:
        turn.remember("made", tag)
    if mark.verdict not in (Verdict.CORRECT, Verdict.INCORRECT, Verdict.UNSURE):
        frame.stalls += 1
        _ask_again(turn, section, mark, branch)
        return
    frame.attempts += 1
    if mark.verdict == Verdict.UNSURE:
        _give_up(turn, section, "unsure", "tell.unsure")
    elif quiz:
        turn.say(turn.phrase("quiz.noted"))
        _close(turn, section, "solved" if mark.verdict == Verdict.CORRECT else "missed")
    elif mark.verdict == Verdict.CORRECT:
        _praise(turn, section, mark, branch)
    else:
        _correct(turn, section, mark, branch)


def _reconsider(
    turn: Turn, section: Section, reply: str, mark: Mark, branch: Branch | None
) -> Mark:
    """Some wrong answers cost nothing: an author's `almost`, and an error carried forward."""
    quiz = turn.lesson.quiz
    if branch and branch.kind == "almost" and not quiz:
        return Mark(Verdict.UNFINISHED, found=mark.found)
    if problem := _problem(turn):
        posed, errors = _posed(turn, section), turn.state.stack[-2].errors
        carried = carrying.is_carried(problem, posed, errors, reply)
        if value := carrying.wrong_value(posed, mark.reading):
            errors[section.id] = value
        if carried:
            # A quiz never gave the right value to use, so the method earns the mark.
            verdict = Verdict.CORRECT if quiz else Verdict.UNFINISHED
            return Mark(verdict, "carried-forward", found=mark.found)
    return mark


def _ask_again(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    if turn.frame.stalls >= support.MAX_STALLS:
        return
    if branch and (text := _feedback(turn, branch)):
        turn.speak(text, turn.frame.values, "hint")
        return
    name = f"note.{mark.note}" if f"note.{mark.note}" in PHRASES else f"again.{mark.verdict}"
    turn.say(turn.phrase(name, detail=escape(mark.detail)), "hint")


def _feedback(turn: Turn, branch: Branch) -> Text | None:
    """The branch's next words, less any that offer a detour which has been taken."""
    frame, name = turn.frame, str(branch.line)
    frame.used[name] = count = frame.used.get(name, 0) + 1
    usable = [text for text in branch.feedback if not turn.is_spent(text, frame.values)]
    return next((text for text in branch.feedback[count - 1 :] if text in usable), None) or (
        usable[-1] if usable else None
    )


def _praise(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    frame = turn.frame
    _close(turn, section, "solved")
    if branch and branch.feedback:
        turn.speak(branch.feedback[0], frame.values, "right")
    else:
        at_once = frame.attempts == 1 and not frame.helped
        turn.say(turn.phrase("right.at-once" if at_once else "right.in-the-end"), "right")
    if mark.line:
        turn.say(turn.phrase("working.despite", line=mark.line), "hint")


def _correct(turn: Turn, section: Section, mark: Mark, branch: Branch | None) -> None:
    frame = turn.frame
    text = _feedback(turn, branch) if branch else None
    if mark.line:
        name = "working.first" if mark.line == 1 else "working.later"
        turn.say(turn.phrase(name, line=mark.line), "wrong")
    if text:
        turn.speak(text, frame.values, "wrong")
    elif mark.note and not mark.line and not _is_out(turn, section):
        turn.say(turn.phrase(f"note.{mark.note}"), "wrong")
    elif not mark.line:
        _otherwise(turn, section, shrugged=False)
        return
    # A detour always leads back to one more try.
    if turn.frame is frame and _is_out(turn, section):
        _tell(turn, section, "told", turn.phrase("tell.out"))


def _is_out(turn: Turn, section: Section) -> bool:
    assert section.question
    frame, limit = turn.frame, section.question.attempts
    return frame.attempts >= limit or frame.attempts + frame.shrugs >= max(limit, DEFAULT_ATTEMPTS)


def _otherwise(turn: Turn, section: Section, *, shrugged: bool) -> None:
    """The `else` branch, which every question has."""
    frame, out = turn.frame, _is_out(turn, section)
    if _take_else(turn, section, detours_only=out, shrugged=shrugged):
        return
    if out:
        if not shrugged:
            turn.say(turn.phrase("wrong.last"), "wrong")
        _tell(turn, section, "told", turn.phrase("tell.out"))
    elif shrugged:
        turn.say(turn.phrase("help.shrug"))
        if not support.hint(turn, section):
            turn.say(turn.phrase("help.have-a-go"))
    else:
        turn.say(turn.phrase("wrong.again"), "wrong")
        if frame.attempts > 1:
            support.hint(turn, section)


def _take_else(turn: Turn, section: Section, *, detours_only: bool, shrugged: bool = True) -> bool:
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


def _give_up(turn: Turn, section: Section, outcome: events.Outcome, phrase: str) -> None:
    if turn.lesson.quiz:
        turn.say(turn.phrase("quiz.noted" if outcome == "unsure" else "quiz.passed"))
        _close(turn, section, outcome if outcome == "unsure" else "skipped")
    else:
        _tell(turn, section, outcome, turn.phrase(phrase))


def _tell(turn: Turn, section: Section, outcome: events.Outcome, lead: str) -> None:
    posed = _posed(turn, section)
    _close(turn, section, outcome)
    detours = posed.question.tell.detours if posed.question.tell else ()
    worked = support.worked_answer(turn, posed)
    turn.speak(Text(f"{lead}\n\n{worked}", section.line, detours), posed.values, "tell")


def _close(turn: Turn, section: Section, outcome: events.Outcome) -> None:
    frame = turn.state.stack.pop()
    unaided = outcome == "solved" and frame.attempts == 1 and not frame.helped
    seconds = round(turn.given.time - frame.asked_at, 3)
    turn.log(
        events.Closed(
            *turn.stamp, section.address, frame.role, list(section.skills), outcome, unaided,
            frame.attempts, seconds,
        )
    )  # fmt: skip
    if turn.lesson.quiz and outcome != "solved":
        turn.state.stack[0].missed.append(Frame(frame.at, values=frame.values, order=frame.order))
    if outcome in ("taught", "unsure") or frame.role == "practice":
        return
    if frame.role == "main":
        turn.record.asked += 1
        turn.record.right += unaided
    for verb, happened in (("solved", outcome == "solved"), ("missed", not unaided)):
        if (fact := f"{verb} {section.address}") in turn.state.history:
            turn.state.history.remove(fact)
        if happened:
            turn.remember(verb, section.address)
