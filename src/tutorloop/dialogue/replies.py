"""Works out what a reply to a question is: an answer, a request, or neither."""

from tutorloop import events
from tutorloop.course import Section
from tutorloop.course.model import Branch
from tutorloop.course.posing import Posed
from tutorloop.dialogue import carried_errors, feedback, guiding, pacing, support
from tutorloop.dialogue.asking import close, give_up, is_guided, posed_now, problem_of, problem_text
from tutorloop.dialogue.marker import MARKER, judge
from tutorloop.dialogue.turn import Message, Turn
from tutorloop.display.render import escape
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import REQUESTS, Intent, intent_of

GUIDE = "guide/1"  # for working, and for answers to a later step


def respond(turn: Turn, section: Section, reply: str) -> None:
    frame, posed, intent = turn.frame, posed_now(turn, section), intent_of(reply)
    tutor, quiz = turn.tutor, turn.lesson.quiz
    mark, branch = plain = posed.mark(reply, problem_text(turn), quiz=quiz)
    if mark.verdict != Verdict.CORRECT and _was_marked_right(turn, section):
        close(turn, section, "solved")
        turn.say(turn.phrase("right.by-teacher"), "right")
    elif intent and posed.is_request(reply, intent, mark):
        _request(turn, section, intent)
    elif posed.keys and is_guided(turn):
        _guided_answer(turn, section, reply, mark, branch)
    elif quiz and (note := _form_query(turn, posed, mark, reply)):
        _answer(turn, section, reply, Mark(Verdict.AMBIGUOUS, note), None, MARKER)
    else:
        label = tutor.records.label
        judged = judge(tutor.marker, turn.course, posed, reply, plain, quiz=quiz, label=label)
        _answer(turn, section, reply, *judged)
    if turn.frame is not frame:
        frame.waiting = False  # so that it is put again when a detour returns
    elif frame.stalls >= support.MAX_STALLS:
        give_up(turn, section, "told", "tell.stalled")


def _was_marked_right(turn: Turn, section: Section) -> bool:
    """Whether a teacher has since accepted an attempt at the question that is still open."""
    frame = turn.frame
    sheet = turn.sheet() if frame.attempts and frame.role == "main" else None
    line = sheet and sheet.lines[section.address]
    return bool(line and (line.solved or (line.override == 1 and turn.record.runs == 1)))


def _form_query(turn: Turn, posed: Posed, mark: Mark, reply: str) -> str:
    """Returns the note with which a quiz asks, only once, about an answer that looks unfinished."""
    if mark.verdict not in (Verdict.CORRECT, Verdict.INCORRECT) or "form" in turn.frame.used:
        return ""
    if note := posed.form_query(reply, problem_text(turn)):
        turn.frame.used["form"] = 1
    return note


def _guided_answer(
    turn: Turn, section: Section, reply: str, mark: Mark, branch: Branch | None
) -> None:
    step, read = guiding.find_step(turn, section, reply, mark)
    if read is not mark:
        branch = None if read.matched is None else posed_now(turn, step).options[read.matched][0]
    # Or trying sums as another route would be a way to guess for free.
    turn.frame.helped |= read.verdict == Verdict.CORRECT and turn.frame.route is not None
    _answer(turn, step, reply, read, branch, MARKER if read is mark else GUIDE)


def _request(turn: Turn, section: Section, intent: Intent) -> None:
    frame, quiz = turn.frame, turn.lesson.quiz
    if intent == Intent.SKIP and is_guided(turn):
        guiding.skip(turn, section)
    elif intent == Intent.REVEAL and is_guided(turn) and _hint_instead(turn, section):
        turn.observe(section, False)
    elif intent in (Intent.SKIP, Intent.REVEAL) or (intent == Intent.DONT_KNOW and quiz):
        skipped = intent == Intent.SKIP
        give_up(turn, section, "skipped" if skipped else "told", f"tell.{intent}")
    elif intent == Intent.DONT_KNOW:
        frame.shrugs, frame.helped = frame.shrugs + 1, True
        turn.observe(section, False)
        turn.log_help(section.address, intent)
        feedback.else_branch(turn, section, shrugged=True)
    elif intent == Intent.REPEAT:
        frame.stalls += 1
        turn.say(posed_now(turn, section).prompt, "question")
    elif intent not in REQUESTS or quiz:
        frame.stalls += 1
        turn.say(turn.phrase("quiz.no-help" if intent in REQUESTS else "question.go-ahead"))
    else:
        _help(turn, section, intent)


def _hint_instead(turn: Turn, section: Section) -> bool:
    """Gives a hint in place of a guided step's answer. Returns False once the hints are used up."""
    at = len(turn.messages)
    if hinted := support.hint(turn, section):
        turn.messages.insert(at, Message(turn.phrase("guided.not-yet")))
    return hinted


def _help(turn: Turn, section: Section, intent: Intent) -> None:
    """Gives the help that was asked for, or else the nearest kind that this question has."""
    frame = turn.frame
    if intent == Intent.PRACTISE:
        frame.stalls += 1
        if pacing.practise(turn, section):
            return
        intent = Intent.EXAMPLE
    if intent != Intent.HINT:
        shown = (support.explain if intent == Intent.EXPLAIN else support.example)(turn, section)
        if shown:
            frame.stalls += 1
            frame.waiting, frame.helped = False, frame.helped or intent == Intent.EXAMPLE
            return
        turn.say(turn.phrase(f"help.no-{intent}"))
    turn.observe(section, False)
    if not (
        support.hint(turn, section) or feedback.say_next_else(turn, section, detours_only=True)
    ):
        frame.stalls += 2
        turn.say(turn.phrase("help.no-hints"))


def _answer(
    turn: Turn, section: Section, reply: str, mark: Mark, branch: Branch | None, marker: str
) -> None:
    frame, quiz = turn.frame, turn.lesson.quiz
    if mark.verdict == Verdict.INCORRECT:
        mark = _reconsider(turn, section, reply, mark, branch)
    frame.credit = branch.worth if branch and mark.verdict == Verdict.INCORRECT else 0
    tag = branch.tag if branch else mark.note if mark.is_answer else ""
    answered = events.Answered(
        **turn.stamp,
        question=section.address,
        role=frame.role,
        values=frame.values,
        skills=list(section.skills),
        reply=reply,
        reading=mark.reading,
        verdict=mark.verdict,
        marker=marker,
        tag=tag,
        attempt=frame.attempts + 1,
        helped=frame.helped,
        credit=frame.credit,
    )
    turn.log(answered)
    if mark.verdict != Verdict.NO_ANSWER and not quiz:
        turn.state.disputable = "" if mark.verdict == Verdict.CORRECT else section.address
    if tag:
        turn.remember("made", tag)
    if not mark.costs_attempt:
        frame.stalls += 1
        feedback.ask_again(turn, section, mark, branch)
        return
    frame.attempts += 1
    right = mark.verdict == Verdict.CORRECT
    turn.observe(section, None if mark.verdict == Verdict.UNSURE else right)
    if mark.verdict == Verdict.UNSURE:
        phrase = "tell.unsure-in-class" if turn.state.plan.teacher else "tell.unsure"
        give_up(turn, section, "unsure", phrase, reply=escape(" ".join(reply.split())))
    elif quiz:
        feedback.in_quiz(turn, section, mark, branch)
    elif right:
        feedback.on_right(turn, section, mark, branch)
    else:
        feedback.on_wrong(turn, section, mark, branch)


def _reconsider(
    turn: Turn, section: Section, reply: str, mark: Mark, branch: Branch | None
) -> Mark:
    """Changes a wrong mark that should cost nothing: an `almost`, or an error carried forward."""
    quiz = turn.lesson.quiz
    # Among choices it costs an attempt, or there would be none left to rule out.
    if branch and branch.kind == "almost" and branch.choice is None and not quiz:
        return Mark(Verdict.UNFINISHED, found=mark.found)
    if problem := problem_of(turn):
        posed, errors = posed_now(turn, section), turn.state.stack[-2].errors
        carried = carried_errors.is_carried(problem, posed, errors, reply)
        if value := carried_errors.wrong_value(posed, mark.reading):
            errors[section.id] = value
        if carried:
            # A quiz never gave the right value to use, so the method earns the mark.
            verdict = Verdict.CORRECT if quiz else Verdict.UNFINISHED
            return Mark(verdict, "carried-forward", found=mark.found)
    return mark
