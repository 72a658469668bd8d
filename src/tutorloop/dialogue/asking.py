"""Opens and closes questions, and tells their answers."""

from tutorloop import events
from tutorloop.course import Section
from tutorloop.course.model import Text
from tutorloop.course.posing import Posed, pose
from tutorloop.course.question_type import question_types
from tutorloop.course.template import fill
from tutorloop.dialogue import pacing, support, tactics
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import Turn
from tutorloop.policies import FORMATS


def ask(turn: Turn, section: Section) -> None:
    """Puts the question, for the first time or after a detour."""
    frame, lead = turn.frame, ""
    if not frame.begun:
        begin(turn, section)
    elif all(message.kind != "lesson" for message in turn.messages):  # not just resumed
        lead = turn.phrase("question.back") + "\n\n"
    frame.waiting = True
    posed = posed_now(turn, section)
    note = posed.question.type if posed.has_instruction else ""
    note = "best" if posed.question is not posed.written else note
    turn.say(lead + posed.prompt + (note and "\n\n" + turn.phrase(f"question.{note}")), "question")


def teach(turn: Turn, step: Section) -> None:
    """Tells a step instead of asking it."""
    begin(turn, step)
    turn.say(posed_now(turn, step).prompt)
    tell(turn, step, "taught", turn.phrase("tell.taught"))


def posed_now(turn: Turn, section: Section) -> Posed:
    return pose(section, turn.frame.values, turn.frame.order)


def begin(turn: Turn, section: Section) -> None:
    assert section.question
    frame = turn.frame
    frame.begun, frame.asked_at = True, turn.given.time
    question = section.question
    if question.as_choice and frame.revisit is None:
        allowed = sorted(FORMATS, key=lambda name: name != question.format)
        if turn.decide("format", section.address, allowed, {}) == "choices":
            question = question.as_choice
    if question.shuffle and not frame.order:
        posed = question_types()[question.type].posed
        frame.order = posed.shuffled(len(question.choices), turn.random)
    turn.remember("seen", section.address)
    turn.log(
        events.Asked(
            **turn.stamp,
            question=section.address,
            role=frame.role,
            values=frame.values,
            order=frame.order,
        )
    )


def problem_of(turn: Turn) -> Section | None:
    is_step = turn.course.sections[turn.frame.at].kind == "step"
    return turn.course.sections[turn.state.stack[-2].at] if is_step else None


def is_guided(turn: Turn) -> bool:
    problem = problem_of(turn)
    return bool(problem and problem.guided and not turn.lesson.quiz)


def open_questions(turn: Turn) -> list[Posed]:
    """Returns the questions being asked, and the steps still to come in their problems."""
    frames = ((turn.course.sections.get(frame.at), frame) for frame in turn.state.stack)
    return [
        pose(part, frame.values, frame.order)
        for section, frame in frames
        if section
        for part in (section, *section.steps[max(frame.position - len(section.prose), 0) :])
        if part.question
    ]


def problem_text(turn: Turn) -> str:
    problem = problem_of(turn)
    return "\n\n".join(fill(t.source, turn.frame.values) for t in problem.prose) if problem else ""


def give_up(
    turn: Turn, section: Section, outcome: events.Outcome, phrase: str, **fields: str
) -> None:
    if turn.frame.revisit is None:  # skipping on a second visit keeps the earlier answer
        turn.observe(section, False)
    if turn.lesson.quiz:
        turn.say(turn.phrase("quiz.noted" if outcome == "unsure" else "quiz.passed"))
        close(turn, section, outcome if outcome == "unsure" else "skipped")
    else:
        tell(turn, section, outcome, turn.phrase(phrase, **fields))


def tell(turn: Turn, section: Section, outcome: events.Outcome, lead: str) -> None:
    posed = posed_now(turn, section)
    close(turn, section, outcome)
    detours = posed.question.tell.detours if posed.question.tell else ()
    worked = support.worked_answer(turn, posed)
    turn.speak(Text(f"{lead}\n\n{worked}", section.line, detours), posed.values, "tell")


def close(turn: Turn, section: Section, outcome: events.Outcome) -> None:
    posed, frame = posed_now(turn, section), turn.state.stack.pop()
    unaided = (outcome, frame.attempts) in (("solved", 1), ("passed", 0)) and not frame.helped
    closed = events.Closed(
        **turn.stamp,
        question=section.address,
        role=frame.role,
        skills=list(section.skills),
        outcome=outcome,
        unaided=unaided,
        attempts=frame.attempts,
        seconds=round(turn.given.time - frame.asked_at, 3),
    )
    turn.log(closed)
    pacing.after_question(turn, section, frame, outcome, unaided)
    if section.kind == "step" and frame.role == "main" and outcome not in ("taught", "unsure"):
        tactics.count_answer(turn, section, unaided=unaided, helped=frame.helped)
    if turn.lesson.quiz:
        _record_in_quiz(turn, frame, outcome)
    elif outcome in ("told", "skipped") and frame.role != "detour":
        root = turn.state.stack[0]
        root.revealed.append(posed.answer)
        root.owed = frame.role != "practice"
    if outcome == "taught" or frame.role in ("practice", "retry"):
        return
    if frame.role == "main" and not turn.lesson.quiz:
        record = turn.record
        record.asked, record.right = record.asked + 1, record.right + unaided
        record.streak = record.streak + 1 if unaided else 0
        record.waiting += outcome == "unsure"
    if outcome == "unsure":  # it is neither solved nor missed yet
        return
    for verb, happened in (("solved", outcome in ("solved", "passed")), ("missed", not unaided)):
        if (fact := f"{verb} {section.address}") in turn.state.history:
            turn.state.history.remove(fact)
        if happened:
            turn.remember(verb, section.address)


def _record_in_quiz(turn: Turn, frame: Frame, outcome: events.Outcome) -> None:
    """Adds a quiz question to those answered, in its old place if it was gone back to."""
    answered = turn.state.stack[0].answered
    entry = Frame(frame.at, values=frame.values, order=frame.order, outcome=outcome)
    entry.credit = frame.credit
    if frame.revisit is None:
        answered.append(entry)
    elif outcome != "skipped":  # skipping keeps the earlier answer
        answered[frame.revisit] = entry
    turn.record.asked = len(answered)
    turn.record.right = sum(other.outcome == "solved" for other in answered)
